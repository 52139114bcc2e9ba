//! Checks the `[llvm]` tables, and gathers them by release.

use std::collections::{BTreeMap, BTreeSet};

use super::SpecChecker;
use super::load::Files;
use super::names::{Style, find, vet};
use crate::model::{LlvmDifference, LlvmFormat, Operator};
use crate::syntax::{Entries, Llvm, Text};

pub fn check(checker: &mut SpecChecker, files: &Files) {
    let tables = files.catalogs.iter().map(|catalog| check_table(checker, &catalog.llvm, files));
    let tables = Vec::from_iter(tables);
    let mut releases = BTreeSet::from_iter(tables.iter().map(|table| table.release));
    releases.remove(&None);
    if releases.is_empty() {
        releases.insert(None);
    }
    for release in releases {
        let mut format = LlvmFormat { release, ..LlvmFormat::default() };
        let is_about = |table: &&LlvmFormat| table.release.is_none() || table.release == release;
        tables.iter().filter(is_about).for_each(|table| format.extend(table.clone()));
        checker.model.llvm.push(format);
    }
}

fn check_table(checker: &mut SpecChecker, llvm: &Llvm, files: &Files) -> LlvmFormat {
    let mut format = LlvmFormat {
        release: llvm.release,
        tries_every_entry: llvm.tries_every_entry,
        versions: names_by_id(checker, &llvm.versions, SpecChecker::version),
        features: names_by_id(checker, &llvm.features, SpecChecker::feature),
        types: names_by_id(checker, &llvm.types, SpecChecker::element_type),
        ..LlvmFormat::default()
    };
    for name in &llvm.levels {
        let levels = checker.model.levels.iter().map(|level| &level.name);
        format.levels.extend(find(&mut checker.diagnostics, "level", name, levels));
    }
    for (name, operands) in &llvm.operands {
        let Some(index) = find_operator(checker, name, files) else { continue };
        let Operator { name, inputs, attributes, outputs, .. } = &checker.model.operators[index];
        let values = inputs.iter().chain(outputs).map(|value| &value.name);
        let arguments = values.chain(attributes.iter().map(|attribute| &attribute.name));
        for operand in operands {
            find(&mut checker.diagnostics, "argument", operand, arguments.clone());
        }
        format.operands.insert(name.clone(), operands.iter().map(Text::to_string).collect());
    }
    for difference in &llvm.differences {
        let operators = difference.operators.iter().filter_map(|name| {
            find_operator(checker, name, files).map(|at| checker.model.operators[at].name.clone())
        });
        format.differences.push(LlvmDifference {
            reason: difference.reason.clone(),
            operators: operators.collect(),
            models: difference.models.clone(),
            types: difference.types.iter().filter_map(|ty| checker.element_type(ty)).collect(),
            faults: difference.faults.clone(),
        });
    }
    format
}

fn names_by_id<Id: Ord>(
    checker: &mut SpecChecker,
    names: &Entries<Text>,
    resolve: fn(&mut SpecChecker, &Text) -> Option<Id>,
) -> BTreeMap<Id, String> {
    let resolved = names.iter().filter_map(|(ours, theirs)| {
        vet(&mut checker.diagnostics, "anything in C++", theirs, Style::Symbol);
        Some((resolve(checker, ours)?, theirs.to_string()))
    });
    resolved.collect()
}

/// The operator that has or had this name. One with mistakes of its own is not in the model.
fn find_operator(checker: &mut SpecChecker, name: &Text, files: &Files) -> Option<usize> {
    let is_it =
        |one: &Operator| one.name == *name.get_ref() || one.formerly.contains(name.get_ref());
    let position = checker.model.operators.iter().position(is_it);
    if position.is_none() {
        find(&mut checker.diagnostics, "operator", name, files.operators.keys());
    }
    position
}
