//! MLIR's TOSA operations from before 1.0.

use serde::Deserialize;

use super::{Entries, Item, Spanned, Text};

/// An operation from before TOSA 1.0, and what it is today.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct OlderForm {
    /// Today's operator, if it has another name.
    pub operator: Option<Text>,
    /// An earlier form that gives the operands, properties and arguments which this one leaves out.
    pub like: Option<Text>,
    /// The names of its operands, if their number has changed. An optional one ends in `?`.
    pub operands: Vec<String>,
    /// By the last release of LLVM that had them, its properties in bytecode, sorted by name.
    /// An optional one ends in `?`.
    pub properties: Entries<Vec<String>>,
    /// Today's shape of each argument that has gained axes: 1 for those, and a name for each other.
    pub shapes: Entries<Vec<Spanned<Item>>>,
    /// For an input or an attribute of today, where it comes from. The first that applies counts.
    pub arguments: Entries<Vec<OlderSource>>,
    /// The padding at the end of each axis is what gives the result its size.
    pub pads_to: Option<PadsTo>,
}

/// One way to get an input or an attribute of today's operator.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct OlderSource {
    /// A flag must be `true` or `false`, or an argument `float`, `unsigned` or of a type.
    #[serde(rename = "if")]
    pub conditions: Entries<String>,
    /// The old attribute or operand that holds it.
    pub from: Option<String>,
    /// What it is if `from` is not there.
    pub value: Option<Spanned<Item>>,
    /// Its element type: the name of one, or of an argument that has it.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// It is read without a sign, though its type has none.
    pub unsigned: bool,
}

/// The attributes of a transposed convolution.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PadsTo {
    /// The old attribute with the result's shape.
    pub shape: String,
    /// The padding at the start and the end of each spatial axis.
    pub pad: String,
    /// The stride on each spatial axis.
    pub stride: String,
}
