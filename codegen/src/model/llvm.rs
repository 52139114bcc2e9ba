//! What each release of LLVM calls things, and where it departs from the specification.

use std::collections::BTreeMap;

use super::{FeatureId, TypeId, VersionId};

/// One release. Every name is a C++ identifier.
#[derive(Clone, Default)]
pub struct LlvmFormat {
    /// `None` if the TOML names no release.
    pub release: Option<u32>,
    pub tries_every_entry: bool,
    pub versions: BTreeMap<VersionId, String>,
    pub features: BTreeMap<FeatureId, String>,
    pub types: BTreeMap<TypeId, String>,
    /// Indices into the model's levels. If there is none, LLVM has them all.
    pub levels: Vec<usize>,
    /// By operator, the names of the arguments that make up a tuple.
    pub operands: BTreeMap<String, Vec<String>>,
    pub differences: Vec<LlvmDifference>,
}

/// Exported tests on which LLVM gives another verdict. An empty list, but for `operators`, matches all.
#[derive(Clone)]
pub struct LlvmDifference {
    pub reason: String,
    pub operators: Vec<String>,
    pub models: Vec<String>,
    pub types: Vec<TypeId>,
    pub faults: Vec<String>,
}

impl LlvmFormat {
    /// Adds what a later table says. Its names win.
    pub fn extend(&mut self, later: Self) {
        self.tries_every_entry |= later.tries_every_entry;
        self.versions.extend(later.versions);
        self.features.extend(later.features);
        self.types.extend(later.types);
        self.levels.extend(later.levels);
        self.operands.extend(later.operands);
        self.differences.extend(later.differences);
    }
}
