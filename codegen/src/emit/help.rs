//! Emits what explains a refusal: the list of an operator's rules, and its remedies.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::idents;
use super::operator::since;
use crate::model::{Model, Operator};

pub fn rule_list(model: &Model, operator: &Operator) -> TokenStream {
    let rules = operator.rules.iter().map(|rule| {
        let (id, kind) = (&rule.id, format_ident!("{}", format!("{:?}", rule.kind)));
        let require = Vec::from_iter(rule.require.split_whitespace()).join(" ");
        let since = rule.since.and_then(|version| since(model, version));
        let until = rule.until.iter().map(|version| idents::version(model, *version));
        let help = rule.help.iter();
        quote!(RuleInfo::new(#id, Kind::#kind, #require) #since #(.until(#until))* #(.help(#help))*)
    });
    let limits = operator.limits.iter().map(|limit| {
        let bounds = limit.of.iter().map(|value| format!("{value} <= {}", model[limit.max]));
        let (id, require, help) =
            (&limit.id, Vec::from_iter(bounds).join(" && "), limit.help.iter());
        quote!(RuleInfo::new(#id, Kind::Level, #require) #(.help(#help))*)
    });
    let all = rules.chain(limits);
    quote!(&[#(#all),*])
}

pub fn remedies(model: &Model, operator: &Operator) -> TokenStream {
    let remedies = operator.remedies.iter().map(|remedy| {
        let tuples = remedy.tuples.iter().map(|types| {
            let types = types.iter().flatten().map(|id| idents::ty(model, *id));
            quote!(Tuple::of(&[#(#types),*]))
        });
        let help = &remedy.help;
        quote!(Remedy { tuples: &[#(#tuples),*], help: #help })
    });
    quote!(&[#(#remedies),*])
}
