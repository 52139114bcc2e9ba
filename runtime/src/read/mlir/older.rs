//! The syntax of the attributes that TOSA operations had before 1.0.

use tosa_tables::tables::{ArgumentType, AttributeKind};
use tosa_tables::validate::Element;

use super::cursor::{Cursor, Parsed};
use super::dialects;
use super::literals::typed_literal;
use super::parser::Parser;
use crate::graph::{Attribute, Graph};
use crate::read::older::{Key, Old, Parts};

/// Reads an attribute that today's operator lacks.
#[cold]
pub fn attribute<'a>(
    parser: &mut Parser<'a, '_>,
    name: &[u8],
    has_value: bool,
    parts: &mut Parts<'a>,
) -> Parsed<()> {
    // Where the value is written, which for an alias is its definition.
    let mut at = parser.cursor;
    if at.peek() == b'#'
        && let Some(definition) = parser.attributes.aliases.find({ at }.name())
    {
        // It may be named any number of times, so only as much is read as a group needs.
        at = Cursor::at(&at.text[..at.text.len().min(definition + 1024)], definition);
    }
    match parts.key(parser.builder, name).filter(|_| has_value) {
        None => {
            dialects::unknown_attribute(parser.builder, name);
            parser.cursor.skip_value()
        }
        Some(Key::Group(group)) => {
            parts.add_group(parser.builder, group, members(&mut at))?;
            if parser.cursor.peek() != b'#' {
                return parser.cursor.skip_brackets();
            }
            parser.cursor.name();
            parser.cursor.skip_parameters()
        }
        Some(Key::Attribute(name)) => {
            // An alias may be named any number of times, so its list has the usual limit.
            let mut ahead = parser.cursor;
            let value = match integers(&mut ahead) {
                Some(list) => {
                    parser.cursor = ahead;
                    Old::Integers(list)
                }
                None => Old::Attribute(parser.attribute()?),
            };
            parts.add(name, value);
            Ok(())
        }
    }
}

/// `[1 : i32, 2 : i32]` or `array<i32: 1, 2>`.
fn integers(cursor: &mut Cursor<'_>) -> Option<Vec<i64>> {
    let close = if cursor.eat(b'[') {
        b']'
    } else {
        (cursor.eat_word(b"array") && cursor.eat(b'<'))
            .then(|| (cursor.word(), cursor.eat(b':')))?;
        b'>'
    };
    let mut items = Vec::new();
    while !cursor.eat(close) {
        items.push(integer(cursor)?);
    }
    Some(items)
}

/// `#tosa.conv_quant<a = 1, b = 2>`, or up to LLVM 14, `{a = 1 : i32, b = 2 : i32}`.
pub fn members<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<(&'a [u8], i64)>> {
    /// No group had more than two.
    const MOST: usize = 8;
    if cursor.peek() == b'#' {
        cursor.dialect_name();
    }
    let close = if cursor.eat(b'{') { b'}' } else { cursor.eat(b'<').then_some(b'>')? };
    let mut members = Vec::new();
    while !cursor.eat(close) {
        let name = cursor.word();
        (cursor.eat(b'=') && members.len() < MOST).then_some(())?;
        members.push((name, integer(cursor)?));
    }
    Some(members)
}

/// One integer, with its type and its comma if it has them.
fn integer(cursor: &mut Cursor<'_>) -> Option<i64> {
    let value = typed_literal(cursor).ok()?.untyped().int();
    cursor.eat(b',');
    value
}

/// Whether an attribute of today, whose text starts with `first`, is written as only an earlier
/// release reads it: a list in square brackets, an enum as a string, or a number of another width.
pub fn is_old_spelling(
    graph: &Graph<'_>,
    kind: &AttributeKind,
    first: u8,
    value: Attribute<'_>,
) -> bool {
    match (kind, value) {
        (AttributeKind::Tensor(..), _) => first == b'[',
        (AttributeKind::Enum(_), _) => first == b'"',
        (AttributeKind::Number(ArgumentType::Fixed(id)), Attribute::Number(_, stated)) => {
            graph[stated].element != Element::Known(*id)
        }
        _ => false,
    }
}
