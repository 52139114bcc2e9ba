//! Compares the rows of each operator, tuple by tuple.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, Difference, Impact, Key, RowChange, Subject, Terms, tuple_text};
use super::label::Label;
use super::{Released, Side};
use crate::model::{Model, Role};
use crate::upstream::common::{Operator, Requirement, Row, Tuple};

pub fn compare(old: &Side, new: &Side, released: Released) -> Vec<Change> {
    let names: BTreeSet<&String> =
        old.spec.operators.keys().chain(new.spec.operators.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        let [before, after] = [old, new].map(|side| side.operator(name));
        let columns = before.zip(after).map(|(old, new)| corresponding(old, new));
        let table = Table { operator: name, columns, sides: [old, new], released };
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
    sides: [&'a Side; 2],
    released: Released,
}

impl Table<'_> {
    /// `rows` are the old and the new. A row that is lost breaks nothing if `also_allowed` has it.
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
        let [before, after] = self.sides;
        let element_of = self.sides.map(|side| element_variables(side, self.operator));
        let mut changes = Vec::new();
        for [old, new, others] in matched.values().filter(|[old, new, _]| !self.agree(old, new)) {
            let allowed = after.spec.targets(&[&new[..], others].concat());
            let impact = Impact {
                // Legacy rows are no part of any version.
                released: subject == Subject::Row
                    && !self.agree(&self.released_rows(old), &self.released_rows(new)),
                breaking: !allowed.includes(&before.spec.targets(old)),
            };
            let (shown, element_of) =
                if new.is_empty() { (old, &element_of[0]) } else { (new, &element_of[1]) };
            for tuple in BTreeSet::from_iter(shown.iter().map(|row| &row.tuple)) {
                let difference = Difference::Row(RowChange {
                    tuple: tuple.clone(),
                    old: terms(old, before),
                    new: terms(new, after),
                    element_of: element_of.clone(),
                });
                changes.push(Change { key: self.key(subject, tuple), difference, impact });
            }
        }
        changes
    }

    /// Whether they allow the same targets. A change of an extension's owners is told only once.
    fn agree(&self, old: &[&Row], new: &[&Row]) -> bool {
        let [before, after] = self.sides.map(|side| &side.spec);
        let ways = |rows: &[&Row]| -> BTreeSet<_> {
            rows.iter()
                .flat_map(|row| row.requirement.0.iter().map(|way| (row.since, way.clone())))
                .collect()
        };
        ways(old) == ways(new) || before.targets(old).is_same_as(&after.targets(new))
    }

    /// What a row of this side (0 for old, 1 for new) is matched by.
    fn identity<'r>(&self, row: &'r Row, side: usize) -> Vec<&'r String> {
        match &self.columns {
            Some(columns) => columns.iter().map(|pair| &row.tuple[pair[side]]).collect(),
            None => row.tuple.values().collect(),
        }
    }

    fn released_rows<'r>(&self, rows: &[&'r Row]) -> Vec<&'r Row> {
        rows.iter().copied().filter(|row| self.released.includes(Some(row.since))).collect()
    }

    fn key(&self, subject: Subject, tuple: &Tuple) -> Key {
        let name = Label::from(tuple_text(tuple));
        Key { operator: Some(self.operator.to_owned()), subject, name }
    }
}

/// The variables that are the element type of an earlier one, which may be the same type.
fn element_variables(side: &Side, operator_name: &str) -> BTreeMap<String, String> {
    let Some(operator) = side.spec.operators.get(operator_name) else {
        return BTreeMap::new();
    };
    let source = |(index, name): (usize, &String)| {
        let follows = |column: &&String| side.types.is_element_of(operator, name, column);
        Some((name.clone(), operator.variables[..index].iter().find(follows)?.clone()))
    };
    // A legacy row need not follow a pattern that the TOML does not declare.
    let is_declared = |(name, _): &(String, String)| {
        let mut operators = side.model.iter().flat_map(|model| &model.operators);
        let declared = operators.find(|one| one.name == *operator_name);
        declared.is_none_or(|one| {
            one.variables.iter().any(|of| of.name == *name && of.role != Role::Written)
        })
    };
    operator.variables.iter().enumerate().filter_map(source).filter(is_declared).collect()
}

/// One for each version, since two rows of one version say what one row with both ways says.
fn terms(rows: &[&Row], side: &Side) -> Vec<Terms> {
    let mut by_version: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for Row { since, requirement, .. } in rows {
        by_version.entry(*since).or_default().extend(requirement.0.iter().cloned());
    }
    let implied = side.types.implied_by(rows.iter().take(1).flat_map(|row| row.tuple.values()));
    let terms = |(since, ways): (_, BTreeSet<_>)| {
        // With its owners, the rest is the same for the rows whose types imply nothing.
        let rest =
            |way| implied.is_subset(way).then(|| &side.spec.with_sole_owners(way) - &implied);
        let beside_types = ways.iter().map(rest).collect::<Option<_>>().map(Requirement);
        Terms { since, requirement: Requirement(ways), beside_types }
    };
    by_version.into_iter().map(terms).collect()
}
