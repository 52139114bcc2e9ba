//! Verified access to the tables of a FlatBuffer, through planus.
//!
//! A field is named by its position in its table, so a reader lists only those that it uses.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

use planus::errors::ErrorKind;
use planus::table_reader;
use planus::{SliceWithStartOffset, TableRead, Vector};

use super::cannot_read;
use crate::graph::Built;
use crate::limits::Share;
use crate::report::diagnostic::Diagnostic;

/// The name of a field, and its position in its table.
#[derive(Clone, Copy)]
pub struct Field(pub &'static str, pub usize);

macro_rules! table {
    ($table:ident { $($field:ident = $position:literal),* }) => {
        pub mod $table {
            use $crate::read::table::Field;
            $(pub const $field: Field = Field(concat!(stringify!($table), ".", stringify!($field)), $position);)*
        }
    };
}
pub(super) use table;

pub type Access<T> = Built<T>;

/// The four bytes that name a FlatBuffer's schema. `None` if what precedes them is text, and so no
/// offset of a root.
pub fn identifier(bytes: &[u8]) -> Option<&[u8]> {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    bytes.get(4..8).filter(|_| !bytes[..4].iter().all(is_text))
}

/// A string of the file. Only one that is shown is decoded.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Text<'a>(pub &'a [u8]);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(self.0))
    }
}

/// Offsets may point at the same data over and over, so a small file could ask for endless work.
pub struct Budget {
    /// What messages call the file.
    format: &'static str,
    bytes: Cell<usize>,
    entries: Cell<usize>,
}

impl Budget {
    const TIMES_THE_FILE: usize = 64;
    /// What visiting one table, and one string beside its bytes, counts for.
    const TABLE: usize = 256;
    const TEXT: usize = 16;
    /// An operator or a tensor of its own takes more of the file than this.
    const ENTRY: usize = 32;
    const SPARE_ENTRIES: usize = 1 << 16;

    pub fn for_file(format: &'static str, file: &[u8]) -> Self {
        Self::for_part(format, file, Share::WHOLE)
    }

    pub fn for_part(format: &'static str, file: &[u8], share: Share) -> Self {
        Self {
            format,
            bytes: Cell::new(file.len().saturating_mul(Self::TIMES_THE_FILE)),
            entries: Cell::new(file.len() / Self::ENTRY + share.of(Self::SPARE_ENTRIES)),
        }
    }

    #[inline(always)]
    pub fn spend(&self, bytes: usize) -> Access<()> {
        let left = self.bytes.get().checked_sub(bytes).ok_or_else(|| self.exhausted());
        left.map(|left| self.bytes.set(left))
    }

    #[cold]
    fn exhausted(&self) -> Box<Diagnostic> {
        let times = Self::TIMES_THE_FILE;
        self.refuse(format_args!("it refers to its own contents more than {times} times over"))
    }

    /// For operators and tensors, which stay in memory.
    pub fn spend_on_entries(&self, count: usize) -> Access<()> {
        self.spend_on("operators and tensors", count)
    }

    pub fn spend_on(&self, what: &str, count: usize) -> Access<()> {
        let left = self.entries.get().checked_sub(count).ok_or_else(|| {
            self.refuse(format_args!(
                "it lists more {what} than it has room for, so some many times over"
            ))
        });
        left.map(|left| self.entries.set(left))
    }

    #[cold]
    pub fn refuse(&self, cause: impl fmt::Display) -> Box<Diagnostic> {
        cannot_read(self.format, cause)
    }

    #[cold]
    fn damaged(&self, Field(name, _): Field, cause: ErrorKind) -> Box<Diagnostic> {
        let (name, cause) = (name.to_lowercase(), cause.to_string().to_lowercase());
        self.refuse(format_args!("it is cut short or damaged, at {name}: {cause}"))
    }
}

#[derive(Clone, Copy)]
pub struct Table<'a, 'b> {
    table: table_reader::Table<'a>,
    budget: &'b Budget,
}

/// Where an offset is stored that leads to a table or to a vector.
#[derive(Clone, Copy)]
struct Offset<'a>(SliceWithStartOffset<'a>, usize);

impl<'a> TableRead<'a> for Offset<'a> {
    #[inline(always)]
    fn from_buffer(buffer: SliceWithStartOffset<'a>, offset: usize) -> Result<Self, ErrorKind> {
        Ok(Self(buffer, offset))
    }
}

impl<'a> Offset<'a> {
    /// A vector or a string is its length, in four bytes, and then its entries. Returns the length,
    /// and all of the file from the first entry on.
    #[inline(always)]
    fn vector(self) -> Result<(usize, &'a [u8]), ErrorKind> {
        let distance = u32::from_buffer(self.0, self.1)? as usize;
        let vector = self.0.buffer.get(self.1.saturating_add(distance)..);
        let (length, rest) =
            vector.and_then(<[u8]>::split_first_chunk).ok_or(ErrorKind::InvalidOffset)?;
        Ok((u32::from_le_bytes(*length) as usize, rest))
    }

    #[inline(always)]
    fn text(self, field: Field, budget: &Budget) -> Access<Text<'a>> {
        let (length, rest) = self.vector().map_err(|cause| budget.damaged(field, cause))?;
        match rest.get(length) {
            Some(0) => budget.spend(length + Budget::TEXT).map(|()| Text(&rest[..length])),
            Some(_) => Err(budget.damaged(field, ErrorKind::MissingNullTerminator)),
            None => Err(budget.damaged(field, ErrorKind::InvalidLength)),
        }
    }
}

impl<'a, 'b> Table<'a, 'b> {
    pub fn root(bytes: &'a [u8], budget: &'b Budget) -> Access<Self> {
        let start = SliceWithStartOffset { buffer: bytes, offset_from_start: 0 };
        Self::at(Offset(start, 0), Field("the root", 0), budget)
    }

    #[inline(always)]
    fn at(Offset(buffer, offset): Offset<'a>, field: Field, budget: &'b Budget) -> Access<Self> {
        budget.spend(Budget::TABLE)?;
        let table = table_reader::Table::from_buffer(buffer, offset);
        Ok(Self { table: table.map_err(|cause| budget.damaged(field, cause))?, budget })
    }

    #[inline(always)]
    pub fn get<T: TableRead<'a>>(self, field: Field) -> Access<Option<T>> {
        self.table
            .access(field.1, "", field.0)
            .map_err(|error| self.budget.damaged(field, error.error_kind))
    }

    /// Whether the writer has put the field there at all.
    pub fn has(self, field: Field) -> bool {
        matches!(self.get::<Offset<'a>>(field), Ok(Some(_)))
    }

    /// A scalar that is left out is zero.
    #[inline(always)]
    pub fn scalar<T: TableRead<'a> + Default>(self, field: Field) -> Access<T> {
        self.get(field).map(Option::unwrap_or_default)
    }

    #[inline(always)]
    pub fn text(self, field: Field) -> Access<Text<'a>> {
        match self.get::<Offset<'a>>(field)? {
            Some(offset) => offset.text(field, self.budget),
            None => Ok(Text(b"")),
        }
    }

    #[inline(always)]
    pub fn bytes(self, field: Field) -> Access<&'a [u8]> {
        self.payload(field, 1).and_then(|bytes| self.budget.spend(bytes.len()).map(|()| bytes))
    }

    #[inline(always)]
    pub fn integers(self, field: Field) -> Access<Option<Vector<'a, i32>>> {
        let integers: Option<Vector<'a, i32>> = self.get(field)?;
        self.budget.spend(16 * integers.map_or(0, Vector::len)).map(|()| integers)
    }

    /// The bytes of a vector whose entries have `width` bytes each. Nothing is spent on them.
    #[inline(always)]
    pub fn payload(self, field: Field, width: usize) -> Access<&'a [u8]> {
        let Some(offset) = self.get::<Offset<'a>>(field)? else { return Ok(&[]) };
        let bytes = offset.vector().and_then(|(length, rest)| {
            rest.get(..length.saturating_mul(width)).ok_or(ErrorKind::InvalidLength)
        });
        bytes.map_err(|cause| self.budget.damaged(field, cause))
    }

    #[inline(always)]
    pub fn table(self, field: Field) -> Access<Option<Self>> {
        self.get(field)?.map(|offset| Self::at(offset, field, self.budget)).transpose()
    }

    #[inline(always)]
    pub fn texts(self, field: Field) -> Access<Texts<'a, 'b>> {
        self.tables(field).map(Texts)
    }

    #[inline(always)]
    pub fn tables(self, field: Field) -> Access<Tables<'a, 'b>> {
        let (mut buffer, mut positions) =
            (SliceWithStartOffset { buffer: &[], offset_from_start: 0 }, 0..0);
        if let Some(offset) = self.get::<Offset<'a>>(field)? {
            let damaged = |cause| self.budget.damaged(field, cause);
            let (length, rest) = offset.vector().map_err(damaged)?;
            if length > rest.len() / 4 {
                return Err(damaged(ErrorKind::InvalidLength));
            }
            let first = offset.0.buffer.len() - rest.len();
            (buffer, positions) = (offset.0, first..first + 4 * length);
        }
        Ok(Tables { buffer, positions, field, budget: self.budget })
    }
}

/// The entries of a vector of tables.
pub struct Tables<'a, 'b> {
    buffer: SliceWithStartOffset<'a>,
    /// Where in the buffer their offsets are stored, at four bytes each.
    positions: Range<usize>,
    field: Field,
    budget: &'b Budget,
}

impl<'a> Tables<'a, '_> {
    #[inline(always)]
    fn next_offset(&mut self) -> Option<Offset<'a>> {
        let position = self.positions.next()?;
        self.positions.start = position + 4;
        Some(Offset(self.buffer, position))
    }
}

impl<'a, 'b> Iterator for Tables<'a, 'b> {
    type Item = Access<Table<'a, 'b>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(Table::at(self.next_offset()?, self.field, self.budget))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.positions.len() / 4, Some(self.positions.len() / 4))
    }
}

impl ExactSizeIterator for Tables<'_, '_> {}

/// The entries of a vector of strings.
pub struct Texts<'a, 'b>(Tables<'a, 'b>);

impl<'a> Iterator for Texts<'a, '_> {
    type Item = Access<Text<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.next_offset()?.text(self.0.field, self.0.budget))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Texts<'_, '_> {}
