//! Expands `supports` into rows.
//!
//! A row's requirement is its block's, with what its types imply if the block says so, and then
//! with what the operator `needs`.

mod redundancy;
mod released;
mod tuples;

use std::collections::BTreeSet;

pub use released::Record;
use tuples::Cells;
pub use tuples::TupleExpander;

use super::SpecChecker;
use crate::model::{
    FeatureId, Features, Legacy, Model, Operator, Remedy, Requirement, Row, TypeClass,
};
use crate::source::Span;
use crate::syntax::{Item, OperatorFile, Spanned, Support, Text, Withdrawal};

/// Each row has its own copy of the requirement.
const MOST_WAYS: usize = 8;

/// A row with the place that it was written.
pub struct Placed<'a> {
    pub row: Row,
    pub span: Span,
    pub support: &'a Support,
}

/// Gives `operator` its rows, legacy rows and remedies.
pub fn check(
    checker: &mut SpecChecker,
    released: &Record,
    operator: &mut Operator,
    file: &OperatorFile,
) {
    let needs = needs(checker, operator, file);
    operator.needs.clone_from(&needs);
    let mut rows = RowChecker { tuples: TupleExpander::with_sets(checker, &file.sets), needs };
    let placed =
        Vec::from_iter(file.supports.iter().flat_map(|block| rows.support(operator, block)));
    let checker = &mut *rows.tuples.checker;
    for block in file.supports.iter().map(Spanned::get_ref) {
        if let Some(key) = block.reason.as_ref().or(block.instead.as_ref()) {
            checker.diagnostics.error(key.span(), "`reason` and `instead` belong in `[[legacy]]`");
        }
    }
    redundancy::report(checker, operator, &placed);
    released.report_undated(checker, operator, file, &placed);
    if let Some(Withdrawal { reason, instead }) = file.withdrawn.clone() {
        operator.legacy.push(Legacy { reason, instead, rows: legacy_rows(&checker.model, placed) });
    } else {
        report_withdrawn_extensions(checker, &placed);
        operator.origins = placed.iter().map(|one| (one.span.start, one.row.clone())).collect();
        operator.rows = sorted(placed);
    }
    file.legacy.iter().for_each(|block| rows.legacy(operator, block));
    rows.remove(operator, file);
    for remedy in &file.remedies {
        let cells = remedy.tuples.iter().flat_map(|tuple| rows.tuples.expand(operator, tuple));
        let tuples = cells.map(|(types, _)| types).collect();
        operator.remedies.push(Remedy { tuples, help: remedy.help.clone() });
    }
}

fn needs(checker: &mut SpecChecker, operator: &Operator, file: &OperatorFile) -> Features {
    for name in &file.needs {
        if let Some(feature) = checker.feature(name).map(|id| &checker.model[id])
            && feature.since > operator.since
            && !feature.is_withdrawn
        {
            let added = &checker.model[feature.since].name;
            (checker.diagnostics)
                .error(name.span(), format!("`{}` is older than `{name}`, which it needs", operator.name))
                .help(format!("give the operator `since = \"{added}\"`, or put `{name}` in the `all_of` of its rows of {added}"));
        }
    }
    checker.features(&file.needs)
}

fn report_withdrawn_extensions(checker: &mut SpecChecker, placed: &[Placed<'_>]) {
    for Placed { row, span, .. } in placed {
        let features = row.any_of.iter().flatten().map(|id| &checker.model[*id]);
        for name in features.filter(|one| one.is_withdrawn).map(|one| &one.name) {
            (checker.diagnostics)
                .warning(
                    span.clone(),
                    format!("this row needs `{name}`, which has left the specification"),
                )
                .help(format!("take `{name}` out of its requirement, or remove the row"));
        }
    }
}

/// They ask for no extension that has left, since no target could then have them.
fn legacy_rows(model: &Model, mut placed: Vec<Placed<'_>>) -> Vec<Row> {
    let in_force =
        |way: &Features| way.iter().copied().filter(|id| !model[*id].is_withdrawn).collect();
    placed
        .iter_mut()
        .for_each(|one| one.row.any_of = one.row.any_of.iter().map(in_force).collect());
    sorted(placed)
}

struct RowChecker<'a> {
    tuples: TupleExpander<'a>,
    /// What every row of the operator needs.
    needs: Features,
}

impl RowChecker<'_> {
    fn legacy(&mut self, operator: &mut Operator, block: &Spanned<Support>) {
        let placed = self.support(operator, block);
        let SpecChecker { model, diagnostics, .. } = &mut *self.tuples.checker;
        let (Some(reason), Some(instead)) = (&block.get_ref().reason, &block.get_ref().instead)
        else {
            diagnostics
                .error(block.span(), "legacy rows need a `reason`, and what to use `instead`");
            return;
        };
        let (reason, instead) = (reason.to_string(), instead.to_string());
        operator.legacy.push(Legacy { reason, instead, rows: legacy_rows(model, placed) });
    }

    fn remove(&mut self, operator: &mut Operator, file: &OperatorFile) {
        let cells = |row: &Row| (row.types.clone(), row.sizes.clone());
        let legacy = operator.legacy.iter().flat_map(|legacy| &legacy.rows);
        let mut kept: BTreeSet<Cells> = operator.rows.iter().chain(legacy).map(cells).collect();
        for tuple in file.removes.iter().flat_map(|removal| &removal.tuples) {
            let unwanted = self.tuples.expand(operator, tuple);
            let removed = unwanted.iter().filter(|cells| kept.remove(cells)).count();
            if removed == 0 && !unwanted.is_empty() {
                self.tuples.checker.diagnostics.warning(tuple.span(), "this removes no row");
            }
        }
        super::removals::retain_rows(operator, |row| kept.contains(&cells(row)));
    }

    fn support<'a>(&mut self, operator: &Operator, block: &'a Spanned<Support>) -> Vec<Placed<'a>> {
        let (support, checker) = (block.get_ref(), &mut *self.tuples.checker);
        let since = checker.version_or(support.since.as_ref(), operator.since);
        if let Some(written) = support.since.as_ref().filter(|_| since < operator.since) {
            let added = &checker.model[operator.since].name;
            let message = format!("these rows are older than their operator, which {added} added");
            checker.diagnostics.error(written.span(), message);
        }
        let written = requirement(checker, block, &self.needs);

        // An operator without type variables has one row, of no types.
        let untyped = [Spanned::new(block.span(), Vec::new())];
        let tuples = support.tuples.as_ref().map_or(&untyped[..], |tuples| tuples.get_ref());
        if tuples.is_empty() {
            checker.diagnostics.warning(block.span(), "this block has no tuples");
        }
        let mut placed = Vec::new();
        for tuple in tuples {
            for (types, sizes) in self.tuples.expand(operator, tuple) {
                let row = Row { types, sizes, since, any_of: written.clone(), ..Row::default() };
                placed.push(Placed { row, span: tuple.span(), support });
            }
        }
        let checker = &mut *self.tuples.checker;
        if support.implied {
            add_implied(checker, &mut placed);
        }
        for one in &mut placed {
            report_newer_extension(checker, one);
            one.row.any_of = one.row.any_of.iter().map(|way| way | &self.needs).collect();
        }
        placed
    }
}

fn requirement(
    checker: &mut SpecChecker,
    spanned: &Spanned<Support>,
    needs: &Features,
) -> Requirement {
    let support = spanned.get_ref();
    let all_of = checker.features(&support.all_of);
    let Some(any_of) = &support.any_of else {
        if support.all_of.is_empty() && !support.implied && needs.is_empty() {
            checker
                .diagnostics
                .error(spanned.span(), "these rows have no requirement")
                .help("give `any_of`, `all_of` or `implied = true`");
        }
        return Requirement::from([all_of]);
    };
    if any_of.get_ref().is_empty() {
        checker.diagnostics.error(any_of.span(), "no target can meet an empty `any_of`");
    }
    if let Some(way) = any_of.get_ref().get(MOST_WAYS) {
        checker.diagnostics.error(way.span(), format!("`any_of` may have {MOST_WAYS} choices"));
    }
    let mut requirement = Requirement::new();
    for way in any_of.get_ref().iter().take(MOST_WAYS) {
        match Item::one_or_many(way).iter().map(Item::text).collect::<Option<Vec<Text>>>() {
            Some(names) if !names.is_empty() => {
                _ = requirement.insert(&checker.features(&names) | &all_of)
            }
            _ => {
                _ = checker
                    .diagnostics
                    .error(way.span(), "expected a profile or extension, or an array of them")
            }
        }
    }
    requirement
}

/// Adds to each row of an `implied` block what its types imply, or else the fallback profile.
fn add_implied(checker: &mut SpecChecker, block: &mut [Placed<'_>]) {
    let SpecChecker { model, diagnostics, .. } = checker;
    let has_float =
        |row: &Row| row.types.iter().flatten().any(|id| model[*id].class == TypeClass::Float);
    let has_only_floats = block.iter().all(|one| has_float(&one.row));
    for Placed { row, span, support } in block {
        let is_asked = !row.any_of.contains(&Features::new());
        let implied: Features =
            row.types.iter().flatten().flat_map(|id| &model[*id].implies).copied().collect();
        let fallback = || Features::from_iter(model.implied_fallback);
        let complete = |way: &Features| {
            Some(way | &implied).filter(|way| !way.is_empty()).unwrap_or_else(fallback)
        };
        row.any_of = row.any_of.iter().map(complete).collect();
        if row.any_of.contains(&Features::new()) {
            diagnostics
                .error(
                    span.clone(),
                    "these types imply no extension, so the row has no requirement",
                )
                .help("give `all_of`, or make a profile the `implied_fallback`");
        }
        let is_lost =
            |id: &FeatureId| !row.any_of.iter().all(|way| model.with_sole_owners(way).contains(id));
        if let Some(id) =
            model.implied_fallback.filter(|id| is_asked && has_float(row) && is_lost(id))
        {
            let name = &model[id].name;
            let message = format!(
                "`implied` brings `{name}` only to a row that needs nothing else, so floats pass here without it"
            );
            diagnostics.warning(span.clone(), message).help(lost_fallback_help(
                support,
                name,
                has_only_floats,
            ));
        }
    }
}

/// Adding the profile to a block with integer rows would take those from the other profiles.
fn lost_fallback_help(block: &Support, profile: &str, has_only_floats: bool) -> String {
    let remedy = match has_only_floats {
        true => format!("add `{profile}` to `all_of`"),
        false => format!(
            "give the rows with floats a block of their own, with `{profile}` in `all_of` too"
        ),
    };
    match &block.all_of[..] {
        [only] => format!(
            "if all the operator's rows need `{only}`, move it to `needs`; otherwise {remedy}"
        ),
        _ => remedy,
    }
}

fn report_newer_extension(checker: &mut SpecChecker, Placed { row, span, .. }: &Placed<'_>) {
    let mut features = row.any_of.iter().flatten().map(|id| &checker.model[*id]);
    if let Some(newer) = features.find(|one| one.since > row.since && !one.is_withdrawn) {
        let (name, added) = (&newer.name, &checker.model[newer.since].name);
        (checker.diagnostics)
            .error(
                span.clone(),
                format!("this row is older than the extension `{name}` that it needs"),
            )
            .help(format!("move the rows that need it to a block with `since = \"{added}\"`"));
    }
}

/// In the order of the packed tuples of `tosa-tables`, where an absent type comes last.
fn sorted(placed: Vec<Placed<'_>>) -> Vec<Row> {
    let mut rows =
        Vec::from_iter(placed.into_iter().map(|placed| placed.row).collect::<BTreeSet<Row>>());
    rows.sort_by_cached_key(|row| {
        row.types.iter().map(|ty| ty.map_or(usize::MAX, |id| id.0)).collect::<Vec<usize>>()
    });
    rows
}
