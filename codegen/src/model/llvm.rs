//! What LLVM's compliance table calls things.

use std::collections::BTreeMap;

use super::{FeatureId, TypeId, VersionId};

/// Every name is a C++ identifier.
#[derive(Default)]
pub struct LlvmFormat {
    pub release: Option<u32>,
    pub versions: BTreeMap<VersionId, String>,
    pub features: BTreeMap<FeatureId, String>,
    pub types: BTreeMap<TypeId, String>,
    /// By operator, the names of the arguments that make up a tuple.
    pub operands: BTreeMap<String, Vec<String>>,
}
