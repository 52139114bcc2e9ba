//! Emits one operator's file: its entry, its rows and its rules.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::idents::{self, features, number, option};
use super::{devices, format, help, rewriting, rules};
use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Constness, Effect, Model, Operator,
    Presence, Rank, Row, VersionId,
};

pub fn file(model: &Model, operator: &Operator) -> String {
    let (name, summary, since) =
        (&operator.name, &operator.summary, idents::version(model, operator.since));
    let inputs = operator.inputs.iter().map(|input| argument(model, input));
    let attributes = operator.attributes.iter().map(|declared| attribute(model, declared));
    let outputs = operator.outputs.iter().map(|output| argument(model, output));
    let variables = operator.variables.iter().map(|variable| &variable.name);
    let column_count = number(operator.columns().len());
    let derived = Vec::from_iter(operator.derived_columns().into_iter().map(number));
    let sizes = &operator.sizes;
    let effect = option(operator.effect.map(|effect| match effect {
        Effect::DeclaresVariable => quote!(Effect::DECLARES),
        Effect::ReadsVariable => quote!(Effect::READS),
        Effect::WritesVariable => quote!(Effect::WRITES),
    }));

    let legacy_names: Vec<_> =
        (1..=operator.legacy.len()).map(|index| format_ident!("LEGACY_ROWS_{index}")).collect();
    let legacy = operator.legacy.iter().zip(&legacy_names).map(|(legacy, rows)| {
        let (reason, instead) = (&legacy.reason, &legacy.instead);
        quote!(Legacy { reason: #reason, instead: #instead, rows: #rows })
    });
    let (own_rows, legacy_rows) =
        (format::table(0), (1..=operator.legacy.len()).map(format::table));
    let (rewriting, rewriting_items) = rewriting::table(model, &operator.rewriting);
    let rules = rules::function(model, &format_ident!("rules"), &operator.plan);
    let (restrictions, device_rules) = devices::restrictions(model, operator);
    let (formerly, is_withdrawn) = (&operator.formerly, operator.withdrawn.is_some());
    let (rule_list, remedies) =
        (help::rule_list(model, &operator.rule_list(model)), help::remedies(model, operator));

    let tokens = quote! {
        use ::tosa_tables::{Kind, rules::*, tables::*};
        use super::super::ids::*;

        pub static OPERATOR: Operator = Operator {
            name: #name,
            formerly: &[#(#formerly),*],
            is_withdrawn: #is_withdrawn,
            summary: #summary,
            since: #since,
            inputs: &[#(#inputs),*],
            attributes: &[#(#attributes),*],
            outputs: &[#(#outputs),*],
            variables: &[#(#variables),*],
            column_count: #column_count,
            derived_columns: &[#(#derived),*],
            size_columns: &[#(#sizes),*],
            rows: ROWS,
            index: index::<{ slot_count(ROWS) }>(ROWS, &[#(#derived),*]).view(),
            legacy: &[#(#legacy),*],
            remedies: #remedies,
            effect: #effect,
            rewriting: #rewriting,
            rule_list: #rule_list,
            restrictions: #restrictions,
            rules: &rules,
        };
        static ROWS: &[Row] = #own_rows;
        #(static #legacy_names: &[Row] = #legacy_rows;)*
        #rules
        #device_rules
        #rewriting_items
    };
    let tables =
        [&operator.rows].into_iter().chain(operator.legacy.iter().map(|legacy| &legacy.rows));
    let tables: Vec<Vec<String>> = tables
        .map(|rows| rows.iter().map(|one| format::one_line(&row(model, one))).collect())
        .collect();
    format::file(tokens, &tables)
}

fn row(model: &Model, row: &Row) -> TokenStream {
    let types = row.types.iter().flatten().map(|id| idents::ty(model, *id));
    let (since, any_of) =
        (idents::version(model, row.since), row.any_of.iter().map(|way| features(model, way)));
    let sizes = row.sizes.iter().copied().map(number);
    let sized = (!row.sizes.is_empty()).then(|| quote!(.sized(&[#(#sizes),*])));
    let lacking = Some(&row.lacked_by).filter(|devices| !devices.is_empty());
    let lacking = lacking.iter().map(|devices| devices::set(model, devices));
    quote!(row(&[#(#types),*], #since, &[#(#any_of),*]) #sized #(.lacked_by(#lacking))*)
}

fn argument(model: &Model, argument: &Argument) -> TokenStream {
    let (name, ty, rank) = (&argument.name, argument_type(model, argument.ty), rank(argument.rank));
    let arity = match argument.arity {
        Arity::One => None,
        Arity::List => Some(quote!(List)),
        Arity::WithScale(variable) => Some(tagged(quote!(WithScale), variable)),
    }
    .into_iter();
    let constness = match &argument.constness {
        Constness::Free => None,
        Constness::Required => Some(quote!(Required)),
        Constness::RequiredUnless(id) => {
            let feature = idents::feature(model, *id);
            Some(quote!(RequiredUnless(#feature)))
        }
        Constness::Attribute(index) => Some(tagged(quote!(Attribute), *index)),
        Constness::Folded(_) => Some(quote!(Folded)),
    }
    .into_iter();
    let optional = match argument.presence {
        Presence::Required => None,
        Presence::DefaultInt(value) => Some(quote!(Some(Num::Int(#value)))),
        _ => Some(quote!(None)),
    }
    .into_iter();
    let (since, help) = (since(model, argument.since), argument.help.iter());
    quote! {
        argument(#name, #ty, #rank)
            #(.arity(Arity::#arity))*
            #(.constness(Constness::#constness))*
            #(.optional(#optional))*
            #since
            #(.help(#help))*
    }
}

/// The call that dates what the first version lacks.
pub fn since(model: &Model, version: VersionId) -> Option<TokenStream> {
    let name = idents::version(model, version);
    (version > VersionId(0)).then(|| quote!(.since(#name)))
}

/// `Variant(index)`.
fn tagged(variant: TokenStream, index: usize) -> TokenStream {
    let index = number(index);
    quote!(#variant(#index))
}

fn argument_type(model: &Model, ty: ArgumentType) -> TokenStream {
    match ty {
        ArgumentType::Variable(index) => tagged(quote!(ArgumentType::Variable), index),
        ArgumentType::Fixed(id) => {
            let ty = idents::ty(model, id);
            quote!(ArgumentType::Fixed(#ty))
        }
        ArgumentType::Shape => quote!(ArgumentType::Shape),
        ArgumentType::Any => quote!(ArgumentType::Any),
    }
}

fn rank(rank: Rank) -> TokenStream {
    match rank {
        Rank::Exactly(rank) => tagged(quote!(Rank::Exactly), rank),
        Rank::Between(min, max) => {
            let (min, max) = (number(min), number(max));
            quote!(Rank::Between(#min, #max))
        }
        Rank::UpToLevel { min, below_max } => {
            let (min, below_max) = (number(min), number(below_max));
            quote!(Rank::up_to_level(#min, #below_max))
        }
        Rank::Any => quote!(Rank::Any),
    }
}

fn attribute(model: &Model, attribute: &Attribute) -> TokenStream {
    let (name, kind, alias) =
        (&attribute.name, attribute_kind(model, attribute.kind), attribute.alias.iter());
    let presence = match &attribute.presence {
        Presence::Required => None,
        Presence::Optional => Some(quote!(Optional)),
        Presence::DefaultBool(value) => Some(quote!(DefaultBool(#value))),
        Presence::DefaultInt(value) => Some(quote!(DefaultInt(#value))),
        Presence::DefaultName(name) => Some(quote!(DefaultName(#name))),
    }
    .into_iter();
    let since = since(model, attribute.since);
    quote!(attribute(#name, AttributeKind::#kind) #(.alias(#alias))* #(.presence(Presence::#presence))* #since)
}

fn attribute_kind(model: &Model, kind: AttributeKind) -> TokenStream {
    match kind {
        AttributeKind::Bool => quote!(Bool),
        AttributeKind::Text => quote!(Text),
        AttributeKind::Number(ty) => {
            let ty = argument_type(model, ty);
            quote!(Number(#ty))
        }
        AttributeKind::Tensor(ty, range) => {
            let (ty, range) = (argument_type(model, ty), rank(range));
            quote!(Tensor(#ty, #range))
        }
        AttributeKind::Enum(id) => {
            let info = idents::enum_info(model, id);
            quote!(Enum(&#info))
        }
        AttributeKind::Type(id, variable) => {
            let (info, variable) = (idents::enum_info(model, id), number(variable));
            quote!(Type(&#info, #variable))
        }
        AttributeKind::Graph { takes, gives, repeats } => {
            let (takes, gives) = (number(takes), option(gives.map(number)));
            quote!(Graph(GraphInfo { takes: #takes, gives: #gives, repeats: #repeats }))
        }
    }
}
