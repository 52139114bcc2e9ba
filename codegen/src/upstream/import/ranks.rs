//! Arguments describe the newest version. Where a draft allows more ranks, a rule holds the
//! released versions to those that they had.

use toml_edit::{Table, Value};

use super::edit::{self, set};
use super::update::Update;
use crate::model::Corrected;
use crate::upstream::common::{Argument, Category, Shape, Version, includes};

/// Adds the rule if one is needed, and returns its id and its last version.
pub fn keep_ranks(document: &mut Table, update: &Update<'_>) -> Option<(String, Version)> {
    let (draft, existing) = (update.draft()?, update.existing?);
    let (until, _) = update.vocabulary.wanted.versions.range(..draft).next_back()?;
    let is_widened = |old: &&Argument| {
        let new = update.wanted.argument(&old.name).and_then(|new| new.rank);
        !old.list
            && !old.corrected.contains(&Corrected::Rank)
            && old.rank.zip(new).is_some_and(|(old, new)| old != new && includes(new, old))
    };
    let widened = Vec::from_iter(existing.spec.arguments_of(Category::Input).filter(is_widened));
    let conditions = Vec::from_iter(widened.iter().filter_map(|old| old.rank_condition()));
    if conditions.is_empty() {
        return None;
    }
    let ranks = widened.iter().map(|old| format!("{0} has rank {{rank({0})}}", old.name));
    let id = update.unused_id(&format!("ranks-of-{}-{}", until.major, until.minor));
    let mut rule = Table::new();
    set(&mut rule, "id", Value::from(&id));
    set(&mut rule, "until", Value::from(until.to_string()));
    set(&mut rule, "require", Value::from(conditions.join(" && ")));
    set(&mut rule, "message", Value::from(Vec::from_iter(ranks).join(" and ")));
    edit::blocks(document, "rules").push(rule);
    Some((id, *until))
}

/// The arguments whose dimensions the XML no longer lists, so that nothing checks them.
pub fn lost_shapes(update: &Update<'_>) -> Vec<String> {
    let arguments = update.existing.iter().flat_map(|existing| &existing.spec.arguments);
    let is_lost = |old: &&Argument| {
        update.wanted.argument(&old.name).is_some_and(|new| {
            matches!((&old.shape, &new.shape), (Shape::Dimensions(_), Shape::Opaque))
                && old.corrected.is_empty()
                && old.rank != new.rank
        })
    };
    arguments.filter(is_lost).map(|old| format!("`{}` was {}", old.name, old.shape)).collect()
}
