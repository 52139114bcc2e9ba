//! From a position in the text to a line, a column, an excerpt and the framework's layer.

use hashbrown::HashMap;
use memchr::{memchr, memchr_iter, memrchr};

use super::aliases::Aliases;
use super::cursor::{Cursor, unescape};
use super::locations::Expansion;
use crate::limits;
use crate::read::Source;
use crate::report::diagnostic::Site;
use crate::report::location::{Excerpt, Locate, Location, Origin};

/// How much of a line is shown around the position. A line may hold megabytes of weights.
const SHOWN_BEFORE: usize = 48;
const SHOWN_AFTER: usize = 72;
/// A shorter location is read again sooner than remembered.
const LEAST_REMEMBERED: usize = 256;

pub const ADVICE: &str = "this model has no locations, which would name your layers and source lines; \
    keep them with `mlir-opt --mlir-print-debuginfo`, torch-mlir's `get_asm(enable_debug_info=True)` \
    or the TFLite converter's `TosaConverterDebugInfo.Enable`";

pub struct Locator<'a> {
    source: Source<'a>,
    aliases: Aliases<'a>,
    /// What the location at each position says, for aliases and for long ones.
    origins: HashMap<usize, Origin>,
    /// The position last asked for, with its line and column. Counting goes on from there.
    last: (usize, usize, usize),
    /// How much more text may be read to write locations out.
    allowance: usize,
}

impl<'a> Locator<'a> {
    pub(super) fn new(source: Source<'a>, aliases: Aliases<'a>) -> Self {
        let allowance = limits::location_bytes(source.bytes.len());
        Self { source, aliases, origins: HashMap::new(), last: (usize::MAX, 0, 0), allowance }
    }
}

impl Locate for Locator<'_> {
    fn locate(&mut self, site: Site) -> Location {
        let text = self.source.bytes;
        let first = self.first_position();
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
        Location { line: Some((line, column)), operator: None, origin: self.origin(site) }
    }

    fn origin(&mut self, site: Site) -> Origin {
        if site.end > site.start { self.location_at(site.end, 0) } else { Origin::default() }
    }

    fn write_location(&mut self, site: Site, out: &mut Vec<u8>) {
        let mut cursor = Cursor::at(self.source.bytes, site.end);
        let expansion = Expansion { aliases: &self.aliases, allowance: &mut self.allowance, out };
        if site.end > site.start && cursor.peek_word() == b"loc" && !expansion.append(&mut cursor) {
            self.origin(site).write_location(out);
        }
    }

    fn excerpt(&self, site: Site) -> Option<Excerpt> {
        let first = self.first_position();
        let text = &self.source.bytes[first..];
        Some(excerpt(text, site.start.saturating_sub(first).min(text.len())))
    }

    fn advice(&self) -> Option<&'static str> {
        let text = self.source.bytes;
        let says_nothing =
            |at: usize| text[at + 4..].starts_with(b"#") || text[at + 4..].starts_with(b"unknown");
        // Other words end in `loc`, such as `memref.alloc`.
        let is_word = |at: &usize| !text[..*at].last().is_some_and(u8::is_ascii_alphanumeric);
        memchr::memmem::find_iter(text, b"loc(").filter(is_word).all(says_nothing).then_some(ADVICE)
    }
}

/// What the text of a location says, where another format holds it.
pub fn origin_in(location: &[u8]) -> Origin {
    let mut cursor = Cursor::new(location);
    cursor.eat_word(b"loc");
    Locator::new(Source::whole(location), Aliases::default()).read_location(&mut cursor, 0)
}

impl<'a> Locator<'a> {
    fn first_position(&self) -> usize {
        if self.source.bytes.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }
    }

    /// What the `loc(...)` at `position` says, which `depth` aliases lead to.
    fn location_at(&mut self, position: usize, depth: usize) -> Origin {
        if let Some(known) = self.origins.get(&position) {
            return known.clone();
        }
        let mut cursor = Cursor::at(self.source.bytes, position);
        if depth > limits::NESTING || !cursor.eat_word(b"loc") {
            return Origin::default();
        }
        if depth > 0 {
            // An alias may lead back to itself.
            self.origins.insert(position, Origin::default());
        }
        let origin = self.read_location(&mut cursor, depth);
        if depth > 0 || cursor.position - position >= LEAST_REMEMBERED {
            self.origins.insert(position, origin.clone());
        }
        origin
    }

    /// Names, call sites and fused locations all put first what is nearest to the operation, so
    /// only the order of the strings matters, and not how they nest.
    fn read_location(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Origin {
        let (mut origin, mut open) = (Origin::default(), 0);
        while !cursor.at_end() {
            match cursor.peek() {
                b'"' => {
                    let Ok(text) = cursor.string() else { break };
                    origin = origin.or(if cursor.eat(b':') {
                        let line = cursor.small_number().unwrap_or(0);
                        Origin::frame(&unescaped(text), line as usize)
                    } else {
                        Origin::name(&unescaped(text))
                    });
                }
                b'#' => {
                    if let Some(definition) = self.aliases.find(cursor.name()) {
                        origin = origin.or(self.location_at(definition, depth + 1));
                    }
                }
                b'<' if cursor.skip_brackets().is_err() => break,
                b'<' => {}
                b'(' => open += cursor.take(1).len(),
                b')' if open <= 1 => break,
                b')' => open -= cursor.take(1).len(),
                _ => cursor.skip_plain(),
            }
        }
        origin
    }
}

fn unescaped(text: &[u8]) -> String {
    String::from_utf8_lossy(&unescape(text).unwrap_or(text.into())).into_owned()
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
