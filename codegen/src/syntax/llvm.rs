//! The `[llvm]` table.

use serde::Deserialize;

use super::{Entries, Text};

/// What LLVM's compliance table calls things. `export llvm` leaves out whatever has no name here.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Llvm {
    /// The release of LLVM that has these names.
    pub release: Option<u32>,
    /// The `SpecificationVersion` of each version.
    pub versions: Entries<Text>,
    /// The `Profile` or `Extension` of each profile and extension.
    pub features: Entries<Text>,
    /// The `TypeInfo` constant of each type.
    pub types: Entries<Text>,
    /// The arguments that make up an operator's tuples, where the usual order does not hold.
    pub operands: Entries<Vec<Text>>,
}
