//! The limits on the XML, and a scan that enforces those that the parser cannot survive.

use super::{Fault, Read};

pub const LARGEST_FILE: u64 = 4 << 20;
/// The parser recurses once for each level.
const DEEPEST_NESTING: usize = 32;
/// The parser compares each attribute of a tag with every other.
const LONGEST_TAG: usize = 4096;
pub const LONGEST_NAME: usize = 64;
/// Of one name under one parent. It keeps every search of a list short.
pub const MOST_CHILDREN: usize = 256;
/// Type sets multiply, so a short file could otherwise ask for any number of rows.
pub const MOST_ROWS: usize = 50_000;
/// Of one operator, as in the TOML.
pub const MOST_VARIABLES: usize = 8;
pub const MOST_LIMITS: usize = 256;
/// As in the TOML. To compare requirements, every set of profiles may be tried.
pub const MOST_PROFILES: usize = 8;
pub const MOST_OPERATORS: usize = 1024;
const LONGEST_MESSAGE: usize = 300;

/// Refuses deep nesting, huge tags, entities and namespaces. Other faults are left to the parser.
pub fn check_markup(text: &str) -> Read<()> {
    let (mut position, mut depth) = (0, 0usize);
    while let Some(offset) = text[position..].find('<') {
        position += offset;
        let rest = &text[position..];
        let fault = |cause: String| Err(Fault { position, cause });
        if let Some(length) = verbatim_length(rest) {
            position += length;
            continue;
        }
        let tag = &rest[..tag_length(rest)];
        if tag.len() > LONGEST_TAG {
            return fault(format!("this tag does not end within {LONGEST_TAG} bytes"));
        } else if tag.starts_with("<!") && tag.contains('[') {
            return fault("a DOCTYPE may not declare entities or anything else".into());
        } else if tag.split_whitespace().any(|word| word.starts_with("xmlns")) {
            return fault("the file may not declare a namespace".into());
        } else if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.ends_with("/>") {
            depth += 1;
        }
        if depth > DEEPEST_NESTING {
            return fault(format!("elements are nested more than {DEEPEST_NESTING} deep"));
        }
        position += tag.len();
    }
    Ok(())
}

/// The length of the comment, character data or instruction that `text` starts with.
fn verbatim_length(text: &str) -> Option<usize> {
    let kinds = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
    let (open, close) = kinds.into_iter().find(|(open, _)| text.starts_with(open))?;
    let inside = text[open.len()..].find(close);
    Some(inside.map_or(text.len(), |inside| open.len() + inside + close.len()))
}

/// Up to and with the first `>` outside quotes.
fn tag_length(text: &str) -> usize {
    let mut quote = None;
    for (index, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return index + 1,
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    text.len()
}

/// A message quotes the file, so it may be of any length.
pub fn abridged(message: &str) -> String {
    let message = message.replace('\n', " ");
    match message.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => format!("{}...", &message[..end]),
        None => message,
    }
}
