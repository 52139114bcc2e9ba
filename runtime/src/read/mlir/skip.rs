//! Steps over text whose meaning is not needed, by its brackets and strings alone.

use memchr::memchr;

use super::cursor::{Cursor, Parsed, error_at, is_in_name};
use crate::limits;

impl Cursor<'_> {
    /// Steps over a bracket and all up to its partner. The cursor must be at `<`, `(`, `[` or `{`.
    pub fn skip_brackets(&mut self) -> Parsed<()> {
        let mut open = Vec::with_capacity(4);
        open.push(self.position);
        let mut position = self.position + 1;
        // The body of a dialect's attribute or type has no comments. This is how deep it starts.
        let mut dialect_body = self.follows_dialect_name(self.position).then_some(1);
        while let Some(&opening) = open.last() {
            let Some(&byte) = self.text.get(position) else {
                return Err(error_at(
                    opening,
                    format!("this `{}` is never closed", char::from(self.text[opening])),
                ));
            };
            let (opener, next) = (self.text[opening], self.byte(position + 1));
            match byte {
                b'"' => position = self.string_end(position)? - 1,
                b'-' if next == b'>' => position += 1,
                b'/' if next == b'/' && dialect_body.is_none() => {
                    position += memchr(b'\n', &self.text[position..]).unwrap_or(1)
                }
                b'<' if next == b'=' => {}
                b'<' | b'(' | b'[' | b'{' if open.len() == limits::NESTING => {
                    return Err(error_at(
                        position,
                        limits::exceeded("the nesting of brackets", limits::NESTING),
                    ));
                }
                b'<' | b'(' | b'[' | b'{' => {
                    open.push(position);
                    dialect_body = dialect_body
                        .or_else(|| self.follows_dialect_name(position).then_some(open.len()));
                }
                b'>' if opener != b'<' => {}
                b'>' | b')' | b']' | b'}'
                    if matches!(
                        [opener, byte],
                        [b'<', b'>'] | [b'(', b')'] | [b'[', b']'] | [b'{', b'}']
                    ) =>
                {
                    open.pop();
                    dialect_body = dialect_body.filter(|depth| *depth <= open.len());
                }
                b')' | b']' | b'}' => {
                    return Err(error_at(
                        position,
                        format!(
                            "this `{}` does not match the `{}` before it",
                            char::from(byte),
                            char::from(opener)
                        ),
                    ));
                }
                _ => {}
            }
            position += 1;
        }
        self.move_to(position);
        Ok(())
    }

    /// Whether the bracket at `position` is the `<` of `#dialect.name<` or `!dialect.name<`.
    fn follows_dialect_name(&self, position: usize) -> bool {
        let is_other = |byte: &&u8| !is_in_name(**byte);
        self.byte(position) == b'<'
            && matches!(self.text[..position].iter().rfind(is_other), Some(b'#' | b'!'))
    }

    /// Steps over a word, a number, an arrow or else one byte. The cursor must not be at the end.
    pub fn skip_plain(&mut self) {
        if !self.eat_marks(b"->") && self.literal_text().is_empty() {
            self.take(1);
        }
    }

    /// Steps to the `,` or the closing bracket that ends the value of an attribute.
    pub fn skip_value(&mut self) -> Parsed<()> {
        loop {
            match self.peek() {
                b',' | b'}' | b')' | b']' | b'>' => return Ok(()),
                b'<' | b'(' | b'[' | b'{' => self.skip_brackets()?,
                b'"' => _ = self.string()?,
                _ if self.at_end() => return Err(self.expected("the end of this attribute")),
                _ => self.skip_plain(),
            }
        }
    }

    /// Steps over `<...>` if it comes next.
    pub fn skip_parameters(&mut self) -> Parsed<()> {
        if self.peek() == b'<' { self.skip_brackets() } else { Ok(()) }
    }

    /// Steps over `{...}` if it comes next, and is not the start of the file's metadata.
    pub fn skip_dictionary(&mut self) -> Parsed<()> {
        let is_there = self.peek() == b'{' && !self.rest().starts_with(b"{-#");
        if is_there { self.skip_brackets() } else { Ok(()) }
    }

    #[inline]
    pub fn skip_location(&mut self) -> Parsed<()> {
        if self.peek() == b'l' && self.eat_word(b"loc") {
            return if self.peek() == b'(' {
                self.skip_brackets()
            } else {
                Err(self.expected("`(`"))
            };
        }
        Ok(())
    }
}
