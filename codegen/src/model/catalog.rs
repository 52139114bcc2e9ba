//! Everything in the model that is not an operator.

use super::{Features, TypeClass, TypeId, VersionId};

pub struct Version {
    pub name: String,
    pub draft: bool,
    pub dynamic_shapes: bool,
}

/// A profile or an extension.
pub struct Feature {
    pub name: String,
    pub summary: String,
    pub is_profile: bool,
    pub since: VersionId,
    /// The profiles beside which it counts. A profile owns itself; what an overlay took away has
    /// no owner.
    pub owners: Features,
    pub experimental: bool,
    /// It has left the specification, and only its name is left.
    pub is_withdrawn: bool,
    /// How a model can do without it.
    pub help: Option<String>,
    pub is_of_overlay: bool,
    /// Its earlier names.
    pub formerly: Vec<String>,
}

pub struct Level {
    pub name: String,
    pub summary: String,
    pub limits: Vec<i64>,
}

pub struct Type {
    pub name: String,
    pub class: TypeClass,
    pub bits: u8,
    pub exponent_bits: u8,
    pub infinity: bool,
    /// 1 unless block-scaled.
    pub block: u32,
    pub element: Option<TypeId>,
    pub implies: Features,
    pub mlir: Vec<String>,
    /// Its earlier names.
    pub formerly: Vec<String>,
    pub help: Option<String>,
}

pub struct Enum {
    pub name: String,
    pub summary: String,
    pub values: Vec<EnumValue>,
}

pub struct EnumValue {
    pub name: String,
    pub number: i64,
    pub needs: Features,
    pub ty: Option<TypeId>,
    /// Why `needs` departs from the XML.
    pub correction: Option<String>,
}

#[derive(Default)]
pub struct MlirFormat {
    pub inert_operations: Vec<String>,
    pub unsigned: UnsignedUses,
    pub older: Vec<super::OlderForm>,
    pub older_groups: Vec<String>,
    /// Spelling and help.
    pub foreign_types: Vec<(String, String)>,
    /// Each as the name of an operator and of its attribute.
    pub i32_arrays: Vec<(String, String)>,
    /// By enum, where MLIR has another name for it.
    pub enums: std::collections::BTreeMap<String, String>,
}

#[derive(Default)]
pub struct FlatbufferFormat {
    /// Sorted by code.
    pub operators: Vec<FlatbufferOperator>,
    pub types: Vec<FlatbufferType>,
}

pub struct FlatbufferOperator {
    pub code: u32,
    pub name: String,
    pub fields: Vec<String>,
}

pub struct FlatbufferType {
    pub code: u32,
    /// 0 unless block-scaled.
    pub scale_code: u32,
    pub ty: TypeId,
}

/// Where an unsigned type keeps its meaning.
#[derive(Clone, Default)]
pub struct UnsignedUses {
    pub kept_by: Vec<String>,
    /// An operator, an argument, and the attribute that makes it read the argument as unsigned.
    pub flags: Vec<(String, String, String)>,
}
