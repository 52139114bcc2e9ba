//! Updates `[inputs]`, `[attributes]` and `[outputs]`.

use toml_edit::{InlineTable, Item, Table, Value};

use super::edit::{self, array, flag, nonempty_array, number_or_text, set};
use super::update::{Update, is_datable};
use crate::model::{Corrected, Rank};
use crate::upstream::common::{Argument, Category, Constant, Dimension, Operator, Shape};

/// `shared` are the files that the operator includes.
pub fn update(document: &mut Table, shared: &[Table], update: &Update<'_>) {
    for category in Category::ALL {
        let key = category.table();
        let wanted = Vec::from_iter(update.wanted.arguments_of(category));
        let old = update.existing.iter().flat_map(|one| one.spec.arguments_of(category));
        let old = Vec::from_iter(old);
        let size_before = document.get(key).and_then(Item::as_table_like).map(|table| table.len());

        for gone in old.iter().filter(|old| wanted.iter().all(|new| new.name != old.name)) {
            edit::table(document, key, edit::section()).remove(&gone.name);
        }
        for new in &wanted {
            let old = old.iter().find(|old| old.name == new.name);
            update_one(document, shared, old.copied(), new, update);
        }

        let Some(table) = document.get_mut(key).and_then(Item::as_table_like_mut) else { continue };
        let names = Vec::from_iter(wanted.iter().map(|argument| argument.name.as_str()));
        if table.is_empty() && !old.is_empty() && size_before != Some(0) {
            document.remove(key);
        } else if size_before != Some(table.len()) || old.iter().map(|old| &old.name).ne(&names) {
            edit::inline_entries(table);
            edit::sort_as(&mut document[key], &names);
        }
    }
}

fn update_one(
    document: &mut Table,
    shared: &[Table],
    old: Option<&Argument>,
    new: &Argument,
    update: &Update<'_>,
) {
    let (key, fresh) = (new.category.table(), fresh(new, update));
    let Some(old) = old else {
        return set(edit::table(document, key, edit::section()), &new.name, Value::from(fresh));
    };
    for stale in stale_keys(old, new, update.wanted) {
        // What a shared file gives is changed by giving it again.
        let inherited = shared.iter().rev().find_map(|part| part.get(key)?.get(&new.name));
        let inherited = inherited.and_then(|item| item.clone().into_value().ok());
        let start =
            inherited.map_or_else(edit::inline, |value| Item::Value(value.decorated(" ", "")));
        let entry = edit::table(edit::table(document, key, edit::section()), &new.name, start);
        set(entry, stale, fresh.get(stale).cloned());
    }
}

/// The keys that the XML overrules. All others stay as a person wrote them.
pub fn stale_keys(old: &Argument, new: &Argument, wanted: &Operator) -> Vec<&'static str> {
    let stands = |aspect| !old.corrected.contains(&aspect);
    let rank_differs = stands(Corrected::Rank) && old.rank != new.rank;
    let has_dimensions = [old, new].iter().any(|one| matches!(one.shape, Shape::Dimensions(_)));
    let shape_differs = old.shape.contradicts(&new.shape)
        || (rank_differs && has_dimensions)
        || (has_dimensions && holds(Some(old), new, wanted) != old.holds);
    let constant_differs = old.constant.is_some() && old.constant != new.constant;
    let groups: [(bool, &[&str]); 6] = [
        (stands(Corrected::Type) && old.type_text() != new.type_text(), &["type", "list", "scale"]),
        (stands(Corrected::Type) && old.list != new.list, &["shape", "shapes", "holds", "rank"]),
        (rank_differs, &["rank"]),
        (stands(Corrected::Shape) && shape_differs, &["shape", "holds", "rank"]),
        (
            stands(Corrected::Constant) && constant_differs,
            &["constant", "constant_unless", "value"],
        ),
        (old.optional.is_some() && old.optional != new.optional, &["optional", "default", "since"]),
    ];
    groups
        .into_iter()
        .filter(|(is_stale, _)| *is_stale)
        .flat_map(|(_, keys)| keys)
        .copied()
        .collect()
}

/// The names of a vector's elements: the old ones if they still serve, or those that a limit needs.
pub fn holds<'a>(old: Option<&'a Argument>, new: &'a Argument, wanted: &Operator) -> &'a [String] {
    let fits = |names: &&[String]| match new.shape.dimensions() {
        [length] => length.text.as_str() == names.len().to_string(),
        _ => matches!(new.shape, Shape::Opaque),
    };
    let kept = old.map(|old| &old.holds[..]).filter(fits).unwrap_or_default();
    let mut needed = wanted.limits.iter().flat_map(|limit| limit.of.names()).map(str::to_owned);
    if needed.any(|name| new.holds.contains(&name) && !kept.contains(&name)) {
        &new.holds
    } else {
        kept
    }
}

/// The argument as a new entry would give it.
fn fresh(argument: &Argument, update: &Update<'_>) -> InlineTable {
    let old = update.existing.and_then(|existing| existing.spec.argument(&argument.name));
    let holds = holds(old, argument, update.wanted);
    let mut entry = InlineTable::new();
    set(&mut entry, "type", Value::from(&argument.ty));
    set(&mut entry, "list", flag(argument.list && argument.scale.is_none()));
    set(&mut entry, "scale", argument.scale.as_ref().map(Value::from));
    set(&mut entry, "rank", rank(argument));
    set(&mut entry, "holds", nonempty_array(holds));
    set(&mut entry, "shape", shape(argument, old, update).filter(|_| holds.is_empty()));
    match (&argument.constant, argument.category) {
        (Some(Constant::Yes), Category::Output) => {
            set(&mut entry, "value", constant_source(argument, update.wanted).map(Value::from));
        }
        (Some(Constant::Yes), _) => set(&mut entry, "constant", flag(true)),
        (Some(Constant::Unless(name)), _) => set(&mut entry, "constant_unless", Value::from(name)),
        (Some(Constant::No) | None, _) => {}
    }
    if argument.ty == "graph" {
        let list = update.wanted.arguments_of(Category::Input).find(|input| input.list);
        set(&mut entry, "takes", list.map(|list| Value::from(&list.name)));
    }
    set(&mut entry, "binds", bound_column(argument, update).map(Value::from));
    set(&mut entry, "optional", flag(argument.optional == Some(true)));
    let since = update.draft_of_addition(argument).filter(|_| is_datable(argument));
    set(&mut entry, "since", since.map(|version| Value::from(version.to_string())));
    entry
}

/// `None` where the TOML implies it.
fn rank(argument: &Argument) -> Option<Value> {
    if argument.ty == "shape" || matches!(argument.shape, Shape::Dimensions(_)) {
        return None;
    }
    let number = |rank: usize| Value::from(rank as i64);
    let is_implied = argument.category != Category::Attribute && argument.ty != "any";
    Some(array(match argument.rank? {
        Rank::Any => return None,
        Rank::UpToLevel { min: 0, below_max: 0 } if is_implied => return None,
        Rank::UpToLevel { min, below_max: 0 } => [number(min), "MAX_RANK".into()],
        Rank::UpToLevel { min, below_max } => {
            [number(min), format!("MAX_RANK - {below_max}").into()]
        }
        Rank::Between(min, max) => [number(min), number(max)],
        Rank::Exactly(rank) => [number(rank), number(rank)],
    }))
}

fn shape(argument: &Argument, old: Option<&Argument>, update: &Update<'_>) -> Option<Value> {
    let is_mentioned = |name: &str| {
        let mut conditions = update.existing.iter().flat_map(|existing| existing.conditions());
        conditions.any(|(_, names)| names.contains(name))
    };
    let dimension = |(axis, new): (usize, &Dimension)| {
        let kept =
            old.and_then(|old| old.shape.dimensions().get(axis)).filter(|old| old.agrees(new));
        // The checker warns of a symbol that nothing uses.
        let anonymous = new.synonym.as_ref().filter(|_| !is_mentioned(new.text.as_str()));
        number_or_text(kept.map(|old| &old.text).or(anonymous).unwrap_or(&new.text).as_str())
    };
    match &argument.shape {
        Shape::Dimensions(dimensions) => Some(array(dimensions.iter().enumerate().map(dimension))),
        Shape::Like(_) => Some(argument.shape.to_string().into()),
        Shape::Free | Shape::Opaque => None,
    }
}

/// The attribute that a constant output can only be.
fn constant_source<'a>(output: &Argument, operator: &'a Operator) -> Option<&'a String> {
    let attributes = operator.arguments_of(Category::Attribute);
    only(attributes.filter(|one| one.ty == output.ty && one.rank.is_some())).map(|one| &one.name)
}

/// An enum of types gives the one column that no argument has as its type.
fn bound_column<'a>(attribute: &Argument, update: &'a Update<'_>) -> Option<&'a String> {
    let is_unused = |column: &&String| {
        let mut arguments = update.wanted.arguments.iter();
        arguments.all(|one| one.ty != **column && one.scale.as_ref() != Some(column))
    };
    only(update.layout.columns.iter().filter(is_unused))
        .filter(|_| update.vocabulary.type_enums.contains(&attribute.ty))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
