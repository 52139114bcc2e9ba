//! Writes many rows as few tuples, whose cells multiply.

use std::collections::{BTreeMap, BTreeSet};

use toml_edit::Value;

use super::edit::{array, number_or_text};
use super::update::Update;
use crate::statements::{Names, Row};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    /// Positions among the catalog's types, so that they sort as it does.
    Types(BTreeSet<usize>),
    SameAs(usize),
    /// A size, or `-`.
    Literal(String),
}

type Product = Vec<Cell>;

/// Tuples that give exactly these rows, each once.
pub fn tuples(rows: &[&Row], update: &Update<'_>) -> Vec<Value> {
    let cell = |text: &String| match update.vocabulary.types.0.get_index_of(text) {
        Some(index) => Cell::Types(BTreeSet::from([index])),
        None => Cell::Literal(text.clone()),
    };
    let single = |row: &&Row| update.layout.written().map(|name| cell(&row.tuple[name])).collect();
    let products = factored(rows.iter().map(single).collect());
    let mut tuples = Vec::new();
    for product in products {
        let cells = Vec::from_iter(product.iter().map(|cell| words(cell, update)));
        match &cells[..] {
            // With one column, a list of tuples reads better than a tuple of one list.
            [words] => tuples.extend(words.iter().map(|word| array([number_or_text(word)]))),
            _ => tuples.push(array(cells.iter().map(|words| match &words[..] {
                [word] => number_or_text(word),
                _ => array(words),
            }))),
        }
    }
    tuples
}

/// The fewest tuples that a greedy search finds: plain products, or diagonals among what is left.
fn factored(rows: Vec<Product>) -> Vec<Product> {
    let is_single = |product: &Product| {
        product.iter().all(|cell| !matches!(cell, Cell::Types(types) if types.len() > 1))
    };
    let diagonals = |rows: Vec<Product>| {
        let merged = merged(rows.iter().map(with_references).collect()).into_iter();
        Vec::from_iter(merged.map(without_needless_references))
    };
    let (singles, mut products): (Vec<_>, Vec<_>) =
        merged(rows.clone()).into_iter().partition(is_single);
    products.extend(diagonals(singles));
    let mut best = std::cmp::min_by_key(products, diagonals(rows), Vec::len);
    best.sort();
    best
}

fn merged(rows: Vec<Product>) -> Vec<Product> {
    let columns = 0..rows.first().map_or(0, Vec::len);
    let forwards = columns.clone().fold(rows.clone(), merged_along);
    std::cmp::min_by_key(columns.rev().fold(rows, merged_along), forwards, Vec::len)
}

/// Joins the products that differ only in `column`.
fn merged_along(products: Vec<Product>, column: usize) -> Vec<Product> {
    let mut by_rest: BTreeMap<Product, BTreeSet<usize>> = BTreeMap::new();
    for mut product in products {
        let types = match &mut product[column] {
            Cell::Types(types) => std::mem::take(types),
            Cell::SameAs(_) | Cell::Literal(_) => BTreeSet::new(),
        };
        by_rest.entry(product).or_default().extend(types);
    }
    let refill = |(mut product, merged): (Product, _)| {
        if let Cell::Types(types) = &mut product[column] {
            *types = merged;
        }
        product
    };
    by_rest.into_iter().map(refill).collect()
}

fn with_references(row: &Product) -> Product {
    let cell =
        |(column, cell): (usize, &Cell)| match row[..column].iter().position(|one| one == cell) {
            Some(earlier) if matches!(cell, Cell::Types(_)) => Cell::SameAs(earlier),
            _ => cell.clone(),
        };
    row.iter().enumerate().map(cell).collect()
}

/// A reference to one type is plainer as that type.
fn without_needless_references(product: Product) -> Product {
    let cell = |cell: &Cell| match cell {
        Cell::SameAs(earlier) if matches!(&product[*earlier], Cell::Types(one) if one.len() == 1) => {
            product[*earlier].clone()
        }
        _ => cell.clone(),
    };
    product.iter().map(cell).collect()
}

fn words(cell: &Cell, update: &Update<'_>) -> Vec<String> {
    match cell {
        Cell::Literal(text) => vec![text.clone()],
        Cell::SameAs(column) => vec![format!("={}", update.layout.columns[*column])],
        Cell::Types(types) => with_sets(types, update),
    }
}

/// The names of `types`, with the catalog's sets, largest first, in place of their members.
fn with_sets(types: &BTreeSet<usize>, update: &Update<'_>) -> Vec<String> {
    let catalog = update.vocabulary.types.0.keys().enumerate();
    let names =
        Vec::from_iter(catalog.filter(|(index, _)| types.contains(index)).map(|(_, name)| name));
    let parts = update.existing.iter().flat_map(|one| one.shared.iter().chain([&one.own]));
    let is_shadowed = |set: &str| parts.clone().any(|part| part.file.sets.contains_key(set));
    let mut sets = Vec::from_iter(&update.vocabulary.sets);
    sets.retain(|(name, members)| members.len() > 1 && !is_shadowed(name));
    sets.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));

    let mut rest: Names = names.iter().copied().cloned().collect();
    let mut words = Vec::new();
    while let Some(name) = names.iter().find(|name| rest.contains(**name)) {
        match sets.iter().find(|(_, members)| members.contains(*name) && members.is_subset(&rest)) {
            Some((set, members)) => {
                words.push(format!("@{set}"));
                rest = &rest - members;
            }
            None => words.extend(rest.take(*name)),
        }
    }
    words
}
