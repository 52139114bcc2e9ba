//! Assembles each operator from its files, and checks it part by part.

use std::collections::BTreeSet;

use super::load::{Files, Part};
use super::names::{Namespace, Style, find, vet};
use super::renames::former_names;
use super::rows::{self, Record};
use super::signature::{self, patterns};
use super::{SpecChecker, examples, plan};
use crate::diagnostic::Severity;
use crate::model::{self, Operator, Role, Variable, VersionId};
use crate::syntax::{Item, OperatorFile, Text};

/// A tuple is packed into one 64-bit word.
const MOST_VARIABLES: usize = 8;
/// With the limit on one expression, these bound the work and the depth of one operator.
const MOST_EXPRESSIONS: usize = 256;
const MOST_DIMENSIONS: usize = 256;
const MOST_SIZES: usize = 8;

pub fn check_all(checker: &mut SpecChecker, files: &Files) {
    for part in files.shared.values().flatten() {
        checker.declare("shared file", &part.name);
        if let Some(include) = part.file.include.first() {
            checker.diagnostics.error(include.span(), "a shared file cannot include another");
        }
        if let Some(operator) = &part.file.example_of {
            find(&mut checker.diagnostics, "operator", operator, files.operators.keys());
        }
    }
    let (released, mut names) = (Record::read(checker, &files.catalogs), Namespace::default());
    let (mut sources, mut sound) = (Vec::new(), Vec::new());
    for parts in files.operators.values() {
        let Some(parts) = parts.iter().map(Option::as_ref).collect::<Option<Vec<&Part>>>() else {
            continue;
        };
        let first = parts[0];
        vet(&mut checker.diagnostics, "an operator", &first.name, Style::Lower);
        names.claim_loosely(&mut checker.diagnostics, &first.name);
        if let Some(file) = assemble(checker, &parts, files) {
            let formerly =
                former_names(&mut checker.diagnostics, &first.name, &file.formerly, &mut names);
            let (operator, is_sound) = check(checker, &released, first, formerly, &file, files);
            sound.extend(is_sound.then_some(sources.len()));
            checker.model.operators.push(operator);
            sources.push((first, file));
        }
    }
    let errors_before = checker.diagnostics.count(Severity::Error);
    sound.into_iter().for_each(|index| plan::compile(checker, index, &sources[index].1));
    checker.expression_errors = checker.diagnostics.count(Severity::Error) - errors_before;
    super::rewrites::check(checker, &sources, files);
    examples::gather(checker, &sources, files);
    super::restrictions::check(checker, &sources, files);
}

/// Each part's includes and then the part itself, as one file.
fn assemble(checker: &mut SpecChecker, parts: &[&Part], files: &Files) -> Option<OperatorFile> {
    let mut whole = OperatorFile::default();
    let (mut included, mut is_complete) = (BTreeSet::new(), true);
    for part in parts {
        for include in &part.file.include {
            if !included.insert(include) {
                checker.diagnostics.error(include.span(), format!("`{include}` is included twice"));
                continue;
            }
            find(&mut checker.diagnostics, "shared file", include, files.shared.keys());
            match files.shared.get(include.get_ref()) {
                Some(Some(shared)) => {
                    checker.mark_used(&shared.name.span());
                    merge(&mut whole, shared.file.clone());
                }
                _ => is_complete = false,
            }
        }
        merge(&mut whole, part.file.clone());
    }
    is_complete.then_some(whole)
}

/// With whether its arguments are sound enough for its expressions to be checked.
fn check(
    checker: &mut SpecChecker,
    released: &Record,
    part: &Part,
    formerly: Vec<String>,
    file: &OperatorFile,
    files: &Files,
) -> (Operator, bool) {
    let mut operator = Operator {
        name: part.name.get_ref().clone(),
        group: part.group.clone(),
        summary: file.summary.as_ref().map(Text::to_string).unwrap_or_default(),
        since: checker.version_or(file.since.as_ref(), VersionId(0)),
        effect: file.effect.as_ref().map(|effect| *effect.get_ref()),
        formerly,
        withdrawn: file.withdrawn.clone(),
        ..Operator::default()
    };
    // Nothing need be left of a withdrawn operator's file but that word.
    if file.withdrawn.is_some() && file.since.is_none() {
        operator.since = released.first_version_of(&checker.model, &operator);
    }
    if let Some(excess) = excess(file) {
        checker.diagnostics.error(part.name.span(), format!("an operator may have {excess}"));
        return (operator, false);
    }
    let has_no_arguments =
        file.outputs.is_empty() && file.inputs.is_empty() && file.attributes.is_empty();
    if (file.supports.is_empty() || has_no_arguments) && file.withdrawn.is_none() {
        let lacking = if file.supports.is_empty() { "`[[supports]]`" } else { "arguments" };
        let error = checker
            .diagnostics
            .error(part.name.span(), format!("the operator `{}` has no {lacking}", part.name));
        if part.layer > 0 {
            error.suggest(
                &operator.name,
                files.operators.keys().map(String::as_str).filter(|name| *name != operator.name),
            );
        }
    }
    declare_variables(checker, &mut operator, file);
    rows::check(checker, released, &mut operator, file);
    let has_arguments = signature::check(checker, &mut operator, file);
    let arguments = file
        .inputs
        .keys()
        .chain(file.attributes.keys())
        .chain(file.outputs.keys())
        .map(Text::get_ref);
    for correction in &file.corrections {
        find(&mut checker.diagnostics, "argument", &correction.argument, arguments.clone());
        let (argument, reason) = (correction.argument.to_string(), correction.reason.clone());
        operator.corrections.push(model::Correction { argument, of: correction.of, reason });
    }
    (operator, has_arguments)
}

fn declare_variables(checker: &mut SpecChecker, operator: &mut Operator, file: &OperatorFile) {
    let types = &file.types;
    let mut variables: Vec<(&Text, Role)> =
        types.columns.iter().map(|name| (name, Role::Written)).collect();
    for (name, column) in &types.element_of {
        let column = find(
            &mut checker.diagnostics,
            "column",
            column,
            types.columns.iter().map(Text::get_ref),
        );
        variables.push((name, column.map_or(Role::Free, Role::ElementOf)));
    }
    variables.extend(types.free.iter().map(|name| (name, Role::Free)));
    operator.variables = variables
        .into_iter()
        .map(|(name, role)| Variable { name: name.to_string(), role })
        .collect();
    operator.sizes = types.sizes.iter().map(Text::to_string).collect();
}

/// The first bound on an operator that `file` goes beyond.
fn excess(file: &OperatorFile) -> Option<String> {
    let OperatorFile { inputs, attributes, outputs, types, equations, limits, rules, .. } = file;
    let variables = types.columns.len() + types.element_of.len() + types.free.len();
    let limited: usize = limits.iter().map(|limit| limit.of.len()).sum();
    let arguments = inputs.values().chain(attributes.values()).chain(outputs.values());
    let dimensions =
        arguments.flat_map(patterns).map(|shape| Item::one_or_many(&shape).len()).sum();
    let bounds = [
        (variables, MOST_VARIABLES, "type variables"),
        (types.sizes.len(), MOST_SIZES, "`sizes`"),
        (
            equations.len() + rules.len() + limited,
            MOST_EXPRESSIONS,
            "equations, limits and rules in all",
        ),
        (dimensions, MOST_DIMENSIONS, "dimensions in all its shapes"),
    ];
    let (_, most, what) = bounds.into_iter().find(|(count, most, _)| count > most)?;
    Some(format!("{most} {what}"))
}

/// Lists grow; a named entry replaces the earlier one of its name, in place.
fn merge(whole: &mut OperatorFile, part: OperatorFile) {
    let OperatorFile {
        summary,
        since,
        formerly,
        withdrawn,
        needs,
        replaceable: _,
        include: _,
        example_of: _,
        effect,
        inputs,
        attributes,
        outputs,
        types,
        sets,
        supports,
        legacy,
        removes,
        remedies,
        equations,
        limits,
        rules,
        range,
        moves,
        costs,
        rewrites,
        downgrades,
        corrections,
        example,
    } = part;
    whole.summary = summary.or(whole.summary.take());
    whole.since = since.or(whole.since.take());
    whole.formerly.extend(formerly);
    whole.withdrawn = withdrawn.or(whole.withdrawn.take());
    whole.needs.extend(needs);
    whole.effect = effect.or(whole.effect.take());
    whole.inputs.extend(inputs);
    whole.attributes.extend(attributes);
    whole.outputs.extend(outputs);
    if !types.columns.is_empty() {
        whole.types.columns = types.columns;
    }
    whole.types.sizes.extend(types.sizes);
    whole.types.element_of.extend(types.element_of);
    whole.types.free.extend(types.free);
    whole.sets.extend(sets);
    whole.supports.extend(supports);
    whole.legacy.extend(legacy);
    whole.removes.extend(removes);
    whole.remedies.extend(remedies);
    whole.equations.extend(equations);
    whole.limits.extend(limits);
    whole.rules.extend(rules);
    whole.range = range.or(whole.range.take());
    whole.moves = moves.or(whole.moves.take());
    whole.costs.extend(costs);
    whole.rewrites.extend(rewrites.into_iter().chain(downgrades));
    whole.corrections.extend(corrections);
    whole.example.extend(example);
}
