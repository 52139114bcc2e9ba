//! Emits what SPIR-V calls things.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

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
    let operations = model.spirv.operations.iter().map(|(name, entry)| operation(name, entry));
    let implicit = model.spirv.implicit.iter().map(|entry| operation("", entry));
    let instruction_sets = model.spirv.instructions.iter().map(|(set, instructions)| {
        let instructions = instructions.iter().map(|(number, (entry, attributes))| {
            let (number, operation) = (Literal::u32_unsuffixed(*number), operation("", entry));
            quote!(SpirvInstruction {
                number: #number,
                operation: #operation,
                attributes: &[#(#attributes),*],
            })
        });
        quote!((#set, &[#(#instructions),*]))
    });
    let floats = model.spirv.floats.iter().map(|(&(bits, encoding), ty)| {
        let number = |number| Literal::u32_unsuffixed(number).into_token_stream();
        let (bits, encoding, ty) =
            (number(bits), option(encoding.map(number)), idents::ty(model, *ty));
        quote!(SpirvFloat { bits: #bits, encoding: #encoding, ty: #ty })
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
    let version =
        option(model.spirv.version.map(|id| idents::version(model, id).into_token_stream()));
    let lacks = idents::features(model, &model.spirv.lacks);
    quote!(SpirvFormat {
        version: #version,
        lacks: #lacks,
        #(#names,)*
        shape_element: #shape_element,
        operations: &[#(#operations),*],
        stand_ins: &[#(#stand_ins),*],
        enums: &[#(#enums),*],
        instruction_sets: &[#(#instruction_sets),*],
        implicit: &[#(#implicit),*],
        floats: &[#(#floats),*],
    })
}

fn operation(name: &str, SpirvOperation { operator, drops_axis }: &SpirvOperation) -> TokenStream {
    quote!(SpirvOperation { name: #name, operator: #operator, drops_axis: #drops_axis })
}
