//! The `[llvm]` table.

use serde::Deserialize;

use super::{Entries, Text};

/// What LLVM's compliance table calls things. `export llvm` leaves out whatever has no name here.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Llvm {
    /// The release of LLVM that this table is about. Without it, the table adds to every release.
    pub release: Option<u32>,
    /// The release tries every entry that has a tuple, and reads entries without one. Otherwise it
    /// takes only the first.
    pub tries_every_entry: bool,
    /// The `SpecificationVersion` of each version.
    pub versions: Entries<Text>,
    /// The `Profile` or `Extension` of each profile and extension.
    pub features: Entries<Text>,
    /// The `TypeInfo` constant of each type.
    pub types: Entries<Text>,
    /// The levels that the release has; all of them if left out.
    pub levels: Vec<Text>,
    /// The arguments that make up an operator's tuples, where the usual order does not hold.
    pub operands: Entries<Vec<Text>>,
    /// Where the release's verdict is not the specification's.
    pub differences: Vec<Difference>,
}

/// Exported tests on which LLVM differs. A test must match each list that is given.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Difference {
    /// What LLVM does instead.
    pub reason: String,
    /// The operators whose tests are meant.
    pub operators: Vec<Text>,
    /// The names of the models, as `export tests` gives them.
    #[serde(default)]
    pub models: Vec<String>,
    /// The model's tuple has one of these types.
    #[serde(default)]
    pub types: Vec<Text>,
    /// The faults, as in `labels.tsv`: `-` is a valid model.
    #[serde(default)]
    pub faults: Vec<String>,
}
