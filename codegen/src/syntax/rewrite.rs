//! What `tosa-check fix` reads: `[[rewrites]]`, `[[costs]]` and `[moves]`.

use serde::Deserialize;

use super::{Code, Entries, Item, Spanned, Text};

/// One way to write an operation with others that compute the same.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rewrite {
    /// The name in reports.
    pub id: Text,
    /// What it does, in one sentence.
    #[serde(default)]
    pub summary: String,
    /// The devices that it is for, and those that are `like` them; every target if left out.
    #[serde(default)]
    pub devices: Vec<Text>,
    /// Outside an operator's own file, the operators that it rewrites.
    #[serde(default)]
    pub operators: Vec<Text>,
    /// The rules that the operation may break on every target, by their ids.
    #[serde(default)]
    pub cures: Vec<Text>,
    /// It is not applied to its own steps.
    #[serde(default)]
    pub once: bool,
    /// The operations that must stand next to it, by the names that they have here.
    #[serde(default)]
    pub neighbours: Entries<Neighbour>,
    /// Lists of numbers. It is tried with every way of picking one from each.
    #[serde(default)]
    pub choices: Entries<Code>,
    /// Lists of numbers, for each of which a step may be repeated.
    #[serde(default)]
    pub ranges: Entries<Code>,
    /// Named expressions, beside those of the operator.
    #[serde(default)]
    pub equations: Entries<Code>,
    /// The condition under which the steps compute the same as the operation.
    pub when: Option<Code>,
    /// The new operations in order, by the name of their result. One that is named as an output replaces it.
    #[serde(default)]
    pub steps: Entries<RewriteStep>,
    /// A model to which it applies.
    pub example: Option<RewriteExample>,
}

/// An operation next to the one that is rewritten, or next to an earlier neighbour.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Neighbour {
    /// Its operator.
    pub op: Text,
    /// The input that is its result.
    pub gives: Option<Text>,
    /// The output that is its first input.
    pub takes: Option<Text>,
}

/// One operation of a rewrite.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RewriteStep {
    /// Its operator.
    pub op: Option<Text>,
    /// `self` or a neighbour, whose operator it has, and whose inputs and attributes unless they are given.
    pub like: Option<Text>,
    /// The range over which it is repeated.
    pub each: Option<Text>,
    /// If this is false, the step has no result, and a list leaves it out.
    pub only: Option<Code>,
    /// If this is false, its first input stands for its result.
    pub when: Option<Code>,
    /// Inputs of the matched operations, earlier steps, and expressions for constants.
    #[serde(default)]
    pub inputs: Vec<Code>,
    /// The positions that it takes of an input that is a list.
    pub items: Option<Code>,
    /// Expressions, and the names of types and of enums' values.
    #[serde(default)]
    pub attributes: Entries<Spanned<Item>>,
    /// The element type of the result: a type, a type variable, or a tensor that has it.
    #[serde(rename = "type")]
    pub ty: Option<Code>,
    /// The shape of the result, for a constant.
    pub shape: Option<Code>,
}

/// A small model that shows a rewrite.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RewriteExample {
    /// A target that the model fails; the rewrite's first device, or else all of the first version, if left out.
    pub target: Option<String>,
    /// MLIR text.
    pub model: String,
}

/// Work that an operation takes, beyond one step for each element of its results.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Cost {
    /// The devices on which it takes these steps besides. They only bear on the choice between rewrites.
    #[serde(default)]
    pub devices: Vec<Text>,
    /// Outside an operator's own file, the operators concerned.
    #[serde(default)]
    pub operators: Vec<Text>,
    /// How many multiplications it takes. Each is a step.
    pub multiplications: Option<Code>,
    /// How many steps it takes.
    pub steps: Option<Code>,
}

/// Where in an input each element of the result comes from, so that constants can be folded.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Movement {
    /// The input. With no other key, its elements keep their order, and are converted to the result's type.
    pub from: Text,
    /// For each axis of the result, the input's axis that it runs along.
    pub axes: Option<Code>,
    /// For each axis, the input's index at which it starts.
    pub start: Option<Code>,
    /// For each axis, how far it moves in the input at each index.
    pub step: Option<Code>,
    /// An index past the end starts again.
    #[serde(default)]
    pub wraps: bool,
    /// The input whose element stands for those outside.
    pub fill: Option<Text>,
    /// The axis along which the tensors of a list are joined.
    pub along: Option<Code>,
    /// The input that lists, for each batch, the rows to take.
    pub indices: Option<Text>,
}
