//! Changes to a text. Every byte that no change covers stays as it is.

use std::io::Write;

use crate::limits;
use crate::read::mlir::Span;
use crate::report::diagnostic::{Diagnostic, Site};
use crate::write::{Error, Written};

pub struct Edits<'e> {
    text: &'e [u8],
    changes: Vec<(Span, Vec<u8>)>,
    added: usize,
}

impl<'e> Edits<'e> {
    pub fn new(text: &'e [u8]) -> Self {
        Self { text, changes: Vec::new(), added: 0 }
    }

    /// An empty `span` inserts.
    pub fn replace(&mut self, span: Span, text: impl Into<Vec<u8>>) {
        let text = text.into();
        self.added += text.len();
        self.changes.push((span, text));
    }

    /// Whether the changes are past the limit. They will be refused, so there is no use in making more.
    pub fn are_too_many(&self) -> bool {
        self.added > limits::rewritten_bytes(self.text.len())
    }

    /// Writes the changed text, or if the changes cannot all be made, nothing.
    pub fn write(mut self, out: &mut impl Write) -> Written {
        let refuse =
            |site, message| Err(Error::Refused(Box::new(Diagnostic::unreadable(site, message))));
        if self.are_too_many() {
            let limit = format!("{} bytes", limits::rewritten_bytes(self.text.len()));
            return refuse(None, limits::exceeded("for a file of this size, the new text", limit));
        }
        self.changes.sort_by_key(|(span, _)| (span.start, span.end));
        self.changes.dedup();
        if let Some([_, (span, _)]) =
            self.changes.windows(2).find(|pair| pair[0].0.end > pair[1].0.start)
        {
            let site = Site { start: span.start, end: span.start };
            return refuse(
                Some(site),
                "this text would have to change in two ways at once".to_owned(),
            );
        }
        let mut done = 0;
        for (span, new) in &self.changes {
            out.write_all(&self.text[done..span.start]).and_then(|()| out.write_all(new))?;
            done = span.end;
        }
        Ok(out.write_all(&self.text[done..])?)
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

#[cfg(test)]
mod tests {
    use super::Edits;

    #[test]
    fn changes_that_overlap_are_refused() {
        let with = |second: std::ops::Range<usize>| {
            let (mut edits, mut out) = (Edits::new(b"abcde"), Vec::new());
            edits.replace(1..3, "x");
            edits.replace(second, "y");
            (edits.write(&mut out).is_ok(), out)
        };
        assert_eq!(with(3..4), (true, b"axye".to_vec()));
        assert_eq!(with(2..4), (false, Vec::new()));
    }
}
