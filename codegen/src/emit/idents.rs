//! The Rust names of the things in the model.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::model::{EnumId, FeatureId, Features, Model, TypeId, VersionId};

/// The lower-case names that generated rules use.
const TAKEN: [&str; 7] = ["facts", "reporter", "f", "list", "matched", "which", "answer"];

/// `name`, with a `_` after it if it is a keyword or `is_taken`. No name in the TOML ends in `_`.
fn escaped(name: &str, is_taken: bool) -> Ident {
    let is_keyword = name == "gen" || syn::parse_str::<Ident>(name).is_err();
    format_ident!("{name}{}", if is_keyword || is_taken { "_" } else { "" })
}

pub fn module(name: &str) -> Ident {
    escaped(name, false)
}

/// Whether the generator has this name, or any that starts as it does, for constants of its own.
fn is_reserved(constant: &str) -> bool {
    let prefixes = ["PRO_", "PROFILE_", "EXT_", "ENUM_", "TYPE_", "LEGACY_", "LIMIT_"];
    let is_version = matches!(constant.as_bytes(), [b'V', b'0'..=b'9', ..]);
    is_version
        || prefixes.iter().any(|prefix| constant.starts_with(prefix))
        || ["OPERATOR", "REWRITING", "ROWS", "TABLES"].contains(&constant)
}

/// A variable cannot have the name of a constant in scope, or of a constructor such as `Some`.
pub fn local(model: &Model, name: &str) -> Ident {
    let is_taken = match name.as_bytes() {
        [b'A'..=b'Z', b'a'..=b'z', ..] => true,
        [b'A'..=b'Z', ..] => {
            is_reserved(name) || model.types.iter().any(|ty| ty.name.eq_ignore_ascii_case(name))
        }
        _ => TAKEN.contains(&name),
    };
    escaped(name, is_taken)
}

/// `max_pool2d` as `MaxPool2d`, and `8k` as `L8k` given the `initial` L.
pub fn variant(name: &str, initial: char) -> Ident {
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..].to_lowercase();
    let name: String = name.split('_').map(capitalized).collect::<String>().replace('.', "_");
    let prefix = name.starts_with(|c: char| c.is_ascii_digit()).then_some(initial);
    // `Self::Err` would be ambiguous in an `impl FromStr`.
    escaped(&(String::from_iter(prefix) + &name), name == "Err")
}

/// The variants of one enum. Only an `initial` can make two alike, as with `8k` and `l8k`.
pub fn variants<'a>(names: impl Iterator<Item = &'a str>, initial: char) -> Vec<Ident> {
    let mut seen = BTreeSet::new();
    let distinct = |ident: Ident| {
        if seen.insert(ident.to_string()) { ident } else { format_ident!("{ident}_") }
    };
    names.map(|name| variant(name, initial)).map(distinct).collect()
}

pub fn version(model: &Model, id: VersionId) -> Ident {
    variant(&model[id].name, 'V')
}

pub fn ty(model: &Model, id: TypeId) -> Ident {
    let name = model[id].name.to_uppercase();
    format_ident!("{}{name}", if is_reserved(&name) { "TYPE_" } else { "" })
}

/// Features get a prefix, since some share their name with a type.
pub fn feature(model: &Model, id: FeatureId) -> Ident {
    let name = model[id].name.to_uppercase();
    match (model[id].is_profile, name.starts_with("PRO_")) {
        (true, true) => format_ident!("{name}"),
        (true, false) => format_ident!("PROFILE_{name}"),
        (false, _) => format_ident!("EXT_{name}"),
    }
}

pub fn limit(model: &Model, index: usize) -> Ident {
    format_ident!("LIMIT_{}", model.limits[index])
}

pub fn enum_info(model: &Model, id: EnumId) -> Ident {
    format_ident!("ENUM_{}", model[id].name.to_uppercase())
}

pub fn features(model: &Model, set: &Features) -> TokenStream {
    let mut members = set.iter().map(|id| feature(model, *id));
    members
        .next()
        .map_or_else(|| quote!(Features::NONE), |first| quote!(#first #(.union(#members))*))
}

/// A number without a type suffix.
pub fn number(value: impl TryInto<i128>) -> Literal {
    Literal::i128_unsuffixed(value.try_into().unwrap_or(i128::MAX))
}

pub fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
