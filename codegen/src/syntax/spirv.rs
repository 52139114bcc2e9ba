//! The `[spirv]` table.

use serde::Deserialize;

use super::{Entries, Text};

/// What SPIR-V calls things, in MLIR's dialect and in binary modules.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Spirv {
    /// What surrounds the operations. Without it, SPIR-V is not read.
    pub dialect: Option<SpirvDialect>,
    /// The version that a graph is held to unless a target is given; by default the newest.
    pub version: Option<Text>,
    /// The extensions that this default target lacks.
    pub lacks: Vec<Text>,
    /// The name of each operator's operation, after the prefix.
    pub operators: Entries<Text>,
    /// Operators whose result has an axis fewer than their first operand. Where that leaves none,
    /// the dialect writes the shape `[1]`.
    pub drops_axis: Vec<Text>,
    /// For each type that SPIR-V lacks, the type that is written in its place.
    pub stored_as: Entries<Text>,
    /// By enum, the spelling of each value that the dialect has.
    pub enums: Entries<Entries<Text>>,
    /// By the name under which a binary module imports a set, the instruction of each operator.
    pub instructions: Entries<Entries<SpirvInstruction>>,
    /// Operators without an instruction, by which a graph that has none is judged: one without
    /// inputs for a constant that it gives, and one with one input for an input that it gives.
    pub implicit: Vec<Text>,
    /// How a binary module declares each floating-point type.
    pub floats: Entries<SpirvFloat>,
}

/// An extended instruction of a binary module.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SpirvInstruction {
    /// Its number in its set.
    pub number: u32,
    /// The attributes that are its first operands. The operator's inputs follow them.
    #[serde(default)]
    pub attributes: Vec<Text>,
}

/// The operands of `OpTypeFloat`.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SpirvFloat {
    /// The width.
    pub bits: u32,
    /// The number of its `FPEncoding`, unless it is a format of IEEE 754.
    pub encoding: Option<u32>,
}

/// The operations and types of the SPIR-V dialect that surround TOSA's.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SpirvDialect {
    /// How the name of every TOSA operation starts.
    pub prefix: Text,
    /// The function that holds them.
    pub graph: Text,
    /// The operation that ends a graph.
    pub graph_outputs: Text,
    /// The constant that lists its elements.
    pub constant: Text,
    /// The constant that repeats one element.
    pub repeated_constant: Text,
    /// The constant whose data is outside the file.
    pub external_constant: Text,
    /// The type of a tensor.
    pub tensor_type: Text,
    /// The type that bundles the results of an operator that has several.
    pub struct_type: Text,
    /// The element type of the tensors that stand for shapes.
    pub shape_element: Text,
}
