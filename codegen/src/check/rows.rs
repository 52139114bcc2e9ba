//! Expands `supports` into rows.

use std::collections::BTreeSet;

use super::SpecChecker;
use super::tuples::{Cells, MOST_ROWS};
use crate::model::{Features, Legacy, Operator, Remedy, Requirement, Row, TypeClass, TypeId};
use crate::source::Span;
use crate::syntax::{Item, OperatorFile, Spanned, Support, Text, Tuple, Withdrawal};

/// Each row has its own copy of the requirement.
const MOST_WAYS: usize = 8;

/// A row with the place that it was written.
pub struct Placed<'a> {
    pub row: Row,
    pub span: Span,
    pub support: &'a Support,
}

impl SpecChecker {
    pub(super) fn rows(&mut self, operator: &mut Operator, file: &OperatorFile) {
        let outer_sets = self.sets.len();
        self.declare_sets(&file.sets);
        let mut room = MOST_ROWS;

        let mut placed = Vec::new();
        for support in &file.supports {
            if let Some(key) =
                support.get_ref().reason.as_ref().or(support.get_ref().instead.as_ref())
            {
                self.diagnostics.error(key.span(), "`reason` and `instead` belong in `[[legacy]]`");
            }
            placed.extend(self.support(operator, support, &mut room));
        }
        self.report_redundancy(operator, &placed);
        self.report_undated(operator, file, &placed);
        if let Some(Withdrawal { reason, instead }) = file.withdrawn.clone() {
            operator.legacy.push(Legacy { reason, instead, rows: sorted(placed) });
        } else {
            operator.origins = placed.iter().map(|one| (one.span.start, one.row.clone())).collect();
            operator.rows = sorted(placed);
        }

        for support in &file.legacy {
            let rows = sorted(self.support(operator, support, &mut room));
            match (&support.get_ref().reason, &support.get_ref().instead) {
                (Some(reason), Some(instead)) => operator.legacy.push(Legacy {
                    reason: reason.to_string(),
                    instead: instead.to_string(),
                    rows,
                }),
                _ => {
                    _ = self.diagnostics.error(
                        support.span(),
                        "legacy rows need a `reason`, and what to use `instead`",
                    )
                }
            }
        }
        self.remove_rows(operator, file, &mut room);
        for remedy in &file.remedies {
            let cells =
                remedy.tuples.iter().flat_map(|tuple| self.expand(operator, tuple, &mut room));
            let tuples = cells.map(|(types, _)| types).collect();
            operator.remedies.push(Remedy { tuples, help: remedy.help.clone() });
        }
        self.sets.truncate(outer_sets);
    }

    fn remove_rows(&mut self, operator: &mut Operator, file: &OperatorFile, room: &mut usize) {
        let cells = |row: &Row| (row.types.clone(), row.sizes.clone());
        let legacy = operator.legacy.iter().flat_map(|legacy| &legacy.rows);
        let mut kept: BTreeSet<Cells> = operator.rows.iter().chain(legacy).map(cells).collect();
        for tuple in file.removes.iter().flat_map(|removal| &removal.tuples) {
            let unwanted = self.expand(operator, tuple, room);
            let removed = unwanted.iter().filter(|cells| kept.remove(cells)).count();
            if removed == 0 && !unwanted.is_empty() {
                self.diagnostics.warning(tuple.span(), "this removes no row");
            }
        }
        super::removals::retain_rows(operator, |row| kept.contains(&cells(row)));
    }

    fn support<'a>(
        &mut self,
        operator: &Operator,
        spanned: &'a Spanned<Support>,
        room: &mut usize,
    ) -> Vec<Placed<'a>> {
        let support = spanned.get_ref();
        let since = self.version_or(support.since.as_ref(), operator.since);
        if let Some(written) = support.since.as_ref().filter(|_| since < operator.since) {
            let added = &self.model[operator.since].name;
            self.diagnostics.error(
                written.span(),
                format!("these rows are older than their operator, which {added} added"),
            );
        }
        let written = self.requirement(spanned);

        // An operator without type variables has one row, of no types.
        let untyped = [Spanned::new(spanned.span(), Vec::new())];
        let tuples = support.tuples.as_ref().map_or(&untyped[..], |tuples| tuples.get_ref());
        if tuples.is_empty() {
            self.diagnostics.warning(spanned.span(), "this block has no tuples");
        }
        let mut placed = Vec::new();
        for tuple in tuples {
            for (types, sizes) in self.expand(operator, tuple, room) {
                let any_of = if support.implied {
                    self.with_implied(&written, &types)
                } else {
                    written.clone()
                };
                if support.implied && any_of.contains(&Features::new()) {
                    self.diagnostics
                        .error(
                            tuple.span(),
                            "these types imply no extension, so the row has no requirement",
                        )
                        .help("give `all_of`, or make a profile the `implied_fallback`");
                }
                if support.implied {
                    self.report_lost_fallback(tuple, &written, &types, &any_of);
                }
                if let Some(newer) = any_of
                    .iter()
                    .flatten()
                    .map(|id| &self.model[*id])
                    .find(|feature| feature.since > since)
                {
                    let (name, added) = (&newer.name, &self.model[newer.since].name);
                    self.diagnostics
                        .error(
                            tuple.span(),
                            format!("this row is older than the extension `{name}` that it needs"),
                        )
                        .help(format!("move it to a block with `since = \"{added}\"`"));
                }
                placed.push(Placed {
                    row: Row { types, sizes, since, any_of, ..Row::default() },
                    span: tuple.span(),
                    support,
                });
            }
        }
        placed
    }

    fn requirement(&mut self, spanned: &Spanned<Support>) -> Requirement {
        let support = spanned.get_ref();
        let all_of = self.features(&support.all_of);
        let Some(any_of) = &support.any_of else {
            if support.all_of.is_empty() && !support.implied {
                self.diagnostics
                    .error(spanned.span(), "these rows have no requirement")
                    .help("give `any_of`, `all_of` or `implied = true`");
            }
            return Requirement::from([all_of]);
        };
        if any_of.get_ref().is_empty() {
            self.diagnostics.error(any_of.span(), "no target can meet an empty `any_of`");
        }
        if let Some(way) = any_of.get_ref().get(MOST_WAYS) {
            self.diagnostics.error(way.span(), format!("`any_of` may have {MOST_WAYS} choices"));
        }
        let mut requirement = Requirement::new();
        for way in any_of.get_ref().iter().take(MOST_WAYS) {
            match Item::one_or_many(way).iter().map(Item::text).collect::<Option<Vec<Text>>>() {
                Some(names) if !names.is_empty() => {
                    _ = requirement.insert(&self.features(&names) | &all_of)
                }
                _ => {
                    _ = self
                        .diagnostics
                        .error(way.span(), "expected a profile or extension, or an array of them")
                }
            }
        }
        requirement
    }

    fn with_implied(&self, written: &Requirement, types: &[Option<TypeId>]) -> Requirement {
        let implied: Features =
            types.iter().flatten().flat_map(|id| &self.model[*id].implies).copied().collect();
        let fallback = || Features::from_iter(self.model.implied_fallback);
        written
            .iter()
            .map(|way| Some(way | &implied).filter(|way| !way.is_empty()).unwrap_or_else(fallback))
            .collect()
    }

    /// Floats imply the fallback profile only while nothing else is asked of their row.
    fn report_lost_fallback(
        &mut self,
        tuple: &Tuple,
        written: &Requirement,
        types: &[Option<TypeId>],
        any_of: &Requirement,
    ) {
        let model = &self.model;
        let is_asked = !written.contains(&Features::new());
        let has_float = types.iter().flatten().any(|id| model[*id].class == TypeClass::Float);
        let Some(fallback) = model.implied_fallback.filter(|_| is_asked && has_float) else {
            return;
        };
        if any_of.iter().all(|way| model.with_sole_owners(way).contains(&fallback)) {
            return;
        }
        let name = &model[fallback].name;
        self.diagnostics
            .warning(
                tuple.span(),
                format!("`implied` brings `{name}` only to a row that needs nothing else, so floats pass here without it"),
            )
            .help(format!("add `{name}` to `all_of` or, if that is meant, move these rows to a block without `implied`"));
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
