//! Warns of rows that add nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::Placed;
use crate::check::SpecChecker;
use crate::model::{Operator, TypeId};

/// The rows of one tuple are compared in pairs.
const MOST_ROWS_OF_A_TUPLE: usize = 8;

/// Reports one row for each written tuple, however many it expands to.
pub fn report(checker: &mut SpecChecker, operator: &Operator, placed: &[Placed<'_>]) {
    let mut by_tuple: BTreeMap<&[Option<TypeId>], Vec<&Placed<'_>>> = BTreeMap::new();
    let mut reported = BTreeSet::new();
    for later in placed {
        if let Some(excuse) = &later.support.redundant {
            checker.warn_if_unused(excuse.span(), "none of these rows is redundant".into());
        }
        let same_tuple = by_tuple.entry(&later.row.types).or_default();
        if same_tuple.len() == MOST_ROWS_OF_A_TUPLE {
            let message = format!("one tuple may have {MOST_ROWS_OF_A_TUPLE} different rows");
            checker.diagnostics.error(later.span.clone(), message);
            return;
        }
        let clash = same_tuple.iter().find_map(|&earlier| {
            let pairs = [(earlier, later), (later, earlier)];
            pairs.into_iter().find(|(wide, narrow)| checker.model.covers(&wide.row, &narrow.row))
        });
        let Some((wide, narrow)) = clash else {
            same_tuple.push(later);
            continue;
        };
        if let Some(excuse) = narrow.support.redundant.as_ref().or(wide
            .support
            .redundant
            .as_ref()
            .filter(|_| wide.row == narrow.row))
        {
            checker.mark_used(&excuse.span());
        } else if reported.insert(narrow.span.start) {
            let tuple = checker.model.tuple_text(operator, &narrow.row);
            let (problem, label) = if wide.row == narrow.row {
                ("is a duplicate", "first given here")
            } else {
                ("is redundant", "this allows it on every target that the other does")
            };
            let is_its_only_row = placed.iter().filter(|one| one.span == narrow.span).count() == 1;
            let removal =
                if is_its_only_row { "remove it" } else { "write this tuple without that row" };
            checker
                .diagnostics
                .warning(narrow.span.clone(), format!("the row {tuple} {problem}"))
                .related(wide.span.clone(), label)
                .help(format!(
                    "{removal} or, if the specification has it, say so with `redundant = \"why\"`"
                ));
        }
        if std::ptr::eq(wide, later) {
            same_tuple.push(later);
        }
    }
}
