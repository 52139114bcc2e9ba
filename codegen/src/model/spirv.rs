//! What SPIR-V calls things.

use std::collections::BTreeMap;

use super::{EnumId, Features, TypeId, VersionId};

#[derive(Default)]
pub struct SpirvFormat {
    pub dialect: Option<SpirvDialect>,
    /// The default target is everything in this version, or else in the newest, but for `lacks`.
    pub version: Option<VersionId>,
    pub lacks: Features,
    /// By their names in the dialect.
    pub operations: BTreeMap<String, SpirvOperation>,
    /// The type that each written type stands for, unless it stands for itself.
    pub stand_ins: BTreeMap<TypeId, TypeId>,
    /// Each spelling, and the name of the value that it spells.
    pub enums: BTreeMap<EnumId, Vec<(String, String)>>,
    /// By their set's name and their number, each with the attributes that lead its operands.
    pub instructions: BTreeMap<String, BTreeMap<u32, (SpirvOperation, Vec<String>)>>,
    pub implicit: Vec<SpirvOperation>,
    /// By width and encoding.
    pub floats: BTreeMap<(u32, Option<u32>), TypeId>,
}

pub struct SpirvDialect {
    /// Each key of `[spirv.dialect]` that gives a name, and that name.
    pub names: Vec<(&'static str, String)>,
    pub shape_element: TypeId,
}

pub struct SpirvOperation {
    /// May be an operator that the model lacks.
    pub operator: String,
    pub drops_axis: bool,
}
