//! The TOML as it is written, with the position of everything that a message may point at.

mod catalog;
mod device;
mod executorch;
mod item;
mod llvm;
mod older;
mod operator;
mod rewrite;
mod simplification;
mod size;
mod spanned;
mod spirv;

pub use catalog::*;
pub use device::*;
pub use executorch::*;
pub use item::{Code, Entries, Item, MessageText, Text};
pub use llvm::Llvm;
pub use older::*;
pub use operator::*;
pub use rewrite::*;
use serde::de::DeserializeOwned;
pub use simplification::{Action, Simplification};
pub use spanned::Spanned;
pub use spirv::{Spirv, SpirvDialect, SpirvInstruction};
use toml::de::{DeTable, DeValue, Deserializer};

use crate::diagnostic::{Diagnostics, nearest};
use crate::source::{File, Span};

/// Each attempt costs a pass over the file, so a file with more unknown keys is given up on.
const MOST_UNKNOWN_KEYS: usize = 32;

/// Reads one file. An unknown key is reported and then set right or dropped, so that the rest of
/// the file is still checked.
pub fn parse<T: DeserializeOwned>(file: &File, diagnostics: &mut Diagnostics) -> Option<T> {
    let whole = file.start..file.start;
    let table = DeTable::parse(&file.text).map_err(|error| {
        let span = error.span().map_or(whole.clone(), |span| shifted(span, file.start));
        diagnostics.error(span, error.message());
    });
    let mut table = shift_table(table.ok()?.into_inner(), file.start);
    if !size::check(&table, diagnostics) {
        return None;
    }
    for _ in 0..MOST_UNKNOWN_KEYS {
        let error = match T::deserialize(Deserializer::from(toml::Spanned::new(
            whole.clone(),
            table.clone(),
        ))) {
            Ok(parsed) => return Some(parsed),
            Err(error) => error,
        };
        let span = error.span().unwrap_or(whole.clone());
        let Some((key, expected)) = unknown_key(error.message()) else {
            diagnostics.error(span, error.message().replace("field `", "key `"));
            return None;
        };
        diagnostics
            .error(span.clone(), format!("unknown key `{key}`"))
            .suggest(key, expected.iter().copied());
        replace_key(&mut table, &span, nearest(key, &expected));
    }
    None
}

/// Takes apart serde's "unknown field `a`, expected one of `b`, `c`".
fn unknown_key(message: &str) -> Option<(&str, Vec<&str>)> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    Some((key, expected.split('`').skip(1).step_by(2).collect()))
}

fn replace_key(table: &mut DeTable<'_>, span: &Span, replacement: Option<&str>) {
    let Some(key) = table.keys().find(|key| key.span() == *span).cloned() else {
        return table
            .iter_mut()
            .for_each(|(_, value)| replace_key_within(value.get_mut(), span, replacement));
    };
    if let (Some(value), Some(name)) = (table.remove(&key), replacement) {
        table.entry(toml::Spanned::new(key.span(), name.to_owned().into())).or_insert(value);
    }
}

fn replace_key_within(value: &mut DeValue<'_>, span: &Span, replacement: Option<&str>) {
    match value {
        DeValue::Table(table) => replace_key(table, span, replacement),
        DeValue::Array(items) => {
            items.iter_mut().for_each(|item| replace_key_within(item.get_mut(), span, replacement))
        }
        _ => {}
    }
}

fn shifted(span: Span, by: usize) -> Span {
    span.start + by..span.end + by
}

fn shift_table(table: DeTable<'_>, by: usize) -> DeTable<'_> {
    let entries = table.into_iter();
    entries
        .map(|(key, value)| {
            (toml::Spanned::new(shifted(key.span(), by), key.into_inner()), shift(value, by))
        })
        .collect()
}

fn shift(value: toml::Spanned<DeValue<'_>>, by: usize) -> toml::Spanned<DeValue<'_>> {
    let span = shifted(value.span(), by);
    let value = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(shift_table(table, by)),
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|item| shift(item, by)).collect())
        }
        scalar => scalar,
    };
    toml::Spanned::new(span, value)
}
