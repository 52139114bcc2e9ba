//! Changes to the text of a model. Every byte that no change covers stays as it is.

use hashbrown::HashSet;

use crate::Checker;
use crate::graph::{Built, Graph};
use crate::limits;
use crate::read::mlir::Span;
use crate::read::{self, Source, Unreadable};
use crate::report::Report;
use crate::report::diagnostic::{Diagnostic, Site};

#[derive(Default)]
pub struct Edits {
    changes: Vec<(Span, Vec<u8>)>,
    added: usize,
}

impl Edits {
    /// An empty `span` inserts.
    pub fn replace(&mut self, span: Span, text: impl Into<Vec<u8>>) {
        let text = text.into();
        self.added += text.len();
        self.changes.push((span, text));
    }

    /// Whether the changes are past the limit for a text of this length. They will be refused, so
    /// there is no use in making more.
    pub fn outgrow(&self, source: &[u8]) -> bool {
        self.added > limits::rewritten_bytes(source.len())
    }

    /// Makes all the changes or none.
    fn apply(mut self, source: &[u8]) -> Built<Vec<u8>> {
        if self.outgrow(source) {
            let limit = format!("{} bytes", limits::rewritten_bytes(source.len()));
            let message = limits::exceeded("for a file of this size, the new text", limit);
            return Err(Box::new(Diagnostic::unreadable(None, message)));
        }
        self.changes.sort_by_key(|(span, _)| (span.start, span.end));
        self.changes.dedup();
        let (mut text, mut done) = (Vec::with_capacity(source.len() + self.added), 0);
        for (span, new) in &self.changes {
            let Some(unchanged) = source.get(done..span.start) else {
                let site = Site { start: span.start, end: span.start };
                let message = "this text would have to change in two ways at once";
                return Err(Box::new(Diagnostic::unreadable(Some(site), message)));
            };
            text.extend_from_slice(unchanged);
            text.extend_from_slice(new);
            done = span.end;
        }
        text.extend_from_slice(&source[done..]);
        Ok(text)
    }
}

impl Checker {
    /// Makes the changes and reads the outcome again. `fault` gives the message of anything that
    /// must not be left in it.
    pub(crate) fn rewritten(
        &self,
        source: &[u8],
        edits: Edits,
        fault: impl FnOnce(&Graph<'_>) -> Option<String>,
    ) -> Result<Vec<u8>, Report> {
        let refuse =
            |diagnostic| self.unreadable(Unreadable(diagnostic, read::mlir::locator(source)));
        let text = edits.apply(source).map_err(|diagnostic| refuse(*diagnostic))?;
        let problem = match read::read(self.tables, Source::whole(&text)) {
            Ok(document) => fault(&document.graph),
            Err(unreadable) => Some(unreadable.0.message),
        };
        let Some(problem) = problem else { return Ok(text) };
        let message =
            format!("the rewritten model fails its own check, so it is not written: {problem}");
        Err(refuse(Diagnostic::unreadable(None, message)))
    }
}

/// Hands out names that the text does not have.
pub struct FreshNames<'a> {
    sign: char,
    taken: HashSet<&'a [u8]>,
    count: usize,
}

impl<'a> FreshNames<'a> {
    /// `sign` is `%` for values and `!` for aliases of types.
    pub fn new(source: &'a [u8], sign: u8) -> Self {
        let name_at = |sign: usize| {
            let length = source[sign + 1..]
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"_$.-".contains(byte))
                .count();
            &source[sign..=sign + length]
        };
        let taken = memchr::memchr_iter(sign, source).map(name_at).collect();
        Self { sign: sign.into(), taken, count: 0 }
    }

    /// As in `%stem_0`.
    pub fn next(&mut self, stem: &str) -> String {
        loop {
            let name = format!("{}{stem}_{}", self.sign, self.count);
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

#[cfg(test)]
mod tests {
    use super::Edits;

    #[test]
    fn changes_that_overlap_are_refused() {
        let with = |second: std::ops::Range<usize>| {
            let mut edits = Edits::default();
            edits.replace(1..3, "x");
            edits.replace(second, "y");
            edits.apply(b"abcde").map_err(|diagnostic| diagnostic.site.map(|site| site.start))
        };
        assert_eq!(with(3..4), Ok(b"axye".to_vec()));
        assert_eq!(with(2..4), Err(Some(2)));
    }
}
