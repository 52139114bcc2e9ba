//! Describes a long run of rows as the products that give exactly those rows.

use std::collections::BTreeSet;

use crate::upstream::common::products::{self, Cell, Product};
use crate::upstream::diff::change::{RowChange, Terms};
use crate::upstream::diff::value::listed;

/// A product may lack this many combinations, if that is at most one for every eight rows.
const MOST_EXCEPTIONS: usize = 4;
/// Every pair of products is tried for a join.
const MOST_PRODUCTS_JOINED: usize = 24;

/// Rows that changed alike, and are every combination of some types.
pub struct Run<'a> {
    pub rows: Vec<&'a RowChange>,
    /// Their terms on the old side and on the new, where that has them.
    pub terms: Vec<String>,
    /// Each variable and what it takes.
    pub cells: Vec<(&'a str, String)>,
    /// The combinations that are not among the rows, by the variables that vary.
    pub exceptions: Vec<String>,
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
        for product in joined(products::factored(tuples.clone()), &tuples) {
            let cells = columns.iter().zip(&product).map(|(name, cell)| match cell {
                Cell::AnyOf(types) => (name.as_str(), with_braces(types)),
                Cell::SameAs(earlier) => (name.as_str(), format!("as {}", columns[*earlier])),
                Cell::Literal(text) => (name.as_str(), text.clone()),
            });
            let derived = derived.iter().map(|(name, of)| {
                let is_same = rows.iter().all(|row| row.tuple[name] == row.tuple[of]);
                (name.as_str(), format!("{} {of}", if is_same { "as" } else { "element of" }))
            });
            let given = rows.iter().zip(&tuples).filter(|(_, one)| products::gives(&product, one));
            let exceptions = lacking(&product, &tuples).into_iter().map(|types| {
                let cells = columns
                    .iter()
                    .zip(&product)
                    .zip(types)
                    .filter(|((_, cell), _)| cell.choices() > 1);
                Vec::from_iter(cells.map(|((name, _), ty)| format!("{name}={ty}"))).join(" ")
            });
            runs.push(Run {
                exceptions: exceptions.collect(),
                rows: given.map(|(row, _)| *row).collect(),
                terms: terms.clone(),
                cells: cells.chain(derived).collect(),
            });
        }
    }
    runs
}

/// Joins the pieces into which a few missing rows cut a product, such as those that 1.0 had.
fn joined<'a>(
    mut all: Vec<Product<&'a str>>,
    tuples: &[Product<&'a str>],
) -> Vec<Product<&'a str>> {
    let count =
        |product: &Product<&str>| tuples.iter().filter(|one| products::gives(product, one)).count();
    while all.len() <= MOST_PRODUCTS_JOINED {
        let pairs =
            all.iter().enumerate().flat_map(|(index, a)| all[..index].iter().map(move |b| (a, b)));
        let is_fit = |whole: &Product<&str>| {
            let pieces = all.iter().filter(|piece| products::gives(whole, piece));
            let rows: usize = pieces.map(count).sum();
            let size = whole.iter().map(Cell::choices).fold(1, usize::saturating_mul);
            // With more rows than its pieces have, it would overlap another product.
            size - rows <= MOST_EXCEPTIONS.min(rows / 8) && rows == count(whole)
        };
        let Some(whole) = pairs.filter_map(|(a, b)| union(a, b)).find(is_fit) else { break };
        all.retain(|piece| !products::gives(&whole, piece));
        all.push(whole);
    }
    all.sort();
    all
}

/// The least product that holds both, if neither is a diagonal.
fn union<'a>(a: &Product<&'a str>, b: &Product<&'a str>) -> Option<Product<&'a str>> {
    let cell = |pair: (&Cell<&'a str>, &Cell<&'a str>)| match pair {
        (Cell::AnyOf(a), Cell::AnyOf(b)) => Some(Cell::AnyOf(a | b)),
        _ => None,
    };
    a.iter().zip(b).map(cell).collect()
}

/// The combinations of `product` that `tuples` lacks. A diagonal lacks none.
fn lacking<'a>(product: &Product<&'a str>, tuples: &[Product<&'a str>]) -> Vec<Vec<&'a str>> {
    let mut combinations = vec![Vec::new()];
    for cell in product {
        let Cell::AnyOf(types) = cell else { return Vec::new() };
        let longer = |start: &Vec<&'a str>| {
            Vec::from_iter(types.iter().map(|ty| [start, &[*ty][..]].concat()))
        };
        combinations = combinations.iter().flat_map(longer).collect();
    }
    let tuples = BTreeSet::from_iter(tuples);
    combinations
        .retain(|types| !tuples.contains(&Vec::from_iter(types.iter().copied().map(Cell::one))));
    combinations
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
