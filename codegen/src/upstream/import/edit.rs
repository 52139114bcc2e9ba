//! Small edits to TOML that disturb no comment or layout around them.

use toml_edit::{Array, ArrayOfTables, Decor, Item, RawString, Table, TableLike, Value};

const LINE_WIDTH: usize = 100;

pub fn array<V: Into<Value>>(items: impl IntoIterator<Item = V>) -> Value {
    Value::Array(items.into_iter().collect())
}

/// `None` for an empty array, which the TOML leaves out.
pub fn nonempty_array<V: Into<Value>>(items: impl IntoIterator<Item = V>) -> Option<Value> {
    Some(Array::from_iter(items)).filter(|array| !array.is_empty()).map(Value::Array)
}

/// `None` for `false`, which the TOML leaves out.
pub fn flag(is_set: bool) -> Option<Value> {
    is_set.then(|| true.into())
}

/// An integer if `text` is one, and else a string.
pub fn number_or_text(text: &str) -> Value {
    text.parse::<i64>().map_or_else(|_| text.into(), Value::from)
}

/// Gives `key` this value, or removes it for `None`.
pub fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Option<Value>>) {
    match (table.get_mut(key).and_then(Item::as_value_mut), value.into()) {
        (Some(old), Some(mut new)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
            return;
        }
        (None, Some(new)) => _ = table.insert(key, Item::Value(new)),
        (_, None) => _ = table.remove(key),
    }
    // In an inline table, only the last value has a space after it.
    for value in table.iter_mut().filter_map(|(_, item)| item.as_value_mut()) {
        if prefix(value) == " " && text(value.decor().suffix()).trim().is_empty() {
            value.decor_mut().clear();
        }
    }
}

/// The table under `key`. If there is none, `new` is put there.
pub fn table<'a>(parent: &'a mut dyn TableLike, key: &str, new: Item) -> &'a mut dyn TableLike {
    if !parent.get(key).is_some_and(Item::is_table_like) {
        parent.insert(key, new);
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).expect("`new` is a table")
}

/// A table that has a header only while it has values.
pub fn section() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}

pub fn inline() -> Item {
    Item::Value(Value::InlineTable(Default::default()))
}

/// The `[[key]]` blocks, however they were written.
pub fn blocks<'a>(document: &'a mut Table, key: &str) -> &'a mut ArrayOfTables {
    if !document.get(key).is_some_and(Item::is_array_of_tables) {
        let written = document.remove(key).and_then(|item| item.into_array_of_tables().ok());
        document.insert(key, Item::ArrayOfTables(written.unwrap_or_default()));
    }
    document[key].as_array_of_tables_mut().expect("it was just made one")
}

/// Orders the entries as `names` does, with any others last.
pub fn sort_as(table: &mut Item, names: &[&str]) {
    let rank = |key: &str| names.iter().position(|name| *name == key).unwrap_or(names.len());
    match table {
        Item::Table(table) => table.sort_values_by(|a, _, b, _| rank(a).cmp(&rank(b))),
        Item::Value(Value::InlineTable(table)) => {
            table.sort_values_by(|a, _, b, _| rank(a).cmp(&rank(b)));
        }
        _ => {}
    }
}

/// Makes each entry an inline value, since one with a header of its own keeps its place in the file.
pub fn inline_entries(table: &mut dyn TableLike) {
    for (mut key, item) in table.iter_mut().filter(|(_, item)| item.is_table()) {
        key.fmt();
        item.make_value();
    }
}

/// Sets the array under `key` on one line if it fits and has no comment, and else an item a line.
pub fn lay_out(key: &str, array: &mut Array) {
    let mut flat = array.clone();
    flat.fmt();
    let line = format!("{key} = {}", flat.to_string().trim());
    let has_comment = text(Some(array.trailing())).contains('#')
        || array.iter().any(|item| item.to_string().contains('#'));
    if !has_comment && line.len() <= LINE_WIDTH && !line.contains('\n') {
        *array = flat;
        return;
    }
    one_a_line(array, "");
    for inner in array.iter_mut().filter_map(Value::as_array_mut) {
        if inner.to_string().lines().any(|line| line.len() >= LINE_WIDTH && !line.contains('#')) {
            one_a_line(inner, "  ");
        }
    }
}

fn one_a_line(array: &mut Array, indent: &str) {
    for item in array.iter_mut().filter(|item| !prefix(item).contains('\n')) {
        let suffix = text(item.decor().suffix()).to_owned();
        *item.decor_mut() = Decor::new(format!("\n{indent}  "), suffix);
    }
    array.set_trailing_comma(true);
    if !text(Some(array.trailing())).contains('\n') {
        array.set_trailing(format!("\n{indent}"));
    }
}

fn prefix(value: &Value) -> &str {
    text(value.decor().prefix())
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}
