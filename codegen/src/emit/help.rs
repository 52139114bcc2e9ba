//! Emits what explains a refusal: the list of an operator's rules, and its remedies.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::idents;
use super::operator::since;
use crate::model::{Model, Operator, RuleInfo};

pub fn rule_list(model: &Model, rules: &[RuleInfo]) -> TokenStream {
    let rules = rules.iter().map(|rule| {
        let (id, kind, require) = (&rule.id, format_ident!("{}", format!("{:?}", rule.kind)), rule.require.as_str());
        let until = rule.until.iter().map(|version| idents::version(model, *version));
        let (since, help) = (since(model, rule.since), rule.help.iter());
        let summary = rule.summary.iter();
        let warning = rule.is_warning.then(|| quote!(.warning()));
        quote!(RuleInfo::new(#id, Kind::#kind, #require) #warning #(.summary(#summary))* #since #(.until(#until))* #(.help(#help))*)
    });
    quote!(&[#(#rules),*])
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
