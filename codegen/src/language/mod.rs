//! The rule language: the expressions in shapes, equations, limits, rules and messages.
//!
//! Text is parsed once, as its file is read, into an [`Expression`], which keeps its tree. Whatever
//! needs to know what an expression says asks that tree: the planner for the names that it uses,
//! `diff` for its canonical form. [`Compiler`] resolves the names in a [`Scope`], checks the sorts
//! against the list in `functions.rs`, and gives the typed [`Expr`](crate::model::Expr) that the
//! emitter, the runtime's loader and the oracle each run.

mod arguments;
mod compile;
mod expression;
mod functions;
mod parse;
mod scope;
mod sort;
mod template;
mod tree;

pub use arguments::arguments;
pub use compile::Compiler;
pub use expression::Expression;
pub use functions::*;
pub use scope::Scope;
pub use sort::{Form, Sort, Typed};
pub use template::{Piece, Template};
pub use tree::{BinaryOp, Node, Syntax};

use crate::source::Span;

/// A mistake in an expression.
#[derive(Clone)]
struct Mistake {
    message: String,
    /// Within the text of the expression.
    span: Option<Span>,
    /// A name that is unknown, and the names that are known.
    unknown: Option<(String, Vec<String>)>,
}

impl Mistake {
    fn at(span: Span, message: impl Into<String>) -> Self {
        Self::from(message).or_at(span)
    }

    fn or_at(self, span: Span) -> Self {
        Self { span: self.span.or(Some(span)), ..self }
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

type Checked<T = Typed> = Result<T, Mistake>;
