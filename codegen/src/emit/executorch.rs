//! Emits what the tables know of ExecuTorch's kernels.

use proc_macro2::TokenStream;
use quote::quote;

use super::idents::{number, option};
use crate::model::{ExecutorchFormat, Kernel};

pub fn format(format: &ExecutorchFormat) -> TokenStream {
    let ExecutorchFormat { quantize, dequantize, views, types, kernels } = format;
    let types = types.iter().map(|(name, code)| {
        let code = number(*code);
        quote!((#name, #code))
    });
    let kernels = kernels.iter().map(kernel);
    quote!(ExecutorchFormat {
        quantize: &[#(#quantize),*],
        dequantize: &[#(#dequantize),*],
        views: &[#(#views),*],
        types: &[#(#types),*],
        kernels: &[#(#kernels),*],
    })
}

fn kernel(Kernel { names, when, operator, arguments }: &Kernel) -> TokenStream {
    let when = when.iter().map(|condition| {
        let (at, item, is) = (number(condition.at), number(condition.item), number(condition.is));
        quote!(KernelCondition { at: #at, item: #item, is: #is })
    });
    let arguments = arguments.iter().map(|(name, source)| {
        let (at, fill) = (option(source.at.map(number)), option(source.fill.map(number)));
        let (take, word) = (source.take.iter().copied().map(number), option(source.word.as_ref()));
        quote!((#name, KernelArgument { at: #at, take: &[#(#take),*], fill: #fill, word: #word }))
    });
    quote!(Kernel {
        names: &[#(#names),*],
        when: &[#(#when),*],
        operator: #operator,
        arguments: &[#(#arguments),*],
    })
}
