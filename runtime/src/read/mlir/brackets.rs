//! Finds the partner of a bracket, by the brackets, strings and comments between them alone.

use memchr::memchr;

use super::cursor::{Parsed, error_at, is_in_name, string_end};
use crate::limits;

/// The bytes that can start or end a bracket, a string or a comment.
static IS_SPECIAL: [bool; 256] = {
    let (mut table, mut marks): (_, &[u8]) = ([false; 256], b"<>()[]{}\"/");
    while let [mark, rest @ ..] = marks {
        (table[*mark as usize], marks) = (true, rest);
    }
    table
};

/// The position after the partner of the `<`, `(`, `[` or `{` at `start`.
pub fn end(text: &[u8], start: usize) -> Parsed<usize> {
    // The innermost open bracket is kept apart, so that a pair with no other inside allocates nothing.
    let (mut opening, mut outer, mut position) = (start, Vec::new(), start + 1);
    // The body of a dialect's attribute or type has no comments. This is where it starts.
    let mut dialect_body = follows_dialect_name(text, start).then_some(start);
    loop {
        let rest = text.get(position..).unwrap_or_default();
        let Some(plain) = rest.iter().position(|byte| IS_SPECIAL[usize::from(*byte)]) else {
            let message = format!("this `{}` is never closed", char::from(text[opening]));
            return Err(error_at(opening, message));
        };
        let (at, next) = (position + plain, rest.get(plain + 1));
        position = at + 1;
        match [text[opening], text[at]] {
            [_, b'"'] => position = string_end(text, at)?,
            [_, b'/'] if next == Some(&b'/') && dialect_body.is_none() => {
                position += memchr(b'\n', &text[position..]).unwrap_or(text.len());
            }
            [_, b'/'] => {}
            [_, b'>'] if text[at - 1] == b'-' => {}
            [_, b'<'] if next == Some(&b'=') => {}
            [b'<', b'>'] | [b'(', b')'] | [b'[', b']'] | [b'{', b'}'] => {
                let Some(around) = outer.pop() else { return Ok(position) };
                dialect_body = dialect_body.filter(|body| *body != opening);
                opening = around;
            }
            // A comparison, as in an affine set.
            [_, b'>'] => {}
            [opener, closer @ (b')' | b']' | b'}')] => {
                let (opener, closer) = (char::from(opener), char::from(closer));
                let message = format!("this `{closer}` does not match the `{opener}` before it");
                return Err(error_at(at, message));
            }
            _ if outer.len() + 1 == limits::NESTING => return too_deep(at),
            _ => {
                dialect_body =
                    dialect_body.or_else(|| follows_dialect_name(text, at).then_some(at));
                outer.push(std::mem::replace(&mut opening, at));
            }
        }
    }
}

#[cold]
pub fn too_deep<T>(position: usize) -> Parsed<T> {
    Err(error_at(position, limits::exceeded("the nesting of brackets", limits::NESTING)))
}

/// Whether the bracket at `position` is the `<` of `#dialect.name<` or `!dialect.name<`.
pub fn follows_dialect_name(text: &[u8], position: usize) -> bool {
    text[position] == b'<'
        && matches!(text[..position].iter().rfind(|byte| !is_in_name(**byte)), Some(b'#' | b'!'))
}
