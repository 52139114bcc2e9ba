//! What the file formats call the things of the specification.

use super::{OlderForm, TypeId};

pub struct MlirFormat {
    /// Operations of other dialects that compute nothing. A name may start or end with `*`.
    pub inert_operations: &'static [&'static str],
    pub unsigned: UnsignedUses,
    /// What to do about each of these element types, which TOSA lacks.
    pub foreign_types: &'static [(&'static str, &'static str)],
    /// The operators and their list attributes that are an `array<i32>`, and not an `array<i64>`.
    pub i32_arrays: &'static [(&'static str, &'static str)],
    /// By enum, the name in `#tosa.NAME<VALUE>` where it is not the enum's own.
    pub enums: &'static [(&'static str, &'static str)],
    /// The operations from before TOSA 1.0.
    pub older: &'static [OlderForm],
    /// Their attributes whose members count as attributes.
    pub older_groups: &'static [&'static str],
}

/// Where an unsigned type keeps its meaning.
pub struct UnsignedUses {
    /// Operators that move values and do not read them.
    pub kept_by: &'static [&'static str],
    /// An operator, an argument, and the attribute that makes it read the argument as unsigned.
    pub flags: &'static [(&'static str, &'static str, &'static str)],
}

pub struct FlatbufferFormat {
    pub operators: &'static [FlatbufferOperator],
    pub types: &'static [FlatbufferType],
}

pub struct FlatbufferOperator {
    pub code: u32,
    /// May be an operator of a later draft, which the tables lack.
    pub name: &'static str,
    /// The attribute that each field of its attribute table holds.
    pub fields: &'static [&'static str],
}

pub struct FlatbufferType {
    pub code: u32,
    /// The code of the scale's type, or 0 unless block-scaled.
    pub scale_code: u32,
    pub ty: TypeId,
}

/// SPIR-V, as MLIR's dialect and in binary. The names are those of `[spirv.dialect]` in the TOML.
pub struct SpirvFormat {
    /// The default target is everything in this version, or else in the newest, but for `lacks`.
    pub version: Option<super::VersionId>,
    pub lacks: super::Features,
    pub prefix: &'static str,
    pub graph: &'static str,
    pub graph_outputs: &'static str,
    pub constant: &'static str,
    pub repeated_constant: &'static str,
    pub external_constant: &'static str,
    pub tensor_type: &'static str,
    pub struct_type: &'static str,
    pub shape_element: TypeId,
    /// Sorted by name.
    pub operations: &'static [SpirvOperation],
    /// A type as it is written, and the type that it stands for.
    pub stand_ins: &'static [(TypeId, TypeId)],
    pub enums: &'static [SpirvEnum],
    /// The name under which each set is imported, and its instructions, sorted by number.
    pub instruction_sets: &'static [(&'static str, &'static [SpirvInstruction])],
    /// What stands for a constant, or an input, that a graph without instructions gives.
    pub implicit: &'static [SpirvOperation],
    pub floats: &'static [SpirvFloat],
}

pub struct SpirvInstruction {
    pub number: u32,
    pub operation: SpirvOperation,
    /// Its first operands. The inputs follow.
    pub attributes: &'static [&'static str],
}

/// The operands of `OpTypeFloat`, and the type that they declare.
pub struct SpirvFloat {
    pub bits: u32,
    pub encoding: Option<u32>,
    pub ty: TypeId,
}

pub struct SpirvOperation {
    /// What follows the prefix; empty outside the dialect.
    pub name: &'static str,
    /// May be an operator that the tables lack.
    pub operator: &'static str,
    /// Whether its result has an axis fewer than its first operand, and is written `[1]` for `[]`.
    pub drops_axis: bool,
}

pub struct SpirvEnum {
    /// The specification's name for the enum.
    pub name: &'static str,
    /// Each spelling, and the name of the value that it spells.
    pub spellings: &'static [(&'static str, &'static str)],
}

impl SpirvFormat {
    pub fn operation(&self, name: &[u8]) -> Option<&'static SpirvOperation> {
        let found = self.operations.binary_search_by_key(&name, |entry| entry.name.as_bytes());
        found.ok().map(|index| &self.operations[index])
    }
}
