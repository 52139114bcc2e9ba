//! Emits what MLIR's SPIR-V dialect calls things.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::idents::{self, option};
use crate::model::{Model, SpirvDialect, SpirvOperation};

pub fn format(model: &Model) -> TokenStream {
    option(model.spirv.dialect.as_ref().map(|dialect| with_dialect(model, dialect)))
}

fn with_dialect(model: &Model, dialect: &SpirvDialect) -> TokenStream {
    let names = dialect.names.iter().map(|(key, name)| {
        let field = format_ident!("{key}");
        quote!(#field: #name)
    });
    let shape_element = idents::ty(model, dialect.shape_element);
    let operations = model.spirv.operations.iter().map(|(name, operation)| {
        let SpirvOperation { operator, drops_axis } = operation;
        quote!(SpirvOperation { name: #name, operator: #operator, drops_axis: #drops_axis })
    });
    let stand_ins = model.spirv.stand_ins.iter().map(|(written, meant)| {
        let (written, meant) = (idents::ty(model, *written), idents::ty(model, *meant));
        quote!((#written, #meant))
    });
    let enums = model.spirv.enums.iter().map(|(id, spellings)| {
        let name = &model[*id].name;
        let spellings = spellings.iter().map(|(spelling, value)| quote!((#spelling, #value)));
        quote!(SpirvEnum { name: #name, spellings: &[#(#spellings),*] })
    });
    quote!(SpirvFormat {
        #(#names,)*
        shape_element: #shape_element,
        operations: &[#(#operations),*],
        stand_ins: &[#(#stand_ins),*],
        enums: &[#(#enums),*],
    })
}
