//! Writes a location out as MLIR's text.

use std::io::Write;

use super::builtin;
use super::file::{Encoding, File};
use super::stream::Stream;
use crate::limits;
use crate::read::mlir::write_location_in;
use crate::write::mlir::write_string;

pub struct Expansion<'e, 'a> {
    pub file: &'e File<'a>,
    /// How many more bytes may be written. Locations share parts, so a few may be of any size.
    pub allowance: &'e mut usize,
    pub out: &'e mut Vec<u8>,
}

impl<'a> Expansion<'_, 'a> {
    /// Appends the location `index` as `loc(...)`, unless it is unknown. Returns false, and appends
    /// nothing, if it is damaged or too large.
    pub fn append(mut self, index: u64) -> bool {
        let start = self.out.len();
        self.out.extend(b"loc(");
        let is_whole = self.location(index, 0).is_some();
        self.out.push(b')');
        if !is_whole || self.out[start..] == *b"loc(unknown)" {
            self.out.truncate(start);
        }
        is_whole
    }

    fn location(&mut self, index: u64, depth: usize) -> Option<()> {
        self.spend(b"unknown".len()).filter(|()| depth <= limits::NESTING)?;
        match self.file.attribute(index).ok()? {
            (Encoding::Builtin, stream) => self.builtin(stream, depth + 1),
            (Encoding::Text, mut stream) => {
                let mut whole = Vec::new();
                self.spend(stream.rest().len())?;
                write_location_in(stream.text().ok()?, &mut whole);
                let inside = whole.strip_prefix(b"loc(").and_then(|it| it.strip_suffix(b")"));
                self.out.write_all(inside.unwrap_or(b"unknown")).ok()
            }
            (Encoding::Dialect(_), _) => self.out.write_all(b"unknown").ok(),
        }
    }

    fn builtin(&mut self, mut stream: Stream<'a>, depth: usize) -> Option<()> {
        let (open, count, separator, close) = match stream.number().ok()? {
            code @ (builtin::FILE_LINE | builtin::FILE_RANGE) => {
                self.string(stream.number().ok()?)?;
                // A range says how many numbers it has. Its start is kept.
                let count = if code == builtin::FILE_LINE { 2 } else { stream.number().ok()? };
                let [line, column] =
                    [0, 1].map(|at| if at < count { stream.number().ok() } else { Some(0) });
                return write!(self.out, ":{}:{}", line? as u32, column? as u32).ok();
            }
            builtin::NAMED_LOCATION => {
                self.string(stream.number().ok()?)?;
                let start = self.out.len();
                self.list(stream, ("(", 1, "", ")"), depth)?;
                if self.out[start..] == *b"(unknown)" {
                    self.out.truncate(start);
                }
                return Some(());
            }
            builtin::CALL_SITE => ("callsite(", 2, " at ", ")"),
            builtin::FUSED | builtin::FUSED_WITH_METADATA => {
                ("fused[", stream.count().ok()?, ", ", "]")
            }
            _ => ("unknown", 0, "", ""),
        };
        self.list(stream, (open, count, separator, close), depth)
    }

    fn list(
        &mut self,
        mut stream: Stream<'a>,
        (open, count, separator, close): (&str, usize, &str, &str),
        depth: usize,
    ) -> Option<()> {
        self.out.extend(open.bytes());
        for position in 0..count {
            self.out.extend(separator.bytes().filter(|_| position > 0));
            self.location(stream.number().ok()?, depth)?;
        }
        self.out.write_all(close.as_bytes()).ok()
    }

    fn string(&mut self, index: u64) -> Option<()> {
        let text = self.file.string_attribute(index).ok()?;
        self.spend(text.len())?;
        write_string(self.out, text).ok()
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.allowance.checked_sub(bytes).map(|left| *self.allowance = left)
    }
}
