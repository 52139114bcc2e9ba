//! A message: text in which `{expression}` shows a value.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::{Checked, Expression, Mistake};
use crate::source::Span;

/// Shows as it was written. Like an [`Expression`], it keeps a mistake for the compiler to report.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Template {
    text: String,
    pub(super) pieces: Checked<Vec<Piece>>,
}

#[derive(Clone)]
pub enum Piece {
    /// With `{{` and `}}` as single braces.
    Text(String),
    /// With its place in the template.
    Value(Expression, Span),
}

impl Template {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// None if a brace has no partner.
    pub fn pieces(&self) -> &[Piece] {
        self.pieces.as_deref().unwrap_or_default()
    }

    /// The names that its expressions use.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let values = self.pieces().iter().filter_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Value(expression, _) => Some(expression),
        });
        values.flat_map(Expression::names)
    }
}

impl From<String> for Template {
    fn from(text: String) -> Self {
        Self { pieces: split(&text), text }
    }
}

fn split(text: &str) -> Checked<Vec<Piece>> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(brace) = rest.find(['{', '}']) {
        let (before, after) = rest.split_at(brace);
        if after.starts_with("{{") || after.starts_with("}}") {
            pieces.push(Piece::Text(rest[..=brace].to_owned()));
            rest = &after[2..];
            continue;
        }
        let start = text.len() - after.len() + 1;
        let inside = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let (expression, after) = inside.ok_or_else(|| {
            let message =
                "a brace in this message has no partner; write `{{` or `}}` for a plain one";
            Mistake::at(start - 1..start, message)
        })?;
        pieces.push(Piece::Text(before.to_owned()));
        pieces.push(Piece::Value(Expression::new(expression), start..start + expression.len()));
        rest = after;
    }
    pieces.push(Piece::Text(rest.to_owned()));
    Ok(pieces)
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for Template {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
