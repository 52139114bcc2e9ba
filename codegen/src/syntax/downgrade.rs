//! The `[[downgrades]]` of an operator's file.

use serde::Deserialize;

use super::{Code, Entries, Item, Spanned, Text};

/// One way to write the operation with older operators.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Downgrade {
    /// The name in reports.
    pub id: Text,
    /// The condition under which the steps compute the same as the operation.
    pub when: Option<Code>,
    /// The new operations in order, by the name of their result. The last is named as the output.
    #[serde(default)]
    pub steps: Entries<DowngradeStep>,
}

/// One operation of a downgrade.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DowngradeStep {
    /// Its operator.
    pub op: Text,
    /// If this is false, the step is left out and its first input stands for its result.
    pub when: Option<Code>,
    /// Inputs of the operation that is rewritten, and earlier steps.
    #[serde(default)]
    pub inputs: Vec<Text>,
    /// A list expression for a list, or the integer that fills a tensor.
    #[serde(default)]
    pub attributes: Entries<Spanned<Item>>,
    /// The element type of the result, or the type variable of an argument; that of the first input if left out.
    #[serde(rename = "type")]
    pub ty: Option<Text>,
    /// The shape of the result, for a constant.
    pub shape: Option<Code>,
}
