//! The one place where tokens become text.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::{HEADER, REFRESH};

/// Stands in for the `index`-th table that [`file`] writes one item a line.
pub fn table(index: usize) -> TokenStream {
    let marker = format_ident!("__table_{index}__");
    quote!(#marker)
}

/// Statements that [`file`] writes as these very lines. prettyplease would give each argument of a
/// long call a line of its own.
pub fn verbatim(lines: &[String]) -> TokenStream {
    // A doc comment is the one thing that prettyplease prints as it is.
    let lines = lines.iter().map(|line| format!("{VERBATIM}{line}"));
    let end = format_ident!("{VERBATIM}");
    quote!(#(#[doc = #lines])* let #end;)
}

const VERBATIM: &str = "__verbatim__";

/// Formats `tokens`. prettyplease would wrap a long row over several lines, and a reviewer reads
/// rows best one to a line, so each of `tables` is spliced in where its marker stands.
pub fn file(tokens: TokenStream, tables: &[Vec<String>]) -> String {
    let parsed: syn::File = syn::parse2(tokens).expect("the emitters write only valid Rust");
    let mut text = format!("{HEADER}// Refresh with `{REFRESH}`.\n");
    for line in prettyplease::unparse(&parsed).lines() {
        match line.strip_prefix("    ").and_then(|line| line.split_once(VERBATIM)) {
            Some(("let ", ";")) => continue,
            Some(("///", statement)) => {
                text += &format!("    {statement}\n");
                continue;
            }
            _ => {}
        }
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

/// The expressions and statements that the emitters write, on one line and spaced as rustfmt would.
/// They have no `|` but around a closure's parameter, and no operator of two characters.
pub fn one_line(tokens: &TokenStream) -> String {
    let mut text = String::new();
    let (mut follows_operand, mut is_in_bars) = (false, false);
    for token in tokens.clone() {
        let is_operand = !matches!(token, TokenTree::Punct(_));
        match token {
            TokenTree::Group(group) => {
                let inner = one_line(&group.stream());
                text += &match group.delimiter() {
                    Delimiter::Parenthesis => format!("({inner})"),
                    Delimiter::Bracket => format!("[{inner}]"),
                    Delimiter::Brace => format!(" {{ {inner} }}"),
                    Delimiter::None => inner,
                };
            }
            TokenTree::Ident(word) if word == "let" || word == "move" => {
                text += &format!("{word} ")
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                sign @ ('+' | '-' | '*' | '/' | '%' | '=') if follows_operand => {
                    text += &format!(" {sign} ");
                }
                '|' => {
                    text += if is_in_bars { "| " } else { "|" };
                    is_in_bars = !is_in_bars;
                }
                ',' => text += ", ",
                other => text.push(other),
            },
            word => text += &word.to_string(),
        }
        follows_operand = is_operand;
    }
    text
}
