//! Writes rows as the tuples of a block.

use std::collections::BTreeSet;

use toml_edit::Value;

use super::edit::{array, number_or_text};
use super::update::Update;
use crate::upstream::common::products::{self, Product};
use crate::upstream::common::{Names, Row};

/// Types are positions in the catalog, so that they sort as it does.
type Cell = products::Cell<usize>;

/// A product, as one tuple or as several that belong together.
pub struct Written<'a> {
    pub tuples: Vec<Value>,
    pub rows: Vec<&'a Row>,
}

/// Few products that give exactly these rows, each once.
pub fn write<'a>(rows: &[&'a Row], update: &Update<'_>) -> Vec<Written<'a>> {
    let cell = |text: &String| match update.vocabulary.types.all.get_index_of(text) {
        Some(index) => Cell::one(index),
        None => Cell::Literal(text.clone()),
    };
    let single = |row: &&Row| update.layout.written().map(|name| cell(&row.tuple[name])).collect();
    let singles: Vec<Product<usize>> = rows.iter().map(single).collect();
    let written = |product: Product<usize>| {
        let given = rows.iter().zip(&singles).filter(|(_, one)| products::gives(&product, one));
        Written { tuples: tuples(&product, update), rows: given.map(|(row, _)| *row).collect() }
    };
    products::factored(singles.clone()).into_iter().map(written).collect()
}

fn tuples(product: &[Cell], update: &Update<'_>) -> Vec<Value> {
    match &Vec::from_iter(product.iter().map(|cell| words(cell, update)))[..] {
        // With one column, a list of tuples reads better than a tuple of one list.
        [words] => words.iter().map(|word| array([number_or_text(word)])).collect(),
        cells => vec![array(cells.iter().map(|words| match &words[..] {
            [word] => number_or_text(word),
            _ => array(words),
        }))],
    }
}

fn words(cell: &Cell, update: &Update<'_>) -> Vec<String> {
    match cell {
        Cell::Literal(text) => vec![text.clone()],
        Cell::SameAs(column) => vec![format!("={}", update.layout.columns[*column])],
        Cell::AnyOf(types) => with_sets(types, update),
    }
}

/// The names of `types`, with the catalog's sets, largest first, in place of their members.
fn with_sets(types: &BTreeSet<usize>, update: &Update<'_>) -> Vec<String> {
    let catalog = update.vocabulary.types.all.keys().enumerate();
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
