//! Emits the devices, and what they lack of an operator.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::idents::{self, features, number, option};
use super::{help, rewriting, rules};
use crate::model::{Action, DeviceId, Devices, Model, Operator, Simplification};

fn ident(model: &Model, id: DeviceId) -> Ident {
    format_ident!("DEVICE_{}", model[id].name.replace('-', "_").to_uppercase())
}

pub fn set(model: &Model, devices: &Devices) -> TokenStream {
    let mut members = devices.iter().map(|id| ident(model, *id));
    members.next().map_or(quote!(Devices::NONE), |first| quote!(#first #(.union(#members))*))
}

pub fn ids(model: &Model) -> impl Iterator<Item = TokenStream> {
    model.device_ids().map(|id| {
        let (name, index) = (ident(model, id), number(id.0));
        quote!(pub const #name: Devices = Devices::bit(#index);)
    })
}

pub fn infos(model: &Model) -> impl Iterator<Item = TokenStream> {
    model.devices.iter().map(|device| {
        let (name, summary, aliases) = (&device.name, &device.summary, &device.aliases);
        let (version, level) = (idents::version(model, device.version), number(device.level));
        let features = features(model, &device.features);
        let configurations = device.configurations.iter().map(|one| {
            let (name, product, macs) = (&one.name, number(one.product), number(one.macs));
            quote!(Configuration { name: #name, product: #product, macs: #macs })
        });
        let returns_inputs = device.returns_inputs;
        quote!(DeviceInfo {
            name: #name,
            summary: #summary,
            aliases: &[#(#aliases),*],
            configurations: &[#(#configurations),*],
            version: #version,
            features: #features,
            level: LevelId(#level),
            returns_inputs: #returns_inputs,
        })
    })
}

/// The operator's field, and the functions that it names.
pub fn restrictions(model: &Model, operator: &Operator) -> (TokenStream, TokenStream) {
    let mut functions = TokenStream::new();
    let entries = operator.restrictions.iter().enumerate().map(|(index, restriction)| {
        let devices = set(model, &restriction.devices);
        let gap = option(restriction.gap.as_ref().map(|gap| {
            let types = gap.types.iter().map(|ty| idents::ty(model, *ty));
            let help = option(gap.help.as_ref());
            let tuples = gap.tuples.iter().map(|types| {
                let types = types.iter().flatten().map(|ty| idents::ty(model, *ty));
                quote!(Tuple::of(&[#(#types),*]))
            });
            quote!(Gap { types: &[#(#types),*], tuples: &[#(#tuples),*], help: #help })
        }));
        let rule_list = help::rule_list(model, &restriction.rule_list);
        let rules = if restriction.plan.is_empty() {
            quote!(no_rules)
        } else {
            let name = format_ident!("device_rules_{}", index + 1);
            functions.extend(rules::function(model, &name, &restriction.plan));
            quote!(#name)
        };
        let simplification = option(restriction.simplification.as_ref().map(|one| {
            if one.formulas.values.is_empty() {
                return simplification(one, &format_ident!("no_formulas"));
            }
            let name = format_ident!("simplification_{}", index + 1);
            functions.extend(rewriting::formulas_function(model, &name, &one.formulas));
            simplification(one, &name)
        }));
        quote!(Restriction { devices: #devices, gap: #gap, rule_list: #rule_list, rules: &#rules, simplification: #simplification })
    });
    (quote!(&[#(#entries),*]), functions)
}

fn simplification(simplification: &Simplification, formulas: &Ident) -> TokenStream {
    let Simplification { id, summary, action, when, .. } = simplification;
    let action = match action {
        Action::Forward => quote!(Forward),
        Action::Fold => quote!(Fold),
        Action::Merge { earlier, inputs, sets } => {
            let inputs = inputs.iter().copied().map(number);
            let sets = sets.iter().map(|(name, value)| {
                let value = rewriting::formula(value);
                quote!((#name, #value))
            });
            quote!(Merge { earlier: #earlier, inputs: &[#(#inputs),*], sets: &[#(#sets),*] })
        }
    };
    let when = rewriting::optional(when);
    quote!(Simplification {
        id: #id, summary: #summary, action: Action::#action, when: #when, formulas: &#formulas,
    })
}
