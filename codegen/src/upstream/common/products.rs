//! Writes many tuples as few products, whose cells multiply.
//!
//! Tuples that differ in only one column merge into one with a set there. Doing so for each column
//! in turn gives a result that depends on the order of the columns, so every rotation of that order
//! is tried, forwards and backwards, and the shortest result is kept. Tuples such as `(a, a)` and
//! `(b, b)` merge only once the repeated cell is written as "the same as an earlier column".

use std::collections::{BTreeMap, BTreeSet};

/// `T` is a type, in the order in which types are to be listed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell<T> {
    AnyOf(BTreeSet<T>),
    /// What the earlier column of this number has.
    SameAs(usize),
    /// A size, or `-`, which is never listed with another.
    Literal(String),
}

pub type Product<T> = Vec<Cell<T>>;

/// The fewest products that a greedy search finds for `tuples`, each of which is in exactly one.
pub fn factored<T: Clone + Ord>(tuples: Vec<Product<T>>) -> Vec<Product<T>> {
    let is_single = |product: &Product<T>| product.iter().all(|cell| cell.choices() == 1);
    let diagonals = |tuples: Vec<Product<T>>| {
        let merged = merged(tuples.iter().map(with_references).collect()).into_iter();
        Vec::from_iter(merged.map(without_needless_references))
    };
    let (singles, mut products): (Vec<_>, Vec<_>) =
        merged(tuples.clone()).into_iter().partition(is_single);
    products.extend(diagonals(singles));
    let mut best = std::cmp::min_by_key(products, diagonals(tuples), Vec::len);
    best.sort();
    best
}

impl<T: Ord> Cell<T> {
    pub fn one(ty: T) -> Self {
        Self::AnyOf(BTreeSet::from([ty]))
    }

    pub fn choices(&self) -> usize {
        if let Self::AnyOf(types) = self { types.len() } else { 1 }
    }
}

/// Whether `product` gives `tuple`.
pub fn gives<T: Ord>(product: &Product<T>, tuple: &Product<T>) -> bool {
    product.iter().zip(tuple).all(|pair| match pair {
        (Cell::AnyOf(all), Cell::AnyOf(one)) => one.is_subset(all),
        (Cell::SameAs(earlier), cell) => tuple[*earlier] == *cell,
        (literal, cell) => literal == cell,
    })
}

/// Merges along every column, in the order that leaves the fewest products.
fn merged<T: Clone + Ord>(tuples: Vec<Product<T>>) -> Vec<Product<T>> {
    let count = tuples.first().map_or(0, Vec::len);
    let rotation = |first: usize| (first..count).chain(0..first);
    let backwards =
        (0..count).map(|first| rotation(first).rev().fold(tuples.clone(), merged_along));
    let forwards = (0..count).map(|first| rotation(first).fold(tuples.clone(), merged_along));
    backwards.chain(forwards).min_by_key(Vec::len).unwrap_or(tuples)
}

/// Joins the products that differ only in `column`.
fn merged_along<T: Ord>(products: Vec<Product<T>>, column: usize) -> Vec<Product<T>> {
    let mut by_rest: BTreeMap<Product<T>, BTreeSet<T>> = BTreeMap::new();
    for mut product in products {
        let types = match &mut product[column] {
            Cell::AnyOf(types) => std::mem::take(types),
            Cell::SameAs(_) | Cell::Literal(_) => BTreeSet::new(),
        };
        by_rest.entry(product).or_default().extend(types);
    }
    let refill = |(mut product, merged): (Product<T>, _)| {
        if let Cell::AnyOf(types) = &mut product[column] {
            *types = merged;
        }
        product
    };
    by_rest.into_iter().map(refill).collect()
}

fn with_references<T: Clone + Ord>(tuple: &Product<T>) -> Product<T> {
    let cell = |(column, cell): (usize, &Cell<T>)| match tuple[..column]
        .iter()
        .position(|one| one == cell)
    {
        Some(earlier) if matches!(cell, Cell::AnyOf(_)) => Cell::SameAs(earlier),
        _ => cell.clone(),
    };
    tuple.iter().enumerate().map(cell).collect()
}

/// Writes the type itself where `SameAs` refers to a column that has only one.
fn without_needless_references<T: Clone + Ord>(product: Product<T>) -> Product<T> {
    let cell = |cell: &Cell<T>| match cell {
        Cell::SameAs(earlier) if product[*earlier].choices() == 1 => product[*earlier].clone(),
        _ => cell.clone(),
    };
    product.iter().map(cell).collect()
}

/// Sorts `items` into few groups: each joins that of its `choices` which the most items have.
///
/// Of equals it takes the first.
pub fn by_vote<I, K: Clone + Ord>(
    items: impl IntoIterator<Item = I>,
    choices: impl Fn(&I) -> Vec<K>,
) -> BTreeMap<K, Vec<I>> {
    let ballots = Vec::from_iter(items.into_iter().map(|item| (choices(&item), item)));
    let mut votes: BTreeMap<K, usize> = BTreeMap::new();
    for choice in ballots.iter().flat_map(|(choices, _)| BTreeSet::from_iter(choices)) {
        *votes.entry(choice.clone()).or_default() += 1;
    }
    let mut groups: BTreeMap<K, Vec<I>> = BTreeMap::new();
    for (choices, item) in ballots {
        if let Some(best) = choices.into_iter().rev().max_by_key(|choice| votes[choice]) {
            groups.entry(best).or_default().push(item);
        }
    }
    groups
}
