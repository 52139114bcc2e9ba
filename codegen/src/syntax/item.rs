//! The building blocks of the syntax.

use std::fmt;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};

use super::Spanned;
use crate::language::{Expression, Template};

pub type Text = Spanned<String>;

/// A string that holds an expression of the rule language.
pub type Code = Spanned<Expression>;

/// A string in which `{expression}` shows a value.
pub type MessageText = Spanned<Template>;

/// A table whose keys are names, in the order of the file.
pub type Entries<T> = IndexMap<Text, T>;

/// A value that may take several forms. `#[serde(untagged)]` would lose the positions.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "cli", schemars(untagged, description = "A single value or an array."))]
pub enum Item {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Spanned<Item>>),
}

impl Item {
    /// The items of a list; anything else stands for a list of itself.
    pub fn one_or_many(item: &Spanned<Self>) -> &[Spanned<Self>] {
        match item.get_ref() {
            Self::List(items) => items,
            _ => std::slice::from_ref(item),
        }
    }

    /// A string or an integer, as text.
    pub fn text(item: &Spanned<Self>) -> Option<Text> {
        match item.get_ref() {
            Self::Text(text) => Some(Spanned::new(item.span(), text.clone())),
            Self::Int(value) => Some(Spanned::new(item.span(), value.to_string())),
            _ => None,
        }
    }

    /// A string or an integer, as an expression.
    pub fn code(item: &Spanned<Self>) -> Option<Code> {
        Some(Spanned::new(item.span(), Self::text(item)?.into_inner().into()))
    }
}

#[cfg(feature = "cli")]
macro_rules! schema_of_a_string {
    ($($parsed:ty),*) => {$(
        impl schemars::JsonSchema for $parsed {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                String::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    )*};
}
#[cfg(feature = "cli")]
schema_of_a_string!(Expression, Template);

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ItemVisitor)
    }
}

struct ItemVisitor;

impl<'de> Visitor<'de> for ItemVisitor {
    type Value = Item;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, a number, a boolean or an array")
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Item, E> {
        Ok(Item::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Item, E> {
        Ok(Item::Int(value))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Item, E> {
        Ok(Item::Float(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Item, E> {
        Ok(Item::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Item, A::Error> {
        std::iter::from_fn(|| sequence.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Item::List)
    }
}
