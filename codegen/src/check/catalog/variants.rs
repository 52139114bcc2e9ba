//! The record of every name that the Rust enums have had.

use crate::check::SpecChecker;
use crate::check::names::{Style, loosely, vet};
use crate::diagnostic::Diagnostics;
use crate::model::{Feature, Features, VersionId};
use crate::syntax::{CatalogFile, Text};

/// A listed name need not exist any more: it keeps its value from being given again.
pub fn read(checker: &mut SpecChecker, files: &[CatalogFile]) {
    let mut tables = files.iter().filter_map(|file| file.variants.as_ref());
    let Some(first) = tables.next() else { return };
    for second in tables {
        (checker.diagnostics)
            .error(second.span(), "a second file has a `variants` table")
            .related(first.span(), "the first");
    }
    let lists = first.get_ref().iter().map(|(name, list)| (name.to_string(), list.clone()));
    checker.model.variants = lists.collect();
    checker.model.variants_at = Some(first.span().start);
}

/// Declares each extension that is on record and that no file declares any more, so that models,
/// targets and overlays which name it stay readable. No profile owns it, so it enables nothing.
/// `other_words` are those that a target may use for something else.
pub fn declare_withdrawn(checker: &mut SpecChecker, other_words: &[String], most: usize) {
    let model = &mut checker.model;
    for name in model.variants.get("extension").cloned().unwrap_or_default() {
        let features = model.features.iter();
        let names = features.flat_map(|one| one.formerly.iter().chain([&one.name]));
        let is_free = names.chain(other_words).all(|word| loosely(word) != loosely(&name));
        let text = Text::new(0..0, name.clone());
        let is_name = vet(&mut Diagnostics::default(), "", &text, Style::Lower);
        if is_free && is_name && model.features.len() < most {
            model.features.push(Feature {
                name,
                summary: "It has left the specification.".into(),
                is_profile: false,
                since: VersionId(model.versions.len().saturating_sub(1)),
                owners: Features::new(),
                experimental: false,
                is_withdrawn: true,
                help: None,
                is_of_overlay: false,
                formerly: Vec::new(),
            });
        }
    }
}
