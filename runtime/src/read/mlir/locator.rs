//! From a position in the text to a line, a column, an excerpt and the framework's layer.

use hashbrown::HashMap;
use memchr::{memchr, memchr_iter, memrchr};

use super::cursor::Cursor;
use crate::draft::Site;
use crate::location::{Excerpt, Locate, Location};
use crate::read::Source;

/// How much of a line is shown around the position. A line may hold megabytes of weights.
const SHOWN_BEFORE: usize = 48;
const SHOWN_AFTER: usize = 72;
/// These bound the search for a name, since locations may nest deeply or refer to each other.
const MOST_LOCATION_TOKENS: usize = 64;
const LONGEST_LOCATION: usize = 4096;

pub struct Locator<'a> {
    source: Source<'a>,
    aliases: HashMap<&'a [u8], usize>,
    /// The position last asked for, with its line and column. Counting goes on from there.
    last: (usize, usize, usize),
}

impl<'a> Locator<'a> {
    pub(super) fn new(source: Source<'a>, aliases: HashMap<&'a [u8], usize>) -> Self {
        Self { source, aliases, last: (usize::MAX, 0, 0) }
    }
}

impl Locate for Locator<'_> {
    fn locate(&mut self, site: Site) -> Location {
        let text = self.source.bytes;
        let first = if text.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
        let position = site.start.clamp(first, text.len());
        let (from, line, column) =
            if self.last.0 <= position { self.last } else { (first, self.source.first_line, 1) };
        let passed = &text[from..position];
        let characters =
            |bytes: &[u8]| bytes.iter().filter(|byte| !is_continuation(**byte)).count();
        let line = line + memchr_iter(b'\n', passed).count();
        let column = memrchr(b'\n', passed).map_or_else(
            || column + characters(passed),
            |newline| 1 + characters(&passed[newline + 1..]),
        );
        self.last = (position, line, column);

        let layer = (site.end > site.start).then(|| self.layer(site.end)).flatten();
        Location {
            line: Some((line, column)),
            excerpt: Some(excerpt(&text[first..], position - first)),
            layer,
            operator: None,
        }
    }
}

impl<'a> Locator<'a> {
    /// The name in the `loc(...)` that follows `position`.
    fn layer(&self, position: usize) -> Option<String> {
        let mut cursor = Cursor::at(self.source.bytes, position);
        let mut budget = MOST_LOCATION_TOKENS;
        cursor
            .eat_word(b"loc")
            .then(|| self.first_name(cursor, &mut budget))?
            .map(|name| String::from_utf8_lossy(name).into_owned())
    }

    /// The first string in the parentheses at `cursor` that is not the file of a `"file":1:2`.
    fn first_name(&self, mut cursor: Cursor<'a>, budget: &mut usize) -> Option<&'a [u8]> {
        let mut depth = 0;
        cursor.text = &cursor.text[..cursor.text.len().min(cursor.position + LONGEST_LOCATION)];
        while !cursor.at_end() {
            *budget = budget.checked_sub(1)?;
            match cursor.peek() {
                b'"' => {
                    let name = cursor.string().ok()?;
                    if cursor.peek() != b':' {
                        return Some(name);
                    }
                }
                b'#' => {
                    let definition = self
                        .aliases
                        .get(cursor.name())
                        .map(|at| Cursor::at(self.source.bytes, *at));
                    if let Some(name) = definition.and_then(|mut inner| {
                        inner.eat_word(b"loc").then(|| self.first_name(inner, budget))?
                    }) {
                        return Some(name);
                    }
                }
                b'<' => cursor.skip_brackets().ok()?,
                b'(' => depth += cursor.take(1).len(),
                b')' if depth <= 1 => return None,
                b')' => depth -= cursor.take(1).len(),
                _ => cursor.skip_plain(),
            }
        }
        None
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

fn excerpt(text: &[u8], position: usize) -> Excerpt {
    let before = &text[position.saturating_sub(SHOWN_BEFORE)..position];
    let (before, lead) = match memrchr(b'\n', before) {
        Some(newline) => (&before[newline + 1..], ""),
        None => (before, if before.len() < position { "..." } else { "" }),
    };
    let after = &text[position..text.len().min(position + SHOWN_AFTER)];
    let (after, tail) = match memchr(b'\n', after) {
        Some(newline) => (&after[..newline], ""),
        None => (after, if position + after.len() < text.len() { "..." } else { "" }),
    };
    let word = after
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.#%".contains(byte))
        .count();
    let start = format!("{lead}{}", String::from_utf8_lossy(before));
    let mark = start.len()..start.len() + word;
    Excerpt {
        text: format!("{start}{}{tail}", String::from_utf8_lossy(after.trim_ascii_end())),
        mark,
    }
}
