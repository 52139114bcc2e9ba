//! Updates `[[limits]]`.

use toml_edit::{Array, Item, Table, Value};

use super::edit::{self, set};
use super::orphans::names_after;
use super::update::Update;
use crate::language::Expression;
use crate::upstream::common::Limit;

pub fn update(document: &mut Table, update: &Update<'_>) {
    let old = update.existing.map(|existing| &existing.spec.limits[..]).unwrap_or_default();
    let wanted = &update.wanted.limits;
    // A limit on a name that nothing declares is left to a person; the final comparison shows it.
    let scope = names_after(update.existing, update.wanted);
    let is_expressible = |limit: &&Limit| limit.of.names().all(|name| scope.contains(name));
    for limit in wanted.iter().filter(|limit| !old.contains(limit)).filter(is_expressible) {
        add(document, limit, update);
    }
    if old.iter().any(|limit| !wanted.contains(limit)) {
        edit::blocks(document, "limits")
            .retain(|block| expressions_of(block).any(|one| wanted.contains(&one)));
        for block in edit::blocks(document, "limits").iter_mut() {
            retain_wanted(block, wanted);
        }
    }
}

fn add(document: &mut Table, limit: &Limit, update: &Update<'_>) {
    let blocks = edit::blocks(document, "limits");
    if !blocks.iter().any(|block| max_of(block) == limit.max) {
        let mut block = Table::new();
        set(&mut block, "id", Value::from(new_id(&limit.max, update)));
        set(&mut block, "max", Value::from(&limit.max));
        set(&mut block, "of", Value::from(Array::new()));
        blocks.push(block);
    }
    let block = blocks.iter_mut().find(|block| max_of(block) == limit.max);
    if let Some(of) = block.and_then(|block| block["of"].as_array_mut()) {
        of.push(limit.of.as_str());
        edit::lay_out("of", of);
    }
}

fn retain_wanted(block: &mut Table, wanted: &[Limit]) {
    let keep = Vec::from_iter(expressions_of(block).map(|limit| wanted.contains(&limit)));
    if let Some(of) = block["of"].as_array_mut().filter(|_| keep.contains(&false)) {
        let mut keep = keep.into_iter();
        of.retain(|_| keep.next() == Some(true));
        edit::lay_out("of", of);
    }
}

fn max_of(block: &Table) -> &str {
    block.get("max").and_then(Item::as_str).unwrap_or_default()
}

fn expressions_of(block: &Table) -> impl Iterator<Item = Limit> {
    let texts =
        block.get("of").and_then(Item::as_array).into_iter().flatten().filter_map(Value::as_str);
    texts.map(|text| Limit { of: Expression::new(text), max: max_of(block).to_owned() })
}

/// `kernel-limit` for `MAX_KERNEL`.
fn new_id(max: &str, update: &Update<'_>) -> String {
    update.unused_id(&format!(
        "{}-limit",
        max.trim_start_matches("MAX_").to_lowercase().replace('_', "-")
    ))
}
