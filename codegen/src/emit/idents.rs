//! The Rust names of the things in the model.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::model::{EnumId, FeatureId, Features, Model, TypeId, VersionId};

/// Names that generated rules use, beside the constants of `ids.rs`.
const TAKEN: [&str; 9] = ["facts", "judge", "f", "Some", "None", "Ok", "Err", "OPERATOR", "ROWS"];

/// `name`, with a `_` after it if it is a keyword or `is_taken`. No name in the TOML ends in `_`.
fn escaped(name: &str, is_taken: bool) -> Ident {
    let is_keyword = name == "gen" || syn::parse_str::<Ident>(name).is_err();
    format_ident!("{name}{}", if is_keyword || is_taken { "_" } else { "" })
}

pub fn module(name: &str) -> Ident {
    escaped(name, false)
}

/// A variable cannot have the name of a constant in scope.
pub fn local(model: &Model, name: &str) -> Ident {
    let is_constant = name.chars().all(|c| !c.is_lowercase()) && {
        let types = (0..model.types.len()).map(|id| ty(model, TypeId(id)));
        let features = (0..model.features.len()).map(|id| feature(model, FeatureId(id)));
        let versions = (0..model.versions.len()).map(|id| version(model, VersionId(id)));
        let enums = (0..model.enums.len()).map(|id| enum_info(model, EnumId(id)));
        name.starts_with("LEGACY")
            || types.chain(features).chain(versions).chain(enums).any(|constant| constant == name)
    };
    escaped(name, is_constant || TAKEN.contains(&name))
}

/// `max_pool2d` as `MaxPool2d`, and `8k` as `L8k` given the `initial` L.
pub fn variant(name: &str, initial: char) -> Ident {
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..].to_lowercase();
    let name: String = name.split('_').map(capitalized).collect::<String>().replace('.', "_");
    escaped(
        &if name.starts_with(|c: char| c.is_ascii_digit()) {
            format!("{initial}{name}")
        } else {
            name
        },
        false,
    )
}

pub fn version(model: &Model, id: VersionId) -> Ident {
    variant(&model[id].name, 'V')
}

pub fn ty(model: &Model, id: TypeId) -> Ident {
    format_ident!("{}", model[id].name.to_uppercase())
}

/// Extensions get a prefix, since some share their name with a type.
pub fn feature(model: &Model, id: FeatureId) -> Ident {
    format_ident!(
        "{}{}",
        if model[id].is_profile { "" } else { "EXT_" },
        model[id].name.to_uppercase()
    )
}

pub fn enum_info(model: &Model, id: EnumId) -> Ident {
    format_ident!("ENUM_{}", model[id].name.to_uppercase())
}

pub fn features(model: &Model, set: &Features) -> TokenStream {
    let mut members = set.iter().map(|id| feature(model, *id));
    members.next().map_or_else(|| quote!(Features::NONE), |first| quote!(#first #(.and(#members))*))
}

/// A number without a type suffix.
pub fn number(value: impl TryInto<i128>) -> Literal {
    Literal::i128_unsuffixed(value.try_into().unwrap_or(i128::MAX))
}

pub fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
