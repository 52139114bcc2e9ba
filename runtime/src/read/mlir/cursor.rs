//! The words and marks of MLIR text.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};

use super::{brackets, lossy};
use crate::read::is_same;
use crate::report::diagnostic::{Diagnostic, Site};

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Always stands at a token or at the end: each step also passes the space and comments after it.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub position: usize,
    /// Where the previous token ended.
    pub last_end: usize,
    /// The byte at `position`, or 0 at the end.
    next: u8,
}

const IN_WORD: u8 = 1;
const IN_NAME: u8 = 2;
const STARTS_WORD: u8 = 4;

/// Which bytes start or continue a bare word, and which continue a `%`, `^`, `#`, `!` or `@` name.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.') {
            classes[byte as usize] = IN_WORD | IN_NAME;
        }
        if byte.is_ascii_alphabetic() || byte == b'_' {
            classes[byte as usize] |= STARTS_WORD;
        }
        byte += 1;
    }
    classes[b'-' as usize] = IN_NAME;
    classes
};

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self::at(text, if text.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 })
    }

    pub fn at(text: &'a [u8], position: usize) -> Self {
        let mut cursor = Self { text, position, last_end: position, next: 0 };
        cursor.move_to(position);
        cursor
    }

    /// Ends the present token at `end`.
    #[inline(always)]
    pub fn move_to(&mut self, end: usize) {
        (self.last_end, self.position, self.next) = (end, end, self.byte(end));
        if self.next == b' ' {
            (self.position, self.next) = (end + 1, self.byte(end + 1));
        }
        if matches!(self.next, 0..=b' ' | b'/') {
            self.pass_trivia();
        }
    }

    #[inline(never)]
    fn pass_trivia(&mut self) {
        let mut position = self.position;
        loop {
            match self.byte(position) {
                b' ' | b'\n' | b'\r' | b'\t' => position += 1,
                b'/' if self.byte(position + 1) == b'/' => {
                    position = memchr2(b'\n', b'\r', &self.text[position..])
                        .map_or(self.text.len(), |end| position + end);
                }
                next => return (self.position, self.next) = (position, next),
            }
        }
    }

    /// The byte at `position`, or 0 past the end.
    #[inline]
    pub fn byte(&self, position: usize) -> u8 {
        self.text.get(position).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.next
    }

    #[inline]
    pub fn peek_second(&self) -> u8 {
        self.byte(self.position + 1)
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    pub fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    pub fn starts_line(&self) -> bool {
        memchr2(b'\n', b'\r', &self.text[self.last_end..self.position]).is_some()
    }

    #[inline(always)]
    pub fn take(&mut self, length: usize) -> &'a [u8] {
        self.take_to(self.position + length)
    }

    #[inline(always)]
    fn take_to(&mut self, end: usize) -> &'a [u8] {
        let token = &self.text[self.position..end];
        self.move_to(end);
        token
    }

    #[inline(always)]
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.peek() == mark;
        if is_there {
            self.move_to(self.position + 1);
        }
        is_there
    }

    #[inline(always)]
    pub fn eat_marks(&mut self, marks: &[u8]) -> bool {
        let is_there = self.rest().get(..marks.len()).is_some_and(|text| is_same(text, marks));
        if is_there {
            self.move_to(self.position + marks.len());
        }
        is_there
    }

    #[inline(always)]
    pub fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected_mark(mark)) }
    }

    #[cold]
    fn expected_mark(&self, mark: u8) -> Box<Diagnostic> {
        self.expected(&format!("`{}`", char::from(mark)))
    }

    /// Where the bare word that comes next ends; the present position if none does.
    #[inline(always)]
    fn word_end(&self) -> usize {
        match CLASSES[usize::from(self.peek())] & STARTS_WORD {
            0 => self.position,
            _ => run_end::<IN_WORD>(self.text, self.position + 1),
        }
    }

    /// The bare word that comes next; empty if none does.
    #[inline(always)]
    pub fn peek_word(&self) -> &'a [u8] {
        &self.text[self.position..self.word_end()]
    }

    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        let end = self.word_end();
        if end == self.position { &[] } else { self.take_to(end) }
    }

    #[inline]
    pub fn eat_word(&mut self, word: &[u8]) -> bool {
        self.rest().starts_with(word)
            && CLASSES[usize::from(self.byte(self.position + word.len()))] & IN_WORD == 0
            && self.eat_marks(word)
    }

    /// A name with its sign, such as `%0` or `#map`. The cursor must be at the sign.
    #[inline(always)]
    pub fn name(&mut self) -> &'a [u8] {
        let mut end = run_end::<IN_NAME>(self.text, self.position + 1);
        // The `-` of an arrow that follows without a space.
        if self.byte(end) == b'>' && self.text[end - 1] == b'-' {
            end -= 1;
        }
        self.take_to(end)
    }

    /// `!dialect.name`, also from its long form `!dialect<name`, of which a `>` is then left to come.
    /// Returns whether it is that form. The cursor must be at the `!` or the `#`.
    pub fn dialect_name(&mut self) -> (Cow<'a, [u8]>, bool) {
        let name = self.name();
        if name.contains(&b'.') || !self.eat(b'<') {
            return (name.into(), false);
        }
        ([name, b".", self.word()].concat().into(), true)
    }

    /// What `@name` or `@"name"` names.
    pub fn symbol(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek_second() != b'"' {
            return Ok(Cow::Borrowed(&self.name()[1..]));
        }
        self.take(1);
        self.text_string()
    }

    /// A bare word, or a string in its place. Empty if neither comes next.
    #[inline(always)]
    pub fn word_or_string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() == b'"' { self.text_string() } else { Ok(Cow::Borrowed(self.word())) }
    }

    /// What a string stands for.
    #[inline]
    pub fn text_string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let quote = self.position;
        unescape(self.string()?).ok_or_else(|| error_at(quote, "this string has an unknown escape"))
    }

    /// What is between the quotes, with its escapes as they are.
    pub fn string(&mut self) -> Parsed<&'a [u8]> {
        let (start, end) = (self.position, string_end(self.text, self.position)?);
        self.move_to(end);
        Ok(&self.text[start + 1..end - 1])
    }

    /// The text of a number, `true` or `false`; empty if none comes next.
    #[inline]
    pub fn literal_text(&mut self) -> &'a [u8] {
        let mut end =
            run_end::<IN_WORD>(self.text, self.position + usize::from(self.peek() == b'-'));
        if end == self.position {
            return &[];
        } else if matches!(self.byte(end), b'+' | b'-') && matches!(self.text[end - 1], b'e' | b'E')
        {
            end = run_end::<IN_WORD>(self.text, end + 1);
        }
        self.take_to(end)
    }

    /// Takes a decimal integer of up to 18 digits, as nearly every number is, if one comes next.
    #[inline(always)]
    pub fn plain_integer(&mut self) -> Option<i64> {
        let is_negative = self.peek() == b'-';
        let first = self.position + usize::from(is_negative);
        let (value, end) = digits(self.text, first)?;
        if CLASSES[usize::from(self.byte(end))] & IN_WORD != 0 {
            return None;
        }
        self.move_to(end);
        Some(if is_negative { -value } else { value })
    }

    /// A count or an index.
    pub fn small_number(&mut self) -> Parsed<u32> {
        let length = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number = whole_number(&self.rest()[..length], 10).and_then(|it| it.try_into().ok());
        let number = number.ok_or_else(|| self.expected("a small whole number"))?;
        self.take(length);
        Ok(number)
    }

    /// Whether a `{` comes next that is not the `{-#` of the file's metadata.
    #[inline]
    pub fn is_at_brace(&self) -> bool {
        self.peek() == b'{' && !self.rest().starts_with(b"{-#")
    }

    /// Steps over a bracket and all up to its partner. The cursor must be at `<`, `(`, `[` or `{`.
    pub fn skip_brackets(&mut self) -> Parsed<()> {
        brackets::end(self.text, self.position).map(|end| self.move_to(end))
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

    /// Steps over `{...}` if it comes next.
    pub fn skip_dictionary(&mut self) -> Parsed<()> {
        if self.is_at_brace() { self.skip_brackets() } else { Ok(()) }
    }

    /// Steps over `loc(...)` if it comes next.
    #[inline]
    pub fn skip_location(&mut self) -> Parsed<()> {
        if self.peek() != b'l' || !self.eat_word(b"loc") {
            Ok(())
        } else if self.peek() == b'(' {
            self.skip_brackets()
        } else {
            Err(self.expected("`(`"))
        }
    }

    pub fn skip_type(&mut self) -> Parsed<()> {
        while self.peek() == b'(' {
            self.skip_brackets()?;
            if !self.eat_marks(b"->") {
                return Ok(());
            }
        }
        if self.type_name().is_empty() {
            Err(self.expected("a type"))
        } else {
            self.skip_parameters()
        }
    }

    /// The `tensor` or `!dialect.name` with which a type starts; empty if neither comes next.
    #[inline]
    pub fn type_name(&mut self) -> &'a [u8] {
        if self.peek() == b'!' { self.name() } else { self.word() }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let found = match (self.peek_word(), self.peek()) {
            _ if self.at_end() => {
                return error_at(self.last_end, format!("expected {what}, but the file ends"));
            }
            ([], byte) if byte.is_ascii_graphic() => format!("`{}`", char::from(byte)),
            ([], byte) => format!("the byte 0x{byte:02X}"),
            (word, _) => format!("`{}`", lossy(word)),
        };
        error_at(self.position, format!("expected {what}, found {found}"))
    }
}

/// The first position from `start` on whose byte is not in `CLASS`.
#[inline(never)]
fn run_end<const CLASS: u8>(text: &[u8], start: usize) -> usize {
    let is_outside = |byte: &u8| CLASSES[usize::from(*byte)] & CLASS == 0;
    let rest = &text[start..];
    // A loop over a fixed length is unrolled, and needs no test for the end of the text.
    let near = rest.first_chunk::<24>().and_then(|chunk| chunk.iter().position(is_outside));
    start + near.or_else(|| rest.iter().position(is_outside)).unwrap_or(rest.len())
}

/// The value of the one to 18 decimal digits at `start`, and the position after them.
#[inline(always)]
pub fn digits(text: &[u8], start: usize) -> Option<(i64, usize)> {
    let (mut value, mut end) = (0i64, start);
    while let Some(digit @ 0..10) = text.get(end).map(|byte| byte.wrapping_sub(b'0')) {
        (value, end) = (value.wrapping_mul(10).wrapping_add(digit.into()), end + 1);
    }
    (1..=18).contains(&(end - start)).then_some((value, end))
}

/// The position after the string whose opening quote is at `quote`.
pub fn string_end(text: &[u8], quote: usize) -> Parsed<usize> {
    let mut position = quote + 1;
    while let Some(found) = text.get(position..).and_then(|rest| memchr3(b'"', b'\\', b'\n', rest))
    {
        match text[position + found] {
            b'"' => return Ok(position + found + 1),
            b'\\' => position += found + 2,
            _ => break,
        }
    }
    Err(error_at(quote, "this string does not end on its line"))
}

/// `None` if there is no digit, a byte that is no digit, or more than 64 bits.
#[inline(always)]
pub fn whole_number(digits: &[u8], radix: u32) -> Option<u64> {
    let step = |value: u64, digit: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(*digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, step).filter(|_| !digits.is_empty())
}

/// Whether `byte` can continue a `%`, `^`, `#`, `!` or `@` name.
pub fn is_in_name(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & IN_NAME != 0
}

/// What the inside of a string stands for; `None` if it has an escape that MLIR lacks.
pub fn unescape(mut written: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut text = Vec::new();
    while let Some(at) = memchr(b'\\', written) {
        let digit = |digit: &u8| char::from(*digit).to_digit(16).map(|digit| digit as u8);
        let (byte, rest) = match &written[at + 1..] {
            [byte @ (b'"' | b'\\'), rest @ ..] => (*byte, rest),
            [b'n', rest @ ..] => (b'\n', rest),
            [b't', rest @ ..] => (b'\t', rest),
            [high, low, rest @ ..] => (digit(high)? << 4 | digit(low)?, rest),
            _ => return None,
        };
        text.extend(written[..at].iter().chain([&byte]));
        written = rest;
    }
    Some(if text.is_empty() { written.into() } else { [&text, written].concat().into() })
}

#[cold]
pub fn error_at(position: usize, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::unreadable(Some(site_at(position)), message))
}

pub fn site_at(position: usize) -> Site {
    Site { start: position, end: position }
}
