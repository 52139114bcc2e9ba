//! What every part of the check works on.

use std::collections::{BTreeMap, BTreeSet};

use super::names::find;
use super::plan;
use crate::diagnostic::Diagnostics;
use crate::model::{FeatureId, Features, LimitId, Model, TypeId, VersionId};
use crate::source::Span;
use crate::syntax::Text;

/// The model so far, and the mistakes. Its methods resolve a name, or report that it is unknown.
#[derive(Default)]
pub struct SpecChecker {
    pub model: Model,
    pub diagnostics: Diagnostics,
    /// How many of the errors are in expressions, which `import` leaves for a person to mend.
    pub expression_errors: usize,
    /// The position from which the text is an overlay's.
    pub overlay_start: usize,
    /// The catalog's sets of types, with their declarations.
    pub sets: Vec<(Text, Vec<TypeId>)>,
    /// By operator, its names, for other plans over its operations.
    pub symbols: BTreeMap<usize, plan::Symbols>,
    /// By position, each declaration that ought to be used, and what to say if it is not.
    declared: BTreeMap<usize, (Span, String)>,
    used: BTreeSet<usize>,
}

impl SpecChecker {
    pub fn new(overlay_start: usize) -> Self {
        Self { overlay_start, ..Self::default() }
    }

    pub fn version(&mut self, name: &Text) -> Option<VersionId> {
        let names = self.model.versions.iter().map(|version| &version.name);
        find(&mut self.diagnostics, "version", name, names).map(VersionId)
    }

    pub fn version_or(&mut self, name: Option<&Text>, default: VersionId) -> VersionId {
        name.and_then(|name| self.version(name)).unwrap_or(default)
    }

    pub fn feature(&mut self, name: &Text) -> Option<FeatureId> {
        let names = self.model.features.iter().map(|feature| &feature.name);
        let unknown = || find(&mut self.diagnostics, "profile or extension", name, names);
        self.model.feature_named(name.get_ref()).or_else(|| unknown().map(FeatureId))
    }

    pub fn features<'a>(&mut self, names: impl IntoIterator<Item = &'a Text>) -> Features {
        names.into_iter().filter_map(|name| self.feature(name)).collect()
    }

    pub fn element_type(&mut self, name: &Text) -> Option<TypeId> {
        let names = self.model.types.iter().map(|ty| &ty.name);
        let known = self.model.type_named(name.get_ref());
        known.or_else(|| find(&mut self.diagnostics, "type", name, names).map(TypeId))
    }

    pub fn limit(&mut self, name: &Text) -> Option<LimitId> {
        find(&mut self.diagnostics, "limit", name, self.model.limits.iter()).map(LimitId)
    }

    /// Has `name` reported if nothing uses it.
    pub fn declare(&mut self, what: &str, name: &Text) {
        self.warn_if_unused(name.span(), format!("the {what} `{name}` is never used"));
    }

    pub fn warn_if_unused(&mut self, declaration: Span, message: String) {
        self.declared.insert(declaration.start, (declaration, message));
    }

    pub fn mark_used(&mut self, declaration: &Span) {
        self.used.insert(declaration.start);
    }

    pub fn report_unused(&mut self) {
        for (position, (span, message)) in &self.declared {
            if !self.used.contains(position) {
                self.diagnostics.warning(span.clone(), message);
            }
        }
    }
}
