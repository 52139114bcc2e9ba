//! The one place where tokens become text.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{HEADER, REFRESH};

/// Stands in for the `index`-th table that [`file`] writes one item a line.
pub fn table(index: usize) -> TokenStream {
    let marker = format_ident!("__table_{index}__");
    quote!(#marker)
}

/// Formats `tokens`. prettyplease would wrap a long row over several lines, and a reviewer reads
/// rows best one to a line, so each of `tables` is spliced in where its marker stands.
pub fn file(tokens: TokenStream, tables: &[Vec<String>]) -> String {
    let parsed: syn::File = syn::parse2(tokens).expect("the emitters write only valid Rust");
    let mut text = format!("{HEADER}// Refresh with `{REFRESH}`.\n");
    for line in prettyplease::unparse(&parsed).lines() {
        let starts_item = ["pub static", "static", "fn ", "impl ", "/// "]
            .iter()
            .any(|start| line.starts_with(start));
        if (starts_item && !text.lines().next_back().is_some_and(|last| last.starts_with("///")))
            || text.ends_with("`.\n")
        {
            text.push('\n');
        }
        text += line;
        text.push('\n');
    }
    for (index, items) in tables.iter().enumerate() {
        let lines: String = items.iter().map(|item| format!("    {item},\n")).collect();
        text = text.replacen(&format!("= {};\n", table(index)), &format!("= &[\n{lines}];\n"), 1);
    }
    text
}

/// An expression of names, numbers, calls and arrays, on one line.
pub fn one_line(tokens: &TokenStream) -> String {
    tokens.to_string().replace(' ', "").replace(',', ", ")
}
