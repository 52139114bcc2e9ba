//! Takes apart text that the reader has accepted, for a command that changes part of it.

use super::Span;
use super::cursor::{Cursor, Parsed};

/// Attributes that stand together: a dictionary, or one clause such as `axis(2)`.
pub struct Group {
    /// From the end of what comes before it, so that taking it out leaves no gap.
    pub span: Span,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub name: Span,
    pub value: Span,
    /// The name and the value.
    pub span: Span,
}

/// The attributes of an operation that has no region, whose name starts at `name_start`.
pub fn attribute_groups(text: &[u8], name_start: usize) -> Vec<Group> {
    let mut cursor = Cursor::at(text, name_start);
    cursor.word();
    cursor.eat(b'"');
    let mut groups = Vec::new();
    while let Ok(true) = next_group(&mut cursor, &mut groups) {}
    groups
}

/// Steps over a group or an operand. Returns whether there was one.
fn next_group(cursor: &mut Cursor<'_>, groups: &mut Vec<Group>) -> Parsed<bool> {
    let before = cursor.last_end;
    let entries = match cursor.peek() {
        b'%' | b'#' => return Ok(!cursor.name().is_empty()),
        b',' | b'(' | b')' => return Ok(!cursor.take(1).is_empty()),
        b'<' | b'{' => dictionary(cursor)?,
        b'a'..=b'z' | b'A'..=b'Z' => {
            let name = name(cursor)?;
            let opening = cursor.position;
            cursor.skip_brackets()?;
            let value = opening + 1..cursor.last_end - 1;
            vec![Entry { span: name.start..cursor.last_end, name, value }]
        }
        _ => return Ok(false),
    };
    groups.push(Group { span: before..cursor.last_end, entries });
    Ok(true)
}

fn dictionary(cursor: &mut Cursor<'_>) -> Parsed<Vec<Entry>> {
    let (is_wrapped, mut entries) = (cursor.eat(b'<'), Vec::new());
    cursor.expect(b'{')?;
    while !cursor.eat(b'}') {
        let (start, name) = (cursor.position, name(cursor)?);
        cursor.eat(b'=');
        let value_start = cursor.position;
        cursor.skip_value()?;
        let value = value_start..cursor.last_end.max(value_start);
        entries.push(Entry { name, value, span: start..cursor.last_end });
        if cursor.peek() != b'}' {
            cursor.expect(b',')?;
        }
    }
    if is_wrapped {
        cursor.expect(b'>')?;
    }
    Ok(entries)
}

/// Without its quotes, if it has any.
fn name(cursor: &mut Cursor<'_>) -> Parsed<Span> {
    let is_quoted = cursor.peek() == b'"';
    let start = cursor.position + usize::from(is_quoted);
    let name = if is_quoted { cursor.string()? } else { cursor.word() };
    Ok(start..start + name.len())
}

/// The name of the first result of the statement at `start`.
pub fn result_name(text: &[u8], start: usize) -> &[u8] {
    Cursor::at(text, start).name()
}

/// The extent of the `#dialect.name<...>` at `start`.
pub fn dialect_attribute(text: &[u8], start: usize) -> Option<Span> {
    let mut cursor = Cursor::at(text, start);
    cursor.name();
    cursor.skip_brackets().ok().map(|()| start..cursor.last_end)
}

/// Each comment in `text`, with its line ending.
pub fn comments(text: &[u8]) -> Vec<&[u8]> {
    let (mut cursor, mut comments) = (Cursor::at(text, 0), Vec::new());
    while !cursor.at_end() {
        if cursor.peek() != b'"' {
            cursor.take(1);
        } else if cursor.string().is_err() {
            break;
        }
        let lines = text[cursor.last_end..cursor.position].split_inclusive(|byte| *byte == b'\n');
        comments.extend(lines.map(<[u8]>::trim_ascii_start).filter(|line| !line.is_empty()));
    }
    comments
}
