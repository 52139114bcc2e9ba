//! Creates or updates the file of an operator.

use std::collections::BTreeSet;

use toml_edit::{Item, Table, Value};

use super::directory::Directory;
use super::edit::set;
use super::existing::Existing;
use super::remarks::Remarks;
use super::update::{Update, is_datable};
use super::{arguments, limits, orphans, ranks, supports};
use crate::upstream::common::Category;

/// The order in which an operator's file is read best.
const SECTIONS: [&str; 18] = [
    "inputs",
    "attributes",
    "outputs",
    "types",
    "sets",
    "supports",
    "legacy",
    "removes",
    "remedies",
    "equations",
    "limits",
    "rules",
    "moves",
    "costs",
    "rewrites",
    "downgrades",
    "corrections",
    "example",
];

pub fn update(directory: &mut Directory, name: &str, update: &Update<'_>, remarks: &mut Remarks) {
    let Update { wanted, existing, .. } = *update;
    let path = existing
        .map_or_else(|| format!("ops/{}/{name}.toml", wanted.group), |one| one.own.path.to_owned());
    let parts = existing.iter().flat_map(|existing| &existing.shared);
    let shared: Vec<_> = parts.map(|part| directory.open(part.path).as_table().clone()).collect();
    let document = directory.open(&path).as_table_mut();
    let sections_before = document.len();

    if update.since() != update.old_since() {
        set(document, "since", update.since().map(|since| Value::from(since.to_string())));
    }
    arguments::update(document, &shared, update);
    update.layout.write(document, &update.old_layout());
    supports::update(document, update);
    limits::update(document, update);
    if let Some((id, until)) = ranks::keep_ranks(document, update) {
        remarks.notes.push(format!(
            "`{name}` takes more ranks; its rule `{id}` holds {until} to the old ones"
        ));
    }
    if document.len() > sections_before {
        place_new_sections(document);
    }
    if let Some(existing) = existing {
        remark_on_arguments(name, update, remarks);
        remark_on_dropped_rows(existing, update, remarks);
        remarks.to_do.extend(orphans::find(existing, wanted));
    }
}

fn remark_on_arguments(name: &str, update: &Update<'_>, remarks: &mut Remarks) {
    for argument in &update.wanted.arguments {
        let Some(version) = update.draft_of_addition(argument) else { continue };
        let gains = format!("`{name}` gains `{}`", argument.name);
        if !is_datable(argument) {
            remarks.notes.push(format!("{gains}, which binds the versions before {version} too"));
        } else if argument.category == Category::Input {
            remarks.to_do.push(format!(
                "{gains} in {version}; take its `default`, and what it does to shapes and rules, from the specification's text"
            ));
        } else {
            remarks.notes.push(format!(
                "{gains} in {version}; if the XML's text gives it a default, add that"
            ));
        }
    }
    let lost = ranks::lost_shapes(update);
    if !lost.is_empty() {
        remarks.to_do.push(format!(
            "the XML no longer lists dimensions of `{name}`, so state them in equations and rules: {}",
            lost.join(", ")
        ));
    }
}

fn remark_on_dropped_rows(existing: &Existing<'_>, update: &Update<'_>, remarks: &mut Remarks) {
    let (old, new) = (existing.spec, update.wanted);
    let [before, after] =
        [old, new].map(|operator| BTreeSet::from_iter(operator.rows.iter().map(|row| &row.tuple)));
    let count = before.difference(&after).count();
    if count > 0 && BTreeSet::from_iter(&old.variables) == BTreeSet::from_iter(&new.variables) {
        remarks.notes.push(format!(
            "`{}` loses {count} of its tuples; keep under `[[legacy]]` any that LLVM shipped",
            existing.checked.name
        ));
    }
}

/// A new table is printed after the one before it in this order; the others keep their places.
pub fn place_new_sections(document: &mut Table) {
    let rank =
        |key: &str, item: &Item| SECTIONS.iter().position(|one| *one == key && !item.is_value());
    document.sort_values_by(|a, a_item, b, b_item| rank(a, a_item).cmp(&rank(b, b_item)));
}
