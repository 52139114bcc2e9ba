//! Emits the forms from before TOSA 1.0.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::idents::option;
use crate::model::{OlderForm, OlderSource, OlderValue};

pub fn form(form: &OlderForm) -> TokenStream {
    let OlderForm { name, operator, .. } = form;
    let operands = optional_names(&form.operands);
    let properties = form.properties.iter().map(|(release, names)| {
        let (release, names) = (Literal::u32_unsuffixed(*release), optional_names(names));
        quote!((#release, #names))
    });
    let shapes = form.shapes.iter().map(|(argument, sizes)| {
        let sizes = sizes.iter().map(text);
        quote!((#argument, &[#(#sizes),*]))
    });
    let sources = form.sources.iter().map(source);
    let pads_to = option(form.pads_to.as_ref().map(|names| quote!([#(#names),*])));
    quote!(OlderForm {
        name: #name,
        operator: #operator,
        operands: #operands,
        properties: &[#(#properties),*],
        shapes: &[#(#shapes),*],
        sources: &[#(#sources),*],
        pads_to: #pads_to,
    })
}

fn source(source: &OlderSource) -> TokenStream {
    let OlderSource { argument, is_unsigned, .. } = source;
    let conditions = source.conditions.iter().map(|(name, is)| quote!((#name, #is)));
    let (from, ty) = (text(&source.from), text(&source.ty));
    let value = option(source.value.as_ref().map(|value| match value {
        OlderValue::Bool(flag) => quote!(OlderValue::Bool(#flag)),
        OlderValue::Int(number) => quote!(OlderValue::Int(#number)),
        OlderValue::Text(text) => quote!(OlderValue::Text(#text)),
        OlderValue::List(items) => quote!(OlderValue::List(&[#(#items),*])),
    }));
    quote!(OlderSource {
        argument: #argument,
        conditions: &[#(#conditions),*],
        from: #from,
        value: #value,
        ty: #ty,
        is_unsigned: #is_unsigned,
    })
}

fn optional_names(names: &[(String, bool)]) -> TokenStream {
    let names = names.iter().map(|(name, is_optional)| quote!((#name, #is_optional)));
    quote!(&[#(#names),*])
}

fn text(text: &Option<String>) -> TokenStream {
    option(text.as_ref().map(|text| quote!(#text)))
}
