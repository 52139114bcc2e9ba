//! Lets an old name stand for the thing that had it, so that an overlay outlives a rename.

use std::collections::BTreeMap;
use std::mem::take;

use super::load::{Files, Part};
use super::names::{Namespace, Style, loosely, vet};
use crate::diagnostic::Diagnostics;
use crate::syntax::{CatalogFile, Entries, Spanned, Text};

/// Vets the earlier names of `name`, which nothing else in `taken` may have.
pub fn former_names(
    diagnostics: &mut Diagnostics,
    name: &Text,
    formerly: &[Text],
    taken: &mut Namespace,
) -> Vec<String> {
    for old in formerly {
        vet(diagnostics, "anything", old, Style::Lower);
        // A rename may only move a `_`, which leaves the Rust name as it was.
        if old == name || loosely(old.get_ref()) != loosely(name.get_ref()) {
            taken.claim_loosely(diagnostics, old);
        }
    }
    formerly.iter().map(Text::to_string).collect()
}

impl Files {
    /// Puts the present name of each operator wherever an earlier one stands.
    pub(super) fn follow_renames(&mut self, diagnostics: &mut Diagnostics) {
        let mut renames = Renames::default();
        for part in self.operators.values().flatten().flatten() {
            for old in part.file.formerly.iter().filter(|old| **old != part.name) {
                renames.0.insert(old.to_string(), (part.name.to_string(), part.layer));
            }
        }
        for (old, (new, layer)) in &renames.0 {
            // A file beside the renamed one is no overlay of it, and its name is reported as taken.
            let is_overlay =
                |parts: &Vec<_>| parts.iter().flatten().all(|part: &Part| part.layer > *layer);
            if self.operators.get(old).is_some_and(is_overlay)
                && self.operators.contains_key(new)
                && let Some(overlays) = self.operators.remove(old)
            {
                let parts = self.operators.entry(new.clone()).or_default();
                parts.extend(overlays);
                parts.sort_by_key(|part| part.as_ref().map(|part| part.layer));
            }
        }
        let parts = self.operators.values_mut().flatten().chain(self.shared.values_mut());
        for file in parts.flatten().map(|part| &mut part.file) {
            renames.apply(&mut file.example_of);
        }
        self.catalogs.iter_mut().for_each(|catalog| renames.apply_to_catalog(catalog));
        for shared in self.shared.values().flatten() {
            if let Some(old) = shared.file.formerly.first() {
                diagnostics.error(old.span(), "`formerly` belongs in an operator's own file");
            }
        }
    }
}

/// By old name, the operator's name and the layer that renames it.
#[derive(Default)]
struct Renames(BTreeMap<String, (String, usize)>);

impl Renames {
    fn apply<'a>(&self, names: impl IntoIterator<Item = &'a mut Text>) {
        for name in names {
            if let Some((new, _)) = self.0.get(name.get_ref()) {
                *name = Spanned::new(name.span(), new.clone());
            }
        }
    }

    fn apply_to_keys<T>(&self, table: &mut Entries<T>) {
        for (mut name, value) in take(table) {
            self.apply([&mut name]);
            table.insert(name, value);
        }
    }

    fn apply_to_catalog(&self, catalog: &mut CatalogFile) {
        self.apply(&mut catalog.remove.operators);
        self.apply(&mut catalog.spirv.drops_axis);
        self.apply_to_keys(&mut catalog.mlir.i32_arrays);
        self.apply_to_keys(&mut catalog.flatbuffer.operators);
        self.apply_to_keys(&mut catalog.flatbuffer.fields);
        self.apply_to_keys(&mut catalog.spirv.operators);
        self.apply(&mut catalog.spirv.implicit);
        catalog.spirv.instructions.values_mut().for_each(|set| self.apply_to_keys(set));
        self.apply_to_keys(&mut catalog.llvm.operands);
    }
}
