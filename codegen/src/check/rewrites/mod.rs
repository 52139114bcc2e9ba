//! Checks what `tosa-check fix` reads, once every operator is known, and gives each operator its part.

mod rewrite;
mod step;

use std::collections::BTreeMap;

use super::SpecChecker;
use super::load::{Files, Part};
use super::names::find;
use super::plan::FormulasBuilder;
use crate::diagnostic::Severity;
use crate::language::Sort;
use crate::model::{Answer, Arity, Cost, Devices, Expr, Formula, Formulas, Movement, Operator};
use crate::syntax::{self, Code, Entries, OperatorFile, Text};

type Limits = BTreeMap<String, i64>;

/// `sources` has the file of each of the model's operators.
pub fn check(checker: &mut SpecChecker, sources: &[(&Part, OperatorFile)], files: &Files) {
    let errors_before = checker.diagnostics.count(Severity::Error);
    for (index, (_, file)) in sources.iter().enumerate() {
        let named = file.rewrites.iter().flat_map(|one| &one.operators);
        for name in named.chain(file.costs.iter().flat_map(|one| &one.operators)) {
            checker.diagnostics.error(name.span(), "this is for the operator whose file it is in");
        }
        file.rewrites.iter().for_each(|written| add_rewrite(checker, index, written));
        file.costs.iter().for_each(|written| add_cost(checker, index, written));
        let moves = file.moves.as_ref().and_then(|it| {
            unless_outdated(checker, index, it.from.span().start, |checker| {
                movement(checker, index, it)
            })
        });
        let range = file.range.as_ref().and_then(|it| {
            unless_outdated(checker, index, it.span().start, |checker| range(checker, index, it))
        });
        let rewriting = &mut checker.model.operators[index].rewriting;
        (rewriting.movement, rewriting.range) = (moves, range);
    }
    for catalog in &files.catalogs {
        for written in &catalog.rewrites {
            if written.operators.is_empty() {
                checker.diagnostics.error(written.id.span(), "this rewrite names no `operators`");
            }
            operators(checker, &written.operators)
                .into_iter()
                .for_each(|it| add_rewrite(checker, it, written));
        }
        for written in &catalog.costs {
            operators(checker, &written.operators)
                .into_iter()
                .for_each(|it| add_cost(checker, it, written));
        }
        for (wide, narrow) in &catalog.narrows {
            let narrow = checker.element_type(narrow);
            checker.model.narrowings.retain(|(earlier, _)| earlier != wide.get_ref());
            checker.model.narrowings.extend(narrow.map(|narrow| (wide.to_string(), narrow)));
        }
    }
    // Like rules, these are what `import` leaves for a person to bring up to date.
    checker.expression_errors += checker.diagnostics.count(Severity::Error) - errors_before;
}

/// An overlay may change an operator so that what the specification says of it here no longer checks.
/// The overlay's author cannot mend that, so it is left out in silence. `start` is where it is written.
pub(super) fn unless_outdated<T>(
    checker: &mut SpecChecker,
    operator: usize,
    start: usize,
    check: impl FnOnce(&mut SpecChecker) -> Option<T>,
) -> Option<T> {
    // An operator without symbols has mistakes in its arguments, which are reported.
    checker.symbols.get(&operator)?;
    if start >= checker.overlay_start || checker.overlay_start == usize::MAX {
        return check(checker);
    }
    let diagnostics = std::mem::take(&mut checker.diagnostics);
    let checked = check(checker);
    let found = std::mem::replace(&mut checker.diagnostics, diagnostics);
    checked.filter(|_| found.count(Severity::Error) == 0)
}

fn operators(checker: &mut SpecChecker, names: &[Text]) -> Vec<usize> {
    names.iter().filter_map(|name| find_operator(checker, name)).collect()
}

/// By its name or an earlier one.
pub(super) fn find_operator(checker: &mut SpecChecker, name: &Text) -> Option<usize> {
    let operators = &checker.model.operators;
    let renamed = operators.iter().position(|one| one.formerly.contains(name.get_ref()));
    renamed.or_else(|| {
        find(&mut checker.diagnostics, "operator", name, operators.iter().map(|it| &it.name))
    })
}

/// The devices, grouped by their values for the limits that `codes` name. Without any, one group.
pub(super) fn by_limits<'c>(
    checker: &mut SpecChecker,
    devices: &[Text],
    codes: impl Iterator<Item = &'c Code>,
) -> BTreeMap<Limits, Devices> {
    let names = Vec::from_iter(codes.flat_map(|code| code.get_ref().names()));
    let mut groups = BTreeMap::from_iter(devices.is_empty().then(Default::default));
    for id in super::devices::family(checker, devices) {
        let mut limits = checker.model[id].limits.clone();
        limits.retain(|name, _| names.contains(&name.as_str()));
        groups.entry(limits).or_insert_with(Devices::new).insert(id);
    }
    groups
}

pub(super) fn formulas<'a>(
    checker: &'a mut SpecChecker,
    operator: usize,
    equations: &'a Entries<Code>,
    limits: &Limits,
) -> FormulasBuilder<'a> {
    let mut formulas = FormulasBuilder::new(checker, operator, equations);
    for (name, value) in limits.iter().filter(|(name, _)| !equations.contains_key(name.as_str())) {
        formulas.plan.define(name, Sort::Number.of(Expr::Int(*value)));
    }
    formulas
}

fn add_rewrite(checker: &mut SpecChecker, operator: usize, written: &syntax::Rewrite) {
    for (limits, devices) in by_limits(checker, &written.devices, rewrite::codes(written).iter()) {
        let check = |checker: &mut SpecChecker| {
            rewrite::check(
                formulas(checker, operator, &written.equations, &limits),
                operator,
                written,
                devices,
            )
        };
        let checked = unless_outdated(checker, operator, written.id.span().start, check);
        checker.model.operators[operator].rewriting.rewrites.extend(checked);
    }
}

fn add_cost(checker: &mut SpecChecker, operator: usize, written: &syntax::Cost) {
    let codes = written.multiplications.iter().chain(&written.steps);
    let Some(start) = codes.clone().next().map(|code| code.span().start) else { return };
    for (limits, devices) in by_limits(checker, &written.devices, codes) {
        let checked = unless_outdated(checker, operator, start, |checker| {
            let equations = Entries::new();
            let mut formulas = formulas(checker, operator, &equations, &limits);
            let multiplications =
                formulas.optional(written.multiplications.as_ref(), Answer::Number);
            let steps = formulas.optional(written.steps.as_ref(), Answer::Number)?;
            Some(Cost {
                devices,
                multiplications: multiplications?,
                steps,
                formulas: formulas.finish(),
            })
        });
        checker.model.operators[operator].rewriting.costs.extend(checked);
    }
}

fn range(
    checker: &mut SpecChecker,
    operator: usize,
    written: &Code,
) -> Option<(Formulas, Formula)> {
    let equations = Entries::new();
    let mut formulas = FormulasBuilder::new(checker, operator, &equations);
    let formula = formulas.formula(written, Answer::List)?;
    Some((formulas.finish(), formula))
}

fn movement(
    checker: &mut SpecChecker,
    operator: usize,
    written: &syntax::Movement,
) -> Option<Movement> {
    let Operator { inputs, outputs, .. } = &checker.model.operators[operator];
    let mut input = |name: &Text| {
        find(&mut checker.diagnostics, "input", name, inputs.iter().map(|it| &it.name))
    };
    let from = input(&written.from)?;
    let [fill, indices] = [&written.fill, &written.indices]
        .map(|name| name.as_ref().map_or(Some(None), |it| input(it).map(Some)));
    if !matches!(&outputs[..], [only] if only.arity == Arity::One) {
        checker
            .diagnostics
            .error(written.from.span(), "an operator that `moves` must have one result");
        return None;
    }
    let equations = Entries::new();
    let mut formulas = FormulasBuilder::new(checker, operator, &equations);
    let [axes, start, step] = [&written.axes, &written.start, &written.step]
        .map(|it| formulas.optional(it.as_ref(), Answer::List));
    Some(Movement {
        from,
        axes: axes?,
        start: start?,
        step: step?,
        wraps: written.wraps,
        fill: fill?,
        along: formulas.optional(written.along.as_ref(), Answer::Number)?,
        indices: indices?,
        formulas: formulas.finish(),
    })
}
