//! Creates, updates and removes the file of an operator.

use toml_edit::{Item, Table, Value};

use super::draft::Draft;
use super::edit::set;
use super::existing::Existing;
use super::present::Present;
use super::update::{Update, is_datable};
use super::vocabulary::Vocabulary;
use super::{arguments, limits, supports};
use crate::statements::{Argument, Operator, Statements};

/// The order in which an operator's file is read best.
const SECTIONS: [&str; 14] = [
    "inputs",
    "attributes",
    "outputs",
    "types",
    "sets",
    "supports",
    "legacy",
    "removes",
    "equations",
    "limits",
    "rules",
    "downgrades",
    "corrections",
    "example",
];

/// Returns a note for each argument that is newer than the operator.
pub fn update(
    draft: &mut Draft,
    name: &str,
    wanted: &Operator,
    existing: Option<&Existing<'_>>,
    vocabulary: &Vocabulary<'_>,
) -> Vec<String> {
    let update = Update::new(wanted, existing, vocabulary);
    let path = existing
        .map_or_else(|| format!("ops/{}/{name}.toml", wanted.group), |one| one.own.path.to_owned());
    let parts = existing.iter().flat_map(|existing| &existing.shared);
    let shared: Vec<_> = parts.map(|part| draft.open(part.path).as_table().clone()).collect();
    let document = draft.open(&path).as_table_mut();
    let sections_before = document.len();

    if update.since() != update.old_since() {
        set(document, "since", update.since().map(|since| Value::from(since.to_string())));
    }
    arguments::update(document, &shared, &update);
    update.layout.write(document, &update.old_layout());
    supports::update(document, &update);
    limits::update(document, &update);
    if document.len() > sections_before {
        place_new_sections(document);
    }
    let note = |argument: &Argument| {
        let (version, added) = (update.draft_of_addition(argument)?, &argument.name);
        Some(if is_datable(argument) {
            format!(
                "`{name}` gains `{added}` in {version}; if the XML's text gives it a default, add that"
            )
        } else {
            format!("`{name}` gains `{added}`, which binds the versions before {version} too")
        })
    };
    wanted.arguments.iter().filter_map(note).collect()
}

/// A new table is printed after the one before it in this order; the others keep their places.
pub fn place_new_sections(document: &mut Table) {
    let rank =
        |key: &str, item: &Item| SECTIONS.iter().position(|one| *one == key && !item.is_value());
    document.sort_values_by(|a, a_item, b, b_item| rank(a, a_item).cmp(&rank(b, b_item)));
}

/// Returns a note for each operator that goes.
pub fn remove_unwanted(draft: &mut Draft, present: &Present, wanted: &Statements) -> Vec<String> {
    let unwanted =
        present.statements.operators.keys().filter(|name| !wanted.operators.contains_key(*name));
    let mut notes = Vec::new();
    for existing in unwanted.filter_map(|name| Existing::find(present, name)) {
        let name = &existing.checked.name;
        draft.documents.remove(existing.own.path);
        for document in draft.documents.values_mut() {
            if document.get("example_of").and_then(Item::as_str) == Some(name) {
                document.remove("example_of");
            }
        }
        let rules = existing.own.file.rules.iter().map(|rule| format!(", with rule `{}`", rule.id));
        notes
            .push(format!("the XML has no `{name}`, so its file goes{}", String::from_iter(rules)));
    }
    notes
}
