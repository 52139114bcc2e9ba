//! The `#name = attribute` and `!name = type` definitions at the top level of a file.
//!
//! A definition is only stepped over where it stands, and read when something first names it. Most
//! are locations, which a model that passes never needs.

use hashbrown::HashMap;

use super::cursor::{Cursor, Parsed, error_at};
use super::lossy;
use crate::limits;

const LONGEST_CHAIN: usize = 32;

#[derive(Default)]
pub struct Aliases<'a> {
    /// Where the value of each starts.
    definitions: HashMap<&'a [u8], usize>,
    /// How many definitions are being read, each named by the one before.
    depth: usize,
}

impl<'a> Aliases<'a> {
    /// Steps over a definition. The cursor must be at its `#` or `!`.
    pub fn define(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (start, name) = (cursor.position, cursor.name());
        cursor.expect(b'=')?;
        if self.definitions.insert(name, cursor.position).is_some() {
            let error = error_at(start, format!("the alias `{}` is defined twice", lossy(name)));
            let help = "if the file holds several models, pass --split-input-file";
            return Err(Box::new(error.help(help)));
        }
        skip_definition(cursor)
    }

    /// Where the value of `name` starts, if that is an alias.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.definitions.get(name).copied()
    }

    /// A cursor at a definition. Call [`leave`](Self::leave) when it has been read.
    pub fn enter(&mut self, text: &'a [u8], definition: usize) -> Parsed<Cursor<'a>> {
        if self.depth == LONGEST_CHAIN {
            let message = limits::exceeded("this chain of aliases", LONGEST_CHAIN);
            return Err(error_at(definition, message));
        }
        self.depth += 1;
        Ok(Cursor::at(text, definition))
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}

/// The error for a name that looks like an alias and is none.
#[cold]
pub fn undefined<T>(position: usize, name: &[u8]) -> Parsed<T> {
    Err(error_at(position, format!("the alias `{}` is not defined before this", lossy(name))))
}

/// Any attribute or type is a run of terms, each with its brackets, joined by `::`, `:` or `->`.
fn skip_definition(cursor: &mut Cursor<'_>) -> Parsed<()> {
    loop {
        match cursor.peek() {
            b'"' => _ = cursor.string()?,
            b'@' => _ = cursor.symbol()?,
            b'#' | b'!' => _ = cursor.name(),
            b'(' | b'[' | b'{' => {}
            _ if cursor.literal_text().is_empty() => {
                return Err(cursor.expected("the value of the alias"));
            }
            _ => {}
        }
        while matches!(cursor.peek(), b'<' | b'(' | b'[') || cursor.is_at_brace() {
            cursor.skip_brackets()?;
        }
        if !(cursor.eat_marks(b"::") || cursor.eat(b':') || cursor.eat_marks(b"->")) {
            return Ok(());
        }
    }
}
