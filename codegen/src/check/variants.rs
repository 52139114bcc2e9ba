//! Checks the record of the values that the variants of the Rust enums have.

use super::SpecChecker;
use crate::syntax::CatalogFile;

impl SpecChecker {
    /// A listed name need not exist any more: it keeps its value from being given again.
    pub(super) fn variants(&mut self, files: &[CatalogFile]) {
        let mut tables = files.iter().filter_map(|file| file.variants.as_ref());
        let Some(first) = tables.next() else { return };
        for second in tables {
            self.diagnostics
                .error(second.span(), "a second file has a `variants` table")
                .related(first.span(), "the first");
        }
        let lists = first.get_ref().iter().map(|(name, list)| (name.to_string(), list.clone()));
        self.model.variants = lists.collect();
        self.model.variants_at = Some(first.span().start);
    }
}
