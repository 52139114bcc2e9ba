//! Words a long run of rows as the products that give exactly those rows.

use std::collections::BTreeSet;

use crate::diff::change::{RowChange, Terms};
use crate::diff::value::listed;
use crate::statements::products::{self, Cell, Product};

/// Rows that changed alike, and are every combination of some types.
pub struct Run<'a> {
    pub rows: Vec<&'a RowChange>,
    /// Their terms on the old side and on the new, where that has them.
    pub terms: Vec<String>,
    /// Each variable and what it takes.
    pub cells: Vec<(&'a str, String)>,
}

pub fn runs<'a>(rows: &[&'a RowChange]) -> Vec<Run<'a>> {
    let wordings = |row: &&RowChange| [false, true].map(|briefly| wording(row, briefly)).into();
    let mut runs = Vec::new();
    for (terms, rows) in products::by_vote(rows.iter().copied(), wordings) {
        // A variable that follows from another would cut every product along that one.
        let derived = &rows[0].element_of;
        let columns =
            Vec::from_iter(rows[0].tuple.keys().filter(|one| !derived.contains_key(*one)));
        let tuple = |row: &'a RowChange| -> Product<&'a str> {
            columns.iter().map(|name| Cell::one(row.tuple[*name].as_str())).collect()
        };
        let tuples = Vec::from_iter(rows.iter().copied().map(tuple));
        for product in products::factored(tuples.clone()) {
            let cells = columns.iter().zip(&product).map(|(name, cell)| match cell {
                Cell::AnyOf(types) => (name.as_str(), with_braces(types)),
                Cell::SameAs(earlier) => (name.as_str(), format!("as {}", columns[*earlier])),
                Cell::Literal(text) => (name.as_str(), text.clone()),
            });
            let derived =
                derived.iter().map(|(name, of)| (name.as_str(), format!("element of {of}")));
            let given = rows.iter().zip(&tuples).filter(|(_, one)| products::gives(&product, one));
            runs.push(Run {
                rows: given.map(|(row, _)| *row).collect(),
                terms: terms.clone(),
                cells: cells.chain(derived).collect(),
            });
        }
    }
    runs
}

/// The terms of each side that has the row. `briefly`, what its types imply is not spelled out.
pub fn wording(row: &RowChange, briefly: bool) -> Vec<String> {
    let text = |Terms { since, requirement, beside_types }: &Terms| match beside_types {
        Some(rest) if briefly => match rest.to_string().as_str() {
            "" => format!("what the types imply since {since}"),
            rest => format!("{rest} and what the types imply since {since}"),
        },
        _ => format!("{requirement} since {since}"),
    };
    let sides = [&row.old, &row.new].into_iter().filter(|terms| !terms.is_empty());
    sides.map(|terms| listed(terms.iter().map(text))).collect()
}

/// As in `a, long_{b,c}`.
fn with_braces(types: &BTreeSet<&str>) -> String {
    let parts =
        Vec::from_iter(types.iter().map(|name| name.rsplit_once('_').unwrap_or(("", name))));
    let names = Vec::from_iter(types.iter().zip(parts));
    let families = names.chunk_by(|(_, (a, _)), (_, (b, _))| a == b && !a.is_empty());
    listed(families.map(|family| match family {
        [(name, _)] => name.to_string(),
        _ => {
            let endings = Vec::from_iter(family.iter().map(|(_, (_, ending))| *ending));
            format!("{}_{{{}}}", family[0].1.0, endings.join(","))
        }
    }))
}
