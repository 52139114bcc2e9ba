//! Text in a report, which is compared by what it means.

use std::cmp::Ordering;
use std::fmt;

use crate::language::{Expression, Piece, Template};

/// Shown on one line. Where it holds expressions, their spelling takes no part in a comparison.
#[derive(Clone)]
pub struct Label {
    text: String,
    meaning: String,
}

impl Label {
    /// Text that `write` makes, passing each expression through the function that it is given.
    pub fn made_of(write: impl Fn(fn(&Expression) -> String) -> String) -> Self {
        Self { meaning: write(Expression::canonical_text), ..write(Expression::to_string).into() }
    }

    pub fn of(expression: &Expression) -> Self {
        Self::made_of(|spell| spell(expression))
    }

    pub fn of_message(message: &Template) -> Self {
        let pieces = message.pieces().iter().map(|piece| match piece {
            Piece::Text(text) => text.replace('{', "{{"),
            Piece::Value(expression, _) => format!("{{{}}}", expression.canonical_text()),
        });
        Self { meaning: Self::from(String::from_iter(pieces)).text, ..message.into() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// Plain text. To allow this, a label has no `Display`.
impl<T: fmt::Display> From<T> for Label {
    fn from(text: T) -> Self {
        let text = Vec::from_iter(text.to_string().split_whitespace()).join(" ");
        Self { meaning: text.clone(), text }
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        self.meaning.cmp(&other.meaning)
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.meaning == other.meaning
    }
}

impl Eq for Label {}
