//! Emits the public enums of `tosa-tables`. A variant's position is its id in the tables.

use proc_macro2::TokenStream;
use quote::quote;

use super::idents::{self, variant};
use crate::model::{Feature, Model};

/// The name and the summary of each variant.
type Variants<'a> = Vec<(&'a str, &'a str)>;

pub fn all(model: &Model) -> TokenStream {
    let features = |is_profile: bool| {
        let chosen = model
            .features
            .iter()
            .filter(move |feature: &&Feature| feature.is_profile == is_profile);
        chosen.map(|feature| (&*feature.name, &*feature.summary)).collect()
    };
    let fixed: [(&str, &str, Variants<'_>); 7] = [
        (
            "version",
            "A version of TOSA. Older versions compare as less.",
            model.versions.iter().map(|version| (&*version.name, "")).collect(),
        ),
        ("profile", "A profile: a base set of operators and types.", features(true)),
        ("extension", "An extension: operators or types that a profile may add.", features(false)),
        (
            "level",
            "A level: bounds on ranks, sizes and arguments.",
            model.levels.iter().map(|level| (&*level.name, &*level.summary)).collect(),
        ),
        (
            "limit",
            "One of the bounds that a level sets.",
            model.limits.iter().map(|limit| (&**limit, "")).collect(),
        ),
        (
            "element_type",
            "The type of a tensor's elements.",
            model.types.iter().map(|ty| (&*ty.name, "")).collect(),
        ),
        (
            "op",
            "An operator.",
            model.operators.iter().map(|operator| (&*operator.name, &*operator.summary)).collect(),
        ),
    ];
    let declared = model.enums.iter().map(|declared| {
        (
            &*declared.name,
            &*declared.summary,
            declared.values.iter().map(|value| (&*value.name, "")).collect(),
        )
    });
    let enums = fixed
        .into_iter()
        .chain(declared)
        .map(|(name, summary, variants)| one(name, summary, &variants));
    quote! {
        use crate::names::parse_and_display;
        #(#enums)*
    }
}

fn one(name: &str, summary: &str, variants: &Variants<'_>) -> TokenStream {
    let (ty, noun) = (
        variant(name, 'E'),
        if name == "op" { "operator".to_owned() } else { name.replace('_', " ") },
    );
    let initial = name.chars().next().unwrap_or('V').to_ascii_uppercase();
    let idents = idents::variants(variants.iter().map(|(name, _)| *name), initial);
    let names = variants.iter().map(|(name, _)| name);
    let docs = variants.iter().map(|(name, summary)| doc(name, summary));
    let summary = if summary.is_empty() { doc(name, "") } else { format!(" {}", as_text(summary)) };
    quote! {
        #[doc = #summary]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum #ty { #(#[doc = #docs] #idents),* }

        impl #ty {
            /// Every value.
            pub const ALL: &'static [Self] = &[#(Self::#idents),*];

            /// The name that `Display` writes and `FromStr` reads.
            pub const fn name(self) -> &'static str {
                match self { #(Self::#idents => #names),* }
            }
        }

        parse_and_display!(#ty, #noun);
    }
}

fn doc(name: &str, summary: &str) -> String {
    if summary.is_empty() {
        format!(" `{name}`")
    } else {
        format!(" `{name}`: {}", as_text(summary))
    }
}

/// One line with Markdown's marks escaped, so that it can start no doctest, link or tag.
fn as_text(summary: &str) -> String {
    let line = summary.split_whitespace().collect::<Vec<&str>>().join(" ");
    let plain = line.chars().filter(|c| c.is_alphanumeric() || c.is_ascii_graphic() || *c == ' ');
    plain.flat_map(|c| ["\\`*_[]<>~#".contains(c).then_some('\\'), Some(c)]).flatten().collect()
}
