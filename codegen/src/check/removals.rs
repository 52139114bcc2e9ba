//! Applies what an overlay's `[remove]` takes away.

use std::collections::BTreeSet;

use super::SpecChecker;
use super::load::Files;
use super::names::find;
use crate::model::{FeatureId, Features, Operator, Row, TypeId};

/// Names stay known, so that a model which uses one is told what the tables lack.
pub fn apply(checker: &mut SpecChecker, files: &Files) {
    let (mut features, mut types, mut operators) =
        (Features::new(), BTreeSet::<TypeId>::new(), BTreeSet::<&String>::new());
    for remove in files.catalogs.iter().map(|catalog| &catalog.remove) {
        features.extend(checker.features(remove.profiles.iter().chain(&remove.extensions)));
        types.extend(remove.types.iter().filter_map(|name| checker.element_type(name)));
        for name in &remove.operators {
            find(&mut checker.diagnostics, "operator", name, files.operators.keys());
            operators.insert(name.get_ref());
        }
    }
    let mut lacking = Features::new();
    for (index, feature) in checker.model.features.iter_mut().enumerate() {
        feature
            .owners
            .retain(|owner| !features.contains(owner) && !features.contains(&FeatureId(index)));
        if feature.owners.is_empty() {
            lacking.insert(FeatureId(index));
        }
    }
    for operator in &mut checker.model.operators {
        let is_kept = !operators.contains(&operator.name);
        retain_rows(operator, |row| {
            row.any_of.retain(|way| way.is_disjoint(&lacking));
            is_kept
                && !row.any_of.is_empty()
                && !row.types.iter().flatten().any(|ty| types.contains(ty))
        });
    }
}

/// Filters the rows and the legacy rows. Returns how many went.
pub fn retain_rows(operator: &mut Operator, mut keep: impl FnMut(&mut Row) -> bool) -> usize {
    let tables = [&mut operator.rows]
        .into_iter()
        .chain(operator.legacy.iter_mut().map(|legacy| &mut legacy.rows));
    tables.map(|rows| rows.extract_if(.., |row| !keep(row)).count()).sum()
}
