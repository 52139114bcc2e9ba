//! Emits the public enums of `tosa-tables`. A variant's value is its place in the specification's
//! `variants` table, so it stays when its id in the tables moves.

use proc_macro2::TokenStream;
use quote::quote;

use super::idents::{self, variant};
use crate::model::{Argument, ArgumentType, Arity, Feature, Model, Operator, Presence};

#[derive(Clone, Copy, Default, PartialEq)]
struct Variant<'a> {
    name: &'a str,
    summary: &'a str,
    formerly: &'a [String],
    /// For an operator that the specification has, its index.
    operator: Option<usize>,
}

type Variants<'a> = Vec<Variant<'a>>;

impl<'a> Variant<'a> {
    fn new(name: &'a str, summary: &'a str) -> Self {
        Self { name, summary, ..Self::default() }
    }

    fn names(self) -> impl Iterator<Item = &'a str> {
        [self.name].into_iter().chain(self.formerly.iter().map(String::as_str))
    }
}

/// Its variants are in the order of the tables.
struct Enum<'a> {
    name: &'a str,
    summary: &'a str,
    variants: Variants<'a>,
    /// Whether the tables have an id for each variant.
    has_ids: bool,
}

impl<'a> Enum<'a> {
    /// The name that has each value: those on record, then the others.
    fn names_by_value(&self, model: &'a Model) -> Vec<&'a str> {
        let recorded = model.variants.get(self.name).into_iter().flatten().map(String::as_str);
        let mut names: Vec<&str> = recorded.collect();
        for variant in &self.variants {
            if !variant.names().any(|name| names.contains(&name)) {
                names.push(variant.name);
            }
        }
        names
    }
}

pub fn all(model: &Model) -> TokenStream {
    let enums = enums(model).map(|declared| one(model, &declared));
    quote! {
        use crate::names::{ids, parse_and_display};
        #(#enums)*
    }
}

/// Each enum and name that the `variants` table lacks, in the order of their values.
#[cfg(feature = "cli")]
pub fn unrecorded_variants(model: &Model) -> impl Iterator<Item = (&str, &str)> {
    // Versions compare by age, so their order is that of the specification.
    enums(model).filter(|declared| declared.name != "version").flat_map(move |declared| {
        let recorded = model.variants.get(declared.name).map_or(0, Vec::len);
        let names = declared.names_by_value(model).into_iter().skip(recorded);
        names.map(move |name| (declared.name, name))
    })
}

fn enums(model: &Model) -> impl Iterator<Item = Enum<'_>> {
    let features = |is_profile: bool| {
        let chosen = model
            .features
            .iter()
            .filter(move |feature: &&Feature| feature.is_profile == is_profile);
        chosen
            .map(|one| Variant { formerly: &one.formerly, ..Variant::new(&one.name, &one.summary) })
            .collect()
    };
    let operators = model.operators.iter().enumerate().map(|(index, operator)| Variant {
        operator: operator.withdrawn.is_none().then_some(index),
        formerly: &operator.formerly,
        name: &operator.name,
        summary: match operator.withdrawn {
            Some(_) => "It has left the specification.",
            None => &operator.summary,
        },
    });
    let fixed: [(&str, &str, Variants<'_>); 7] = [
        (
            "version",
            "A version of TOSA. Older versions compare as less.",
            model.versions.iter().map(|version| Variant::new(&version.name, "")).collect(),
        ),
        ("profile", "A profile: a base set of operators and types.", features(true)),
        ("extension", "An extension: operators or types that a profile may add.", features(false)),
        (
            "level",
            "A level: bounds on ranks, sizes and arguments.",
            model.levels.iter().map(|level| Variant::new(&level.name, &level.summary)).collect(),
        ),
        (
            "limit",
            "One of the bounds that a level sets.",
            model.limits.iter().map(|limit| Variant::new(limit, "")).collect(),
        ),
        (
            "element_type",
            "The type of a tensor's elements.",
            model
                .types
                .iter()
                .map(|ty| Variant { formerly: &ty.formerly, ..Variant::new(&ty.name, "") })
                .collect(),
        ),
        ("op", "An operator.", operators.collect()),
    ];
    let declared = model.enums.iter().map(|declared| Enum {
        name: &declared.name,
        summary: &declared.summary,
        variants: declared.values.iter().map(|value| Variant::new(&value.name, "")).collect(),
        has_ids: false,
    });
    let fixed =
        fixed.map(|(name, summary, variants)| Enum { name, summary, variants, has_ids: true });
    fixed.into_iter().chain(declared)
}

fn one(model: &Model, declared: &Enum<'_>) -> TokenStream {
    let Enum { name, summary, .. } = *declared;
    let by_value = declared.names_by_value(model);
    let value_of = |one: &Variant<'_>| {
        by_value.iter().take_while(|other| one.names().all(|name| name != **other)).count()
    };
    let mut variants = declared.variants.clone();
    variants.sort_by_cached_key(value_of);
    let values = variants.iter().map(|one| idents::number(value_of(one)));

    let (ty, noun) = (
        variant(name, 'E'),
        if name == "op" { "operator".to_owned() } else { name.replace('_', " ") },
    );
    let initial = name.chars().next().unwrap_or('V').to_ascii_uppercase();
    let idents = idents::variants(variants.iter().map(|one| one.name), initial);
    let names = variants.iter().map(|one| one.name);
    let docs = variants.iter().map(|one| {
        let details = one.operator.map(|index| signature(&model.operators[index]));
        let lines = [doc(one.name, one.summary)].into_iter().chain(details.into_iter().flatten());
        quote!(#(#[doc = #lines])*)
    });
    let former_names = variants.iter().zip(&idents).flat_map(|(one, ident)| {
        one.formerly.iter().map(move |name| quote!((#name, Self::#ident)))
    });
    let summary = if summary.is_empty() { doc(name, "") } else { format!(" {}", as_text(summary)) };
    let ids = declared.has_ids.then(|| {
        let place = |variant| variants.iter().take_while(|other| *other != variant).count();
        let by_id = declared.variants.iter().map(|variant| &idents[place(variant)]);
        quote! {
            impl #ty { pub(crate) const BY_ID: &'static [Self] = &[#(Self::#by_id),*]; }
            ids!(#ty);
        }
    });
    let as_attribute = (!declared.has_ids).then(|| {
        quote! {
            impl ::core::convert::From<#ty> for crate::operation::AttributeValue<'_> {
                fn from(value: #ty) -> Self { Self::Text(value.name()) }
            }
        }
    });
    quote! {
        #[doc = #summary]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum #ty { #(#docs #idents = #values),* }

        impl #ty {
            /// Every value.
            pub const ALL: &'static [Self] = &[#(Self::#idents),*];
            const FORMER_NAMES: &'static [(&'static str, Self)] = &[#(#former_names),*];

            /// The name that `Display` writes and `FromStr` reads.
            pub const fn name(self) -> &'static str {
                match self { #(Self::#idents => #names),* }
            }
        }

        parse_and_display!(#ty, #noun);
        #ids
        #as_attribute
    }
}

/// The lines that list an operator's arguments, and the order of its tuple.
fn signature(operator: &Operator) -> Vec<String> {
    let argument = |argument: &Argument| {
        let ty = match argument.ty {
            ArgumentType::Variable(index) => format!(": {}", operator.variables[index].name),
            ArgumentType::Shape => ": shape".to_owned(),
            ArgumentType::Fixed(_) | ArgumentType::Any => String::new(),
        };
        let note = match (argument.arity, &argument.presence) {
            (Arity::List, _) => " (a list)",
            (Arity::WithScale(_), _) => " (and perhaps its scales)",
            (Arity::One, Presence::Required) => "",
            (Arity::One, _) => " (optional)",
        };
        format!("`{}{ty}`{note}", argument.name)
    };
    let attributes = operator.attributes.iter().map(|attribute| match attribute.presence {
        Presence::Required => format!("`{}`", attribute.name),
        _ => format!("`{}` (optional)", attribute.name),
    });
    let columns = operator.columns().iter().map(|column| format!("`{}`", column.name));
    let lists: [(&str, Vec<String>); 4] = [
        ("Inputs", operator.inputs.iter().map(argument).collect()),
        ("Attributes", attributes.collect()),
        ("Outputs", operator.outputs.iter().map(argument).collect()),
        ("Tuple", columns.collect()),
    ];
    let lines = lists.into_iter().filter(|(_, items)| !items.is_empty());
    let lines = lines.map(|(title, items)| format!(" - {title}: {}", items.join(", ")));
    [String::new()].into_iter().chain(lines).collect()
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
