//! Bounds on the size of any value, so that the work of every later pass is bounded too.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::Diagnostics;

const MOST_ITEMS: usize = 1024;
const LONGEST_STRING: usize = 4096;

/// Reports each value in `table` that is too large. Returns whether there is none.
pub fn check(table: &DeTable<'_>, diagnostics: &mut Diagnostics) -> bool {
    check_all(table.values(), diagnostics)
}

fn check_all<'a, 'i: 'a>(
    values: impl Iterator<Item = &'a Spanned<DeValue<'i>>>,
    diagnostics: &mut Diagnostics,
) -> bool {
    values.filter(|value| !check_one(value, diagnostics)).count() == 0
}

fn check_one(value: &Spanned<DeValue<'_>>, diagnostics: &mut Diagnostics) -> bool {
    let problem = match value.get_ref() {
        DeValue::Table(table) if table.len() <= MOST_ITEMS => return check(table, diagnostics),
        DeValue::Array(items) if items.len() <= MOST_ITEMS => {
            return check_all(items.iter(), diagnostics);
        }
        DeValue::Table(_) | DeValue::Array(_) => {
            format!("a table or an array may have {MOST_ITEMS} items")
        }
        DeValue::String(text) if text.len() > LONGEST_STRING => {
            format!("a string may have {LONGEST_STRING} bytes")
        }
        _ => return true,
    };
    diagnostics.error(value.span().start..value.span().start, problem);
    false
}
