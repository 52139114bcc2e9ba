//! Checks the names and sorts in an expression of the rule language, and compiles it.

mod arguments;
mod functions;
mod lower;
mod message;
mod parse;
mod sort;

use std::collections::BTreeMap;

pub use arguments::arguments;
use lower::Lowering;
pub use sort::{Form, Sort, Typed};

use crate::diagnostic::Diagnostics;
use crate::model::{Expr, Local, Model};
use crate::source::Span;
use crate::syntax::Text;

/// These keep the parser's recursion, and rustc's, shallow.
const MOST_SYMBOLS: usize = 160;
const DEEPEST_NESTING: usize = 16;

/// The words of `text` that could be names: not numbers, fields, or functions being called.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let mut start = 0;
    let words = text.split_inclusive(is_break).filter(move |word| {
        let before = &text[..start];
        start += word.len();
        !word.ends_with('(') && (!before.ends_with('.') || before.ends_with(".."))
    });
    words
        .map(move |word| word.trim_end_matches(is_break))
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// An operator's arguments and symbols, each with its slot and its sort.
#[derive(Clone, Default)]
pub struct Scope(BTreeMap<String, (usize, Sort)>);

impl Scope {
    pub fn get(&self, name: &str) -> Option<Typed> {
        let (slot, sort) = *self.0.get(name)?;
        Some(sort.of(Expr::Local(Local { slot, name: name.to_owned() })))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// A name that is bound again keeps its slot.
    pub fn bind(&mut self, name: &str, sort: Sort) -> Local {
        let slot = self.0.get(name).map_or(self.0.len(), |(slot, _)| *slot);
        self.0.insert(name.to_owned(), (slot, sort));
        Local { slot, name: name.to_owned() }
    }

    /// Frees a name for another meaning. Its slot stays taken.
    pub fn hide(&mut self, name: &str) {
        if let Some(entry @ (slot, _)) = self.0.remove(name) {
            self.0.insert(format!("{name} ({slot})"), entry);
        }
    }

    fn names(&self) -> impl ExactSizeIterator<Item = &String> {
        self.0.keys()
    }
}

/// A mistake in an expression.
struct Mistake {
    message: String,
    /// Within the text of the expression.
    span: Option<Span>,
    /// A name that is unknown, and the names that are known.
    unknown: Option<(String, Vec<String>)>,
}

impl Mistake {
    fn at(span: Span, message: impl Into<String>) -> Self {
        Self::from(message).or_at(&span)
    }

    fn or_at(self, span: &Span) -> Self {
        Self { span: self.span.or_else(|| Some(span.clone())), ..self }
    }

    fn unknown(what: &str, name: &str, known: impl Iterator<Item: ToString>) -> Self {
        let unknown = Some((name.to_owned(), known.map(|name| name.to_string()).collect()));
        Self { unknown, ..format!("unknown {what} `{name}`").into() }
    }
}

impl<T: Into<String>> From<T> for Mistake {
    fn from(message: T) -> Self {
        Self { message: message.into(), span: None, unknown: None }
    }
}

type Compiled<T = Typed> = Result<T, Mistake>;

pub struct Compiler<'a> {
    pub model: &'a Model,
    pub scope: &'a Scope,
    pub diagnostics: &'a mut Diagnostics,
}

impl Compiler<'_> {
    /// Compiles `text`, which must be of sort `wanted` if that is given.
    pub fn expression(&mut self, text: &Text, wanted: Option<Sort>) -> Option<Typed> {
        let compiled = self.compile(text.get_ref()).and_then(|typed| match wanted {
            Some(sort) => Ok(Typed { expr: typed.into_sort(sort)?, sort }),
            None => Ok(typed),
        });
        self.report(compiled, text)
    }

    fn compile(&self, text: &str) -> Compiled {
        check_size(text)?;
        let parsed = parse::parse(text)?;
        Lowering { model: self.model, scope: self.scope, parameters: Vec::new() }.lower(&parsed)
    }

    fn report<T>(&mut self, compiled: Compiled<T>, text: &Text) -> Option<T> {
        compiled
            .map_err(|Mistake { message, span, unknown }| {
                let error = self.diagnostics.error(text.span(), message).within(span);
                if let Some((name, known)) = unknown {
                    error.suggest(&name, known.iter().map(String::as_str));
                }
            })
            .ok()
    }
}

fn check_size(text: &str) -> Compiled<()> {
    let (mut depth, mut deepest) = (0usize, 0);
    for c in text.chars() {
        depth = if "([{".contains(c) {
            depth + 1
        } else {
            depth.saturating_sub(")]}".contains(c).into())
        };
        deepest = deepest.max(depth);
    }
    let symbols = text.matches(|c: char| c.is_ascii_punctuation() && c != '_').count()
        + identifiers(text).count();
    if symbols > MOST_SYMBOLS || deepest > DEEPEST_NESTING {
        let message = format!(
            "an expression may have {MOST_SYMBOLS} names and signs, nested {DEEPEST_NESTING} deep; \
             give a part a name in `[equations]`"
        );
        return Err(message.into());
    }
    Ok(())
}
