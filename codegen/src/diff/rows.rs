//! Compares the rows of each operator, tuple by tuple.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, Difference, Impact, Key, Subject, Terms};
use super::{Released, Side};
use crate::model::Model;
use crate::statements::{Expression, Operator, Row, Statements, Tuple};

pub fn compare(old: &Side, new: &Side, released: Released) -> Vec<Change> {
    let names: BTreeSet<&String> =
        old.statements.operators.keys().chain(new.statements.operators.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        let [before, after] = [old, new].map(|side| side.statements.operators.get(name));
        let columns = before.zip(after).map(|(old, new)| corresponding(old, new));
        let table = Table { operator: name, columns, statements: &old.statements, released };
        let rows =
            [before, after].map(|side| Vec::from_iter(side.into_iter().flat_map(|one| &one.rows)));
        changes.extend(table.compare(Subject::Row, &rows, &[]));
        if let (Some(old), Some(new)) = (&old.model, &new.model) {
            let legacy = [old, new].map(|model| legacy_rows(model, name));
            let legacy = legacy.each_ref().map(Vec::from_iter);
            changes.extend(table.compare(Subject::LegacyRow, &legacy, &rows[1]));
        }
    }
    changes
}

fn legacy_rows(model: &Model, name: &str) -> Vec<Row> {
    let Some(operator) = model.operators.iter().find(|operator| operator.name == name) else {
        return Vec::new();
    };
    let rows = operator.legacy.iter().flat_map(|legacy| &legacy.rows);
    rows.map(|row| Row::of(model, operator, row)).collect()
}

/// The old and the new variables that mean the same: by name, or as the type of one argument.
///
/// Rows are matched on these, so that to add, split or rename a variable changes no row.
fn corresponding<'a>(old: &'a Operator, new: &'a Operator) -> BTreeSet<[&'a String; 2]> {
    let by_argument = old.arguments.iter().filter_map(|argument| {
        let pair = [&argument.ty, &new.argument(&argument.name)?.ty];
        (old.variables.contains(pair[0]) && new.variables.contains(pair[1])).then_some(pair)
    });
    let mut pairs: BTreeSet<[&String; 2]> = by_argument.collect();
    for name in old.variables.iter().filter(|name| new.variables.contains(name)) {
        if !pairs.iter().any(|pair| pair.contains(&name)) {
            pairs.insert([name, name]);
        }
    }
    pairs
}

struct Table<'a> {
    operator: &'a str,
    /// `None` if only one side has the operator.
    columns: Option<BTreeSet<[&'a String; 2]>>,
    statements: &'a Statements,
    released: Released,
}

impl Table<'_> {
    /// `rows` are the old and the new. One of `also_allowed` makes up for the loss of its like.
    fn compare(
        &self,
        subject: Subject,
        rows: &[Vec<&Row>; 2],
        also_allowed: &[&Row],
    ) -> Vec<Change> {
        let mut matched: BTreeMap<Vec<&String>, [Vec<&Row>; 3]> = BTreeMap::new();
        for (slot, rows) in [&rows[0][..], &rows[1], also_allowed].into_iter().enumerate() {
            for row in rows {
                matched.entry(self.identity(row, slot.min(1))).or_default()[slot].push(row);
            }
        }
        let mut changes = Vec::new();
        for [old, new, others] in matched.values().filter(|[old, new, _]| terms(old) != terms(new))
        {
            let allowed = [&new[..], others].concat();
            let impact = Impact {
                // Legacy rows are no part of any version.
                released: subject == Subject::Row
                    && self.released_terms(old) != self.released_terms(new),
                breaking: !old.iter().all(|row| self.statements.covers(&allowed, row)),
            };
            let shown = if new.is_empty() { old } else { new };
            for tuple in BTreeSet::from_iter(shown.iter().map(|row| &row.tuple)) {
                let difference =
                    Difference::Row { tuple: tuple.clone(), old: terms(old), new: terms(new) };
                changes.push(Change { key: self.key(subject, tuple), difference, impact });
            }
        }
        changes
    }

    /// What a row of this side (0 for old, 1 for new) is matched by.
    fn identity<'r>(&self, row: &'r Row, side: usize) -> Vec<&'r String> {
        match &self.columns {
            Some(columns) => columns.iter().map(|pair| &row.tuple[pair[side]]).collect(),
            None => row.tuple.values().collect(),
        }
    }

    fn released_terms(&self, rows: &[&Row]) -> Vec<Terms> {
        terms(rows).into_iter().filter(|terms| self.released.includes(Some(terms.since))).collect()
    }

    fn key(&self, subject: Subject, tuple: &Tuple) -> Key {
        let cells = tuple.iter().map(|(variable, cell)| format!("{variable}={cell}"));
        let name = Expression::new(Vec::from_iter(cells).join(" "));
        Key { operator: Some(self.operator.to_owned()), subject, name }
    }
}

/// One for each version, since two rows of one version say what one row with both ways says.
fn terms(rows: &[&Row]) -> Vec<Terms> {
    let mut by_version = BTreeMap::new();
    for Row { since, requirement, .. } in rows {
        let fresh = || Terms { since: *since, requirement: requirement.clone() };
        by_version.entry(since).or_insert_with(fresh).requirement.0.extend(requirement.0.clone());
    }
    by_version.into_values().collect()
}
