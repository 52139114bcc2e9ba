//! The table that says how a device's compiler simplifies a graph before it judges it.

use serde::Deserialize;

use super::{Code, Entries, Text};

/// One way in which a compiler simplifies a graph. The device's rules are judged on the result.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Simplification {
    /// Its name.
    pub id: Text,
    /// One sentence, for `query` and the reference.
    pub summary: String,
    /// The devices concerned, and with them those that are `like` one of them.
    pub devices: Vec<Text>,
    /// Operators, and `"@group"` for a directory of `ops/`.
    pub operators: Vec<Text>,
    /// What becomes of such an operation.
    pub action: Action,
    /// For a merge, the operation that is merged into it. Expressions call that one `earlier`.
    pub earlier: Option<Earlier>,
    /// A further condition.
    pub when: Option<Code>,
    /// For a merge, the new value of a list attribute, or the new shape of an input or an output.
    #[serde(default)]
    pub sets: Entries<Code>,
    /// Named expressions for `when` and `sets`.
    #[serde(default)]
    pub equations: Entries<Code>,
}

/// What becomes of an operation.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Its result has the elements of its first input, in their order, so rules see through it.
    Forward,
    /// If its inputs are constants, so is its result, and it is not judged.
    Fold,
    /// It takes the first input of the `earlier` operation, which is not judged.
    Merge,
}

/// The operation that is merged into another. Its result must have no other use.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Earlier {
    /// Its operator.
    pub op: Text,
    /// The inputs of which each must come from such an operation; the first if left out.
    #[serde(default)]
    pub gives: Vec<Text>,
}
