//! What the file formats call the things of the specification.

use super::TypeId;

pub struct MlirFormat {
    /// Operators that TOSA 1.0 removed.
    pub retired_operators: &'static [&'static str],
    /// Attributes that TOSA 1.0 removed, by operator.
    pub retired_attributes: &'static [(&'static str, &'static [&'static str])],
    /// How many operands an operator had before TOSA 1.0.
    pub retired_operand_counts: &'static [(&'static str, usize)],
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
