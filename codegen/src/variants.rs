//! Extends the specification's `variants` table, so that a value once given stays.

use std::path::PathBuf;

use toml_edit::{Array, DocumentMut, Value};

use crate::emit;
use crate::model::Model;
use crate::source::Sources;

/// The file that holds the table, and its text with the names that it lacks. `None` if it lacks
/// none, or the specification has no such table.
pub fn extended(model: &Model, sources: &Sources) -> Option<(PathBuf, String)> {
    let file = sources.file_at(model.variants_at?)?;
    let mut document: DocumentMut = file.text.parse().ok()?;
    let table = document.get_mut("variants")?.as_table_like_mut()?;
    let mut unrecorded = emit::unrecorded_variants(model).peekable();
    unrecorded.peek()?;
    for (declared, name) in unrecorded {
        let list =
            table.entry(declared).or_insert(toml_edit::value(Array::new())).as_array_mut()?;
        list.push_formatted(Value::from(name).decorated("\n  ", ""));
        list.set_trailing_comma(true);
        list.set_trailing("\n");
    }
    Some((PathBuf::from(&file.shown), document.to_string()))
}
