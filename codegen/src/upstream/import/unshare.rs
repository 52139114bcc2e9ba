//! An operator's file can add to a shared file or override an argument, but take nothing away.
//! Where the XML asks for that, the operator first gets its own copy of the shared file.

use toml_edit::{Item, Table};

use super::current::Current;
use super::directory::Directory;
use super::edit;
use super::existing::{Existing, Part, stem};
use super::operator::place_new_sections;
use super::supports::Wanted;
use super::update::Update;
use super::vocabulary::Vocabulary;
use crate::syntax::Code;
use crate::upstream::common::{Category, Limit};

/// Changes no meaning. Returns a note for each copy.
pub fn where_needed(
    directory: &mut Directory,
    current: &Current,
    vocabulary: &Vocabulary<'_>,
) -> Vec<String> {
    let mut notes = Vec::new();
    for (name, wanted) in &vocabulary.wanted.operators {
        let Some(existing) = Existing::find(current, name) else { continue };
        let update = Update::new(wanted, Some(&existing), vocabulary);
        let has_arguments =
            |part: &Part<'_>| Category::ALL.iter().any(|one| !part.arguments(*one).is_empty());
        let is_obstacle = |part: &Part<'_>| !suits(part, &existing, &update);
        // Arguments are ordered across files, so the files that have some move together.
        let moves_arguments = !arguments_lead(&existing, &update)
            || existing.shared.iter().any(|part| has_arguments(part) && is_obstacle(part));
        for part in existing.shared.iter().rev() {
            if (moves_arguments && has_arguments(part)) || is_obstacle(part) {
                let shared = directory.open(part.path).as_table().clone();
                absorb(directory.open(existing.own.path), shared, stem(part.path), name);
                notes.push(format!(
                    "`{name}` no longer fits {}, and now has its own copy",
                    part.path
                ));
            }
        }
    }
    notes
}

/// Whether the shared arguments are the first that the XML has, and in its order.
fn arguments_lead(existing: &Existing<'_>, update: &Update<'_>) -> bool {
    Category::ALL.into_iter().all(|category| {
        let is_shared = |name: &&String| {
            existing.shared.iter().any(|part| part.arguments(category).contains_key(name.as_str()))
        };
        let mut wanted = update.wanted.arguments_of(category).map(|argument| &argument.name);
        let old = existing.spec.arguments_of(category).map(|argument| &argument.name);
        old.filter(is_shared).all(|name| wanted.next() == Some(name))
    })
}

/// Whether all the variables, limits and rows of `part` stay.
fn suits(part: &Part<'_>, existing: &Existing<'_>, update: &Update<'_>) -> bool {
    let (types, layout) = (&part.file.types, &update.layout);
    let variables_stay = (types.columns.is_empty() || !layout.columns.is_empty())
        && types.sizes.iter().all(|name| layout.sizes.contains(name.get_ref()))
        && types.free.iter().all(|name| layout.free.contains(name.get_ref()))
        && types
            .element_of
            .iter()
            .all(|(name, of)| layout.element_of.get(name.get_ref()) == Some(of.get_ref()));
    // What the operator's own file adds to these lists is written afresh, whole.
    let old = update.old_layout();
    let lists_stay = (types.sizes.is_empty() || old.sizes == layout.sizes)
        && (types.free.is_empty() || old.free == layout.free);
    let limits_stay = part.file.limits.iter().all(|block| {
        let limit = |of: &Code| Limit { of: of.get_ref().clone(), max: block.max.to_string() };
        block.of.iter().all(|of| update.wanted.limits.contains(&limit(of)))
    });
    let rows_stay = part.file.supports.is_empty() || {
        let wanted = Wanted::new(update);
        let mut rows =
            part.file.supports.iter().flat_map(|block| existing.rows_of(block)).flatten();
        update.since() == update.old_since() && rows.all(|row| wanted.counterpart(&row).is_some())
    };
    variables_stay && lists_stay && limits_stay && rows_stay
}

/// Merges `shared` into `own` as `include` does, and drops it from that list.
fn absorb(own: &mut Table, mut shared: Table, include: &str, operator: &str) {
    let example_of = shared.remove("example_of");
    let has_foreign_examples = example_of.is_some_and(|of| of.as_str() != Some(operator));
    for key in [
        "supports",
        "legacy",
        "removes",
        "remedies",
        "limits",
        "rules",
        "costs",
        "rewrites",
        "downgrades",
        "corrections",
    ] {
        for mut block in std::mem::take(edit::blocks(&mut shared, key)) {
            if has_foreign_examples {
                block.retain(|key, _| key != "passes" && key != "breaks");
            }
            edit::blocks(own, key).push(detached(block));
        }
        shared.remove(key);
    }
    for (key, item) in shared {
        match item.into_table() {
            Ok(entries) => absorb_entries(own, &key, entries),
            Err(value) => _ = own.entry(&key).or_insert(value),
        }
    }
    place_new_sections(own);
    if let Some(includes) = own.get_mut("include").and_then(Item::as_array_mut) {
        includes.retain(|name| name.as_str() != Some(include));
        edit::lay_out("include", includes);
        if includes.is_empty() {
            own.remove("include");
        }
    }
}

/// The shared entries come first, and the operator's own win.
fn absorb_entries(own: &mut Table, key: &str, shared: Table) {
    let shared = detached(shared);
    let table = edit::table(own, key, edit::section());
    edit::inline_entries(table);
    for (name, item) in &shared {
        if !table.contains_key(name) {
            table.insert(name, item.clone());
        }
    }
    edit::sort_as(&mut own[key], &Vec::from_iter(shared.iter().map(|(name, _)| name)));
}

/// `table` without its place in the file that it came from.
fn detached(mut table: Table) -> Table {
    table.set_position(None);
    edit::inline_entries(&mut table);
    table
}
