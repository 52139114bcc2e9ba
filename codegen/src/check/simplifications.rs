//! Checks `[[simplifications]]`, and gives each operator those that concern it.

use super::SpecChecker;
use super::load::Files;
use super::names::{Style, find, vet};
use super::plan::FormulasBuilder;
use super::restrictions::operators_called;
use super::rewrites::{by_limits, find_operator, formulas, unless_outdated};
use crate::diagnostic::Severity;
use crate::model::{Action, Answer, Arity, AttributeKind, Operator, Restriction, Simplification};
use crate::syntax::{self, Text};

pub(super) fn check(checker: &mut SpecChecker, files: &Files) {
    let errors_before = checker.diagnostics.count(Severity::Error);
    for written in files.catalogs.iter().flat_map(|file| &file.simplifications) {
        vet(&mut checker.diagnostics, "a simplification", &written.id, Style::Id);
        if written.devices.is_empty() {
            checker.diagnostics.error(written.id.span(), "this simplification names no `devices`");
            continue;
        }
        for name in written.equations.keys() {
            vet(&mut checker.diagnostics, "a symbol", name, Style::Symbol);
        }
        for name in &written.operators {
            operators_called(checker, name).into_iter().for_each(|it| add(checker, it, written));
        }
    }
    checker.expression_errors += checker.diagnostics.count(Severity::Error) - errors_before;
}

fn add(checker: &mut SpecChecker, operator: usize, written: &syntax::Simplification) {
    let codes = written.when.iter().chain(written.sets.values()).chain(written.equations.values());
    for (limits, devices) in by_limits(checker, &written.devices, codes) {
        let checked = unless_outdated(checker, operator, written.id.span().start, |checker| {
            let mut formulas = formulas(checker, operator, &written.equations, &limits);
            let action = action(&mut formulas, operator, written)?;
            let when = formulas.optional(written.when.as_ref(), Answer::Truth)?;
            written.equations.keys().for_each(|name| formulas.plan.equation(name.get_ref()));
            let (id, summary) = (written.id.to_string(), written.summary.clone());
            Some(Simplification { id, summary, action, when, formulas: formulas.finish() })
        });
        let equations = written.equations.iter();
        let restriction = Restriction {
            devices,
            equations: equations
                .map(|(name, it)| (name.to_string(), it.get_ref().clone()))
                .collect(),
            ..Restriction::default()
        };
        let restriction = checked.map(|it| Restriction { simplification: Some(it), ..restriction });
        checker.model.operators[operator].restrictions.extend(restriction);
    }
}

fn action(
    formulas: &mut FormulasBuilder<'_>,
    operator: usize,
    written: &syntax::Simplification,
) -> Option<Action> {
    let checker = &mut *formulas.plan.checker;
    require_plain(checker, operator, &written.id)?;
    let earlier = match (written.action, &written.earlier, written.sets.is_empty()) {
        (syntax::Action::Forward, None, true) => return Some(Action::Forward),
        (syntax::Action::Fold, None, true) => return Some(Action::Fold),
        (syntax::Action::Merge, Some(earlier), _) => earlier,
        _ => {
            let message = "a merge needs `earlier`, and only a merge may have that or `sets`";
            checker.diagnostics.error(written.id.span(), message);
            return None;
        }
    };
    let merged = find_operator(checker, &earlier.op)?;
    require_plain(checker, merged, &earlier.op)?;

    let SpecChecker { model, diagnostics, .. } = checker;
    let Operator { inputs, outputs, attributes, .. } = &model.operators[operator];
    let input_names = inputs.iter().map(|input| &input.name);
    let given = earlier.gives.iter().map(|it| find(diagnostics, "input", it, input_names.clone()));
    let given = given.collect::<Option<Vec<usize>>>()?;
    let lists = attributes.iter().filter(|it| matches!(it.kind, AttributeKind::Tensor(..)));
    let settable =
        input_names.chain(outputs.iter().map(|it| &it.name)).chain(lists.map(|it| &it.name));
    for name in written.sets.keys() {
        find(diagnostics, "tensor or list attribute", name, settable.clone())?;
    }
    let earlier = model.operators[merged].name.clone();

    formulas.neighbour("earlier", 1, merged);
    let sets = written.sets.iter();
    let sets = sets.map(|(name, it)| Some((name.to_string(), formulas.formula(it, Answer::List)?)));
    let inputs = if given.is_empty() { vec![0] } else { given };
    Some(Action::Merge { earlier, inputs, sets: sets.collect::<Option<_>>()? })
}

/// The runtime finds each tensor of such an operator by the position of its argument.
fn require_plain(checker: &mut SpecChecker, operator: usize, at: &Text) -> Option<()> {
    let Operator { name, inputs, outputs, .. } = &checker.model.operators[operator];
    let has_no_list = inputs.iter().chain(outputs).all(|argument| argument.arity == Arity::One);
    if has_no_list && !inputs.is_empty() && outputs.len() == 1 {
        return Some(());
    }
    let message =
        format!("`{name}` cannot be simplified: it needs an input, one result and no list");
    checker.diagnostics.error(at.span(), message);
    None
}
