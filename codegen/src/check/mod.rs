//! From text to the checked model. Every mistake is reported, and checking goes on after it.
//!
//! `load` parses the files, `catalog` declares the names that all else refers to, and `operator`
//! joins each operator's files and hands their parts to `signature`, `rows` and `plan`. What may
//! name any operator comes last: rewrites, devices' restrictions and the file formats.

mod catalog;
mod context;
mod device_rows;
mod devices;
mod examples;
mod executorch;
mod formats;
mod llvm;
mod load;
mod names;
mod older;
mod operator;
mod plan;
mod removals;
mod renames;
mod restrictions;
mod rewrites;
mod rows;
mod shadowing;
mod signature;
mod simplifications;
mod spirv;

pub use context::SpecChecker;
#[cfg(feature = "cli")]
pub use examples::MOST_REPEATS;

use crate::diagnostic::{Diagnostics, Severity};
use crate::model::Model;
use crate::source::Sources;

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
    let mut checker = SpecChecker::new(overlay_start);
    if let Some(mut files) = load::load(sources, &mut checker.diagnostics) {
        files.follow_renames(&mut checker.diagnostics);
        catalog::check(&mut checker, &mut files.catalogs);
        // Without these, every operator would only repeat the same complaint.
        if !checker.model.versions.is_empty() && !checker.model.levels.is_empty() {
            devices::check(&mut checker, &files);
            operator::check_all(&mut checker, &files);
            formats::check(&mut checker, &files.catalogs);
            older::forms(&mut checker.model, &mut checker.diagnostics, &files.catalogs);
            spirv::check(&mut checker, &files);
            let SpecChecker { model, diagnostics, .. } = &mut checker;
            model.executorch = executorch::format(&files.catalogs, &model.operators, diagnostics);
            llvm::check(&mut checker, &files);
            removals::apply(&mut checker, &files);
        }
    }
    checker
}
