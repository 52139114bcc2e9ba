//! Changes to the text of a model. Every byte that no change covers stays as it is.

use std::io::{self, Write};

use hashbrown::HashSet;

use crate::read::mlir::Span;

#[derive(Default)]
pub struct Edits(Vec<(Span, Vec<u8>)>);

impl Edits {
    /// An empty `span` inserts. Of changes that overlap, only the first in the text is made.
    pub fn replace(&mut self, span: Span, text: impl Into<Vec<u8>>) {
        self.0.push((span, text.into()));
    }

    /// Writes piece by piece, so that the weights are never copied in memory.
    pub fn write(mut self, source: &[u8], out: &mut dyn Write) -> io::Result<()> {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let mut done = 0;
        for (span, text) in &self.0 {
            if span.start >= done {
                out.write_all(&source[done..span.start])?;
                out.write_all(text)?;
                done = span.end;
            }
        }
        out.write_all(&source[done..])
    }

    pub fn apply(self, source: &[u8]) -> Vec<u8> {
        let mut text = Vec::with_capacity(source.len());
        self.write(source, &mut text).expect("writing to a Vec cannot fail");
        text
    }
}

/// Hands out names of values that the text does not have.
pub struct FreshNames<'a> {
    taken: HashSet<&'a [u8]>,
    count: usize,
}

impl<'a> FreshNames<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        let name_at = |sign: usize| {
            let length = source[sign + 1..]
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"_$.-".contains(byte))
                .count();
            &source[sign..=sign + length]
        };
        Self { taken: memchr::memchr_iter(b'%', source).map(name_at).collect(), count: 0 }
    }

    /// As in `%stem_0`.
    pub fn next(&mut self, stem: &str) -> String {
        loop {
            let name = format!("%{stem}_{}", self.count);
            self.count += 1;
            if !self.taken.contains(name.as_bytes()) {
                return name;
            }
        }
    }
}

/// What starts a new line at the indentation of the line that holds `position`, with the file's
/// own line ending.
pub fn line_break(source: &[u8], position: usize) -> Vec<u8> {
    let before = &source[..position];
    let indent = before.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
    match &before[..position - indent] {
        [.., b'\r', b'\n'] => before[position - indent - 2..].to_vec(),
        [.., b'\n'] => before[position - indent - 1..].to_vec(),
        _ => b" ".to_vec(),
    }
}
