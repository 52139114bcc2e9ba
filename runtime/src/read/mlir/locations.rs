//! Copies a location so that it stands on its own, with each alias replaced by its value.
//!
//! The location is parsed and printed again, so what comes out is well formed whatever went in.

use std::io::Write;

use super::aliases::Aliases;
use super::cursor::Cursor;
use crate::limits;
use crate::write::mlir::write_string;

pub struct Expansion<'e, 'a> {
    pub aliases: &'e Aliases<'a>,
    /// How many more bytes may be read. Aliases can describe a location of any size in a few lines.
    pub allowance: &'e mut usize,
    pub out: &'e mut Vec<u8>,
}

impl<'a> Expansion<'_, 'a> {
    /// Appends the location at `cursor` as `loc(...)`, unless it is unknown. Returns false, and
    /// appends nothing, if it is malformed or too large.
    pub fn append(mut self, cursor: &mut Cursor<'a>) -> bool {
        let start = self.out.len();
        self.out.extend(b"loc(");
        let is_whole = self.enclosed(cursor, 0).is_some();
        self.out.push(b')');
        if !is_whole || self.out[start..] == *b"loc(unknown)" {
            self.out.truncate(start);
        }
        is_whole
    }

    /// A location with or without `loc( )` around it.
    fn enclosed(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<()> {
        let (start, is_enclosed) = (cursor.position, cursor.eat_word(b"loc") && cursor.eat(b'('));
        let read = self.location(cursor, depth).filter(|()| !is_enclosed || cursor.eat(b')'));
        let left = self.allowance.checked_sub(1 + cursor.position.saturating_sub(start));
        *self.allowance = left.unwrap_or(0);
        read.and(left.map(drop))
    }

    fn location(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<()> {
        if depth > limits::NESTING || *self.allowance == 0 {
            return None;
        }
        match cursor.peek() {
            b'#' => {
                let definition = self.aliases.find(cursor.name())?;
                self.enclosed(&mut Cursor::at(cursor.text, definition), depth + 1)
            }
            b'"' => {
                write_string(self.out, &cursor.text_string().ok()?).ok()?;
                if cursor.peek() == b'(' {
                    self.mark(cursor, b'(')?;
                    self.location(cursor, depth + 1)?;
                    return self.mark(cursor, b')');
                }
                if cursor.peek() == b':' { self.position(cursor) } else { Some(()) }
            }
            _ => {
                let word = cursor.word();
                self.out.extend(word);
                match word {
                    b"unknown" => Some(()),
                    b"callsite" => self.call_site(cursor, depth + 1),
                    b"fused" => self.fused(cursor, depth + 1),
                    _ => None,
                }
            }
        }
    }

    /// `:line`, `:line:column`, or that and `to line:column`, where the second line is optional.
    fn position(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        self.number(cursor)?;
        if cursor.peek() != b':' {
            return Some(());
        }
        self.number(cursor)?;
        if !cursor.eat_word(b"to") {
            return Some(());
        }
        self.out.extend(b" to ");
        if cursor.peek() != b':' {
            write!(self.out, "{}", cursor.small_number().ok()?).ok()?;
        }
        self.number(cursor)
    }

    /// `:number`
    fn number(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        self.mark(cursor, b':')?;
        write!(self.out, "{}", cursor.small_number().ok()?).ok()
    }

    /// `(callee at caller)`
    fn call_site(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<()> {
        self.mark(cursor, b'(')?;
        self.location(cursor, depth)?;
        cursor.eat_word(b"at").then(|| self.out.extend(b" at "))?;
        self.location(cursor, depth)?;
        self.mark(cursor, b')')
    }

    /// `<metadata>[a, b]`. The metadata may be any dialect's attribute, and is left out.
    fn fused(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<()> {
        cursor.skip_parameters().ok()?;
        self.mark(cursor, b'[')?;
        let mut has_more = cursor.peek() != b']';
        while has_more {
            self.location(cursor, depth)?;
            has_more = cursor.eat(b',');
            self.out.extend(if has_more { &b", "[..] } else { b"" });
        }
        self.mark(cursor, b']')
    }

    fn mark(&mut self, cursor: &mut Cursor<'a>, mark: u8) -> Option<()> {
        cursor.eat(mark).then(|| self.out.push(mark))
    }
}

/// Appends the free text that another format has for a location: as the location that it spells,
/// or else as a name.
pub fn write_location_in(text: &[u8], out: &mut Vec<u8>) {
    let (mut cursor, start) = (Cursor::new(text), out.len());
    let expansion = Expansion { aliases: &Aliases::default(), allowance: &mut { usize::MAX }, out };
    let is_location = expansion.append(&mut cursor) && cursor.at_end();
    if !is_location && !text.is_empty() {
        out.truncate(start);
        out.extend(b"loc(");
        _ = write_string(out, text);
        out.push(b')');
    }
}
