//! Updates `[[supports]]`. A tuple whose rows all stay is left as it is written, unless its
//! product has grown. The rest are pooled with the new rows, and written as few products.

use std::collections::{BTreeMap, BTreeSet};

use toml_edit::{Array, Item, Table, Value};

use super::edit::{self, set};
use super::products;
use super::spelling::{self, Spelling};
use super::update::Update;
use crate::upstream::common::{Row, Tuple, Version};

const KEYS: [&str; 6] = ["since", "any_of", "all_of", "implied", "redundant", "tuples"];
const EXCUSE: &str = "tosa.xml lists some of these beside rows that cover them";

/// What becomes of one block.
struct Block<'a> {
    spelling: Spelling,
    is_new: bool,
    /// One for each tuple that it has.
    written: Vec<Written<'a>>,
    /// The rows that it is to have beside its whole tuples.
    loose: Vec<&'a Row>,
}

struct Written<'a> {
    /// Those of its rows that the XML has.
    kept: Vec<&'a Row>,
    is_whole: bool,
}

/// Finds, for a row that the directory has, the XML's row that the same tuple would give.
pub struct Wanted<'a> {
    update: &'a Update<'a>,
    rows: BTreeMap<Row, &'a Row>,
}

impl<'a> Wanted<'a> {
    pub fn new(update: &'a Update<'a>) -> Self {
        // With other columns, no tuple means what it did.
        let fits = update.old_layout().written().eq(update.layout.written());
        let rows = update.rows.iter().filter(|_| fits);
        Self { update, rows: rows.map(|row| (update.layout.written_part(row), row)).collect() }
    }

    pub fn counterpart(&self, old: &Row) -> Option<&'a Row> {
        self.rows.get(&self.update.layout.written_part(old)).copied()
    }
}

pub fn update(document: &mut Table, update: &Update<'_>) {
    let is_current = update.existing.is_some_and(|one| one.spec.rows == update.wanted.rows);
    if is_current && update.old_layout().written().eq(update.layout.written()) {
        return;
    }
    if update.existing.is_some_and(|existing| existing.needs != update.needs) {
        set(document, "needs", edit::nonempty_array(&update.needs));
    }
    let wanted = Wanted::new(update);
    let blocks = plan(&wanted);
    let redundancy = Redundancy::new(&blocks, update);
    let tables = edit::blocks(document, "supports");
    tables.extend(blocks.iter().filter(|block| block.is_new).map(|_| Table::new()));
    for (block, table) in blocks.iter().zip(tables.iter_mut()) {
        let keys_before = table.len();
        block.write(table, update);
        redundancy.excuse(block, table);
        if table.len() > keys_before {
            let rank = |key: &str| KEYS.iter().position(|known| *known == key);
            table.sort_values_by(|a, _, b, _| rank(a).cmp(&rank(b)));
        }
    }
    let mut has_rows = blocks.iter().map(|block| block.rows().next().is_some());
    tables.retain(|_| has_rows.next() == Some(true));
}

/// The file's own blocks, then the new ones.
fn plan<'a>(wanted: &Wanted<'a>) -> Vec<Block<'a>> {
    let update = wanted.update;
    let mut blocks = own_blocks(wanted);
    let shared = update.existing.iter().flat_map(|existing| {
        let blocks = existing.shared.iter().flat_map(|part| &part.file.supports);
        blocks.flat_map(|block| existing.rows_of(block)).flatten()
    });
    let shared = shared.filter_map(|row| wanted.counterpart(&row));
    let kept = blocks.iter().flat_map(|block| &block.written).flat_map(|one| &one.kept).copied();
    let present: BTreeSet<&Row> = kept.chain(shared).collect();

    let spellings = Vec::from_iter(blocks.iter().map(|block| block.spelling.clone()));
    // By row, the block whose tuple is cut.
    let mut homes = BTreeMap::new();
    for (index, block) in blocks.iter().enumerate() {
        let cut = block.written.iter().filter(|written| !written.is_whole);
        homes.extend(cut.flat_map(|written| &written.kept).map(|row| (*row, index)));
    }
    let loose = update.rows.iter().filter(|row| homes.contains_key(row) || !present.contains(row));
    let loose =
        Vec::from_iter(loose.map(|row| (row, homes.get(row).map(|home| &spellings[*home]))));
    for (spelling, rows) in spelling::group(&loose, &spellings, update.vocabulary) {
        let Some(first) = spellings.iter().position(|known| *known == spelling) else {
            blocks.push(Block { spelling, is_new: true, written: Vec::new(), loose: rows });
            continue;
        };
        for row in rows {
            let home = homes.get(row).copied().filter(|home| spellings[*home] == spelling);
            blocks[home.unwrap_or(first)].loose.push(row);
        }
    }
    blocks.iter_mut().for_each(|block| block.take_in_grown_tuples(update));
    blocks
}

fn own_blocks<'a>(wanted: &Wanted<'a>) -> Vec<Block<'a>> {
    let Some(existing) = wanted.update.existing else { return Vec::new() };
    let written = |rows: Vec<Row>| {
        let kept = Vec::from_iter(rows.iter().filter_map(|row| wanted.counterpart(row)));
        Written { is_whole: kept.len() == rows.len(), kept }
    };
    let blocks = existing.own.file.supports.iter().map(|block| {
        let since = block.get_ref().since.as_ref().and_then(|text| Version::parse(text.get_ref()));
        let since = since.unwrap_or(existing.model.number(existing.checked.since));
        Block {
            spelling: Spelling::of(block.get_ref(), since, wanted.update.vocabulary),
            is_new: false,
            written: existing.rows_of(block).into_iter().map(written).collect(),
            loose: Vec::new(),
        }
    });
    blocks.collect()
}

impl<'a> Block<'a> {
    fn rows(&self) -> impl Iterator<Item = &'a Row> {
        let whole = self.written.iter().filter(|written| written.is_whole);
        whole.flat_map(|written| &written.kept).chain(&self.loose).copied()
    }

    /// A tuple with which the loose rows make fewer products than without is part of one of them.
    fn take_in_grown_tuples(&mut self, update: &Update<'_>) {
        let mut count = products::write(&self.loose, update).len();
        for written in self.written.iter_mut().filter(|written| written.is_whole) {
            if count < 2 {
                return;
            }
            let together = [&self.loose[..], &written.kept].concat();
            let fewer = products::write(&together, update).len();
            if fewer < count {
                (self.loose, written.is_whole, count) = (together, false, fewer);
            }
        }
    }

    fn write(&self, table: &mut Table, update: &Update<'_>) {
        if Some(self.spelling.since) != update.since() && !table.contains_key("since") {
            set(table, "since", Value::from(self.spelling.since.to_string()));
        }
        if self.is_new {
            self.spelling.write(table, update.vocabulary);
        }
        if update.layout.written().next().is_none() {
            table.remove("tuples");
        } else if !self.loose.is_empty() || self.written.iter().any(|written| !written.is_whole) {
            let old = table.get("tuples").and_then(Item::as_array).cloned().unwrap_or_default();
            set(table, "tuples", Value::Array(self.tuples(old, update)));
        }
    }

    fn tuples(&self, old: Array, update: &Update<'_>) -> Array {
        let mut tuples = old.clone();
        tuples.clear();
        let mut products = products::write(&self.loose, update);
        for (tuple, written) in old.into_iter().zip(&self.written) {
            if written.is_whole {
                tuples.push_formatted(tuple);
                continue;
            }
            // What has some of its rows takes its place, and the first of that any comment.
            let kept = BTreeSet::from_iter(&written.kept);
            let heirs =
                products.extract_if(.., |one| one.rows.iter().any(|row| kept.contains(row)));
            let mut decor = Some(tuple.decor().clone());
            for mut heir in heirs.flat_map(|product| product.tuples) {
                *heir.decor_mut() = decor.take().unwrap_or_default();
                tuples.push_formatted(heir);
            }
        }
        tuples.extend(products.into_iter().flat_map(|product| product.tuples));
        edit::lay_out("tuples", &mut tuples);
        tuples
    }
}

/// The checker warns of a row that another covers, unless its block says why it is there.
struct Redundancy<'a> {
    covered: BTreeSet<&'a Row>,
    repeated: BTreeSet<&'a Row>,
}

impl<'a> Redundancy<'a> {
    fn new(blocks: &[Block<'a>], update: &'a Update<'a>) -> Self {
        let mut by_tuple: BTreeMap<&Tuple, Vec<&Row>> = BTreeMap::new();
        for row in &update.rows {
            by_tuple.entry(&row.tuple).or_default().push(row);
        }
        let covers = |wide: &Row, narrow: &Row| update.vocabulary.wanted.covers(wide, narrow);
        let is_covered =
            |row: &&Row| by_tuple[&row.tuple].iter().any(|wide| wide != row && covers(wide, row));
        let mut seen = BTreeSet::new();
        Self {
            covered: update.rows.iter().filter(is_covered).collect(),
            repeated: blocks
                .iter()
                .flat_map(Block::rows)
                .filter(|row| !seen.insert(*row))
                .collect(),
        }
    }

    fn excuse(&self, block: &Block<'_>, table: &mut Table) {
        if block.rows().any(|row| self.covered.contains(row)) {
            table.entry("redundant").or_insert(toml_edit::value(EXCUSE));
        } else if !block.rows().any(|row| self.repeated.contains(row)) {
            table.remove("redundant");
        }
    }
}
