//! From text to the checked model. Every mistake is reported, and checking goes on after it.

mod arguments;
mod attributes;
mod catalog;
mod device_rows;
mod devices;
mod downgrades;
mod examples;
mod executorch;
mod formats;
mod llvm;
mod load;
mod names;
mod operator;
mod optional;
mod plan;
mod redundancy;
mod released;
mod removals;
mod renames;
mod restrictions;
mod rows;
mod shadowing;
mod shapes;
mod spirv;
mod tuples;
mod types;
mod variants;

use std::collections::{BTreeMap, BTreeSet};

#[cfg(feature = "cli")]
pub use examples::MOST_REPEATS;

use crate::diagnostic::{Diagnostics, Severity};
use crate::model::{Features, Model, TypeId};
use crate::source::{Sources, Span};
use crate::syntax::Text;

/// The number that each specification directory states as its `format`.
pub const FORMAT: i64 = 1;

/// The model, unless there is an error, and everything worth saying.
pub fn check(sources: &Sources) -> (Option<Model>, Diagnostics) {
    let mut checker = run(sources);
    if checker.diagnostics.count(Severity::Error) > 0 {
        return (None, checker.diagnostics);
    }
    checker.report_unused();
    (Some(checker.model), checker.diagnostics)
}

/// The model, if the only errors are in expressions. A rule that has one is left out.
pub fn despite_expressions(sources: &Sources) -> Option<Model> {
    let SpecChecker { model, diagnostics, expression_errors, .. } = run(sources);
    (diagnostics.count(Severity::Error) == expression_errors).then_some(model)
}

fn run(sources: &Sources) -> SpecChecker {
    let overlay = sources.files.iter().find(|file| file.layer > 0);
    let overlay_start = overlay.map_or(usize::MAX, |file| file.start);
    let mut checker = SpecChecker { overlay_start, ..SpecChecker::default() };
    if let Some(mut files) = load::load(sources, &mut checker.diagnostics) {
        files.follow_renames(&mut checker.diagnostics);
        checker.catalog(&mut files.catalogs);
        // Without these, every operator would only repeat the same complaint.
        if !checker.model.versions.is_empty() && !checker.model.levels.is_empty() {
            checker.read_released(&files.catalogs);
            checker.devices(&files);
            checker.operators(&files);
            checker.formats(&files.catalogs);
            checker.spirv(&files);
            let SpecChecker { model, diagnostics, .. } = &mut checker;
            model.executorch = executorch::format(&files.catalogs, &model.operators, diagnostics);
            checker.llvm(&files);
            checker.removals(&files);
            checker.variants(&files.catalogs);
        }
    }
    checker
}

#[derive(Default)]
pub struct SpecChecker {
    model: Model,
    diagnostics: Diagnostics,
    /// How many of the errors are in shapes, equations, limits and rules.
    expression_errors: usize,
    /// The sets in scope: the catalog's, then those of the operator being checked.
    sets: Vec<(Text, Vec<TypeId>)>,
    /// By operator, the expressions of its downgrades, which wait for all operators to be known.
    formulas: BTreeMap<String, plan::Formulas>,
    /// The position from which the text is an overlay's.
    overlay_start: usize,
    /// The profiles and extensions that overlays add.
    overlay_features: Features,
    released: released::Record,
    /// By operator, its names, for the rules of devices.
    symbols: BTreeMap<usize, plan::Symbols>,
    /// What ought to be used somewhere, by position.
    declared: BTreeMap<usize, (Span, String)>,
    used: BTreeSet<usize>,
}

impl SpecChecker {
    fn declare(&mut self, what: &str, name: &Text) {
        self.declared
            .insert(name.span().start, (name.span(), format!("the {what} `{name}` is never used")));
    }

    fn mark_used(&mut self, declaration: &Span) {
        self.used.insert(declaration.start);
    }

    fn report_unused(&mut self) {
        for (position, (span, message)) in &self.declared {
            if !self.used.contains(position) {
                self.diagnostics.warning(span.clone(), message);
            }
        }
    }
}
