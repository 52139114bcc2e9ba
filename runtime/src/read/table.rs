//! Verified access to the tables of a FlatBuffer, through planus.
//!
//! A field is named by its position in its table, so a reader lists only those that it uses.

use std::cell::Cell;
use std::fmt;

use planus::errors::ErrorKind;
use planus::table_reader;
use planus::{SliceWithStartOffset, TableRead, Vector};

use super::cannot_read;
use crate::graph::Built;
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

/// It follows the root's offset, which tells a FlatBuffer from text that has the word there.
pub fn identifier(bytes: &[u8]) -> Option<&[u8]> {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    bytes.get(4..8).filter(|_| !bytes[..4].iter().all(is_text))
}

/// A string of the file. Only one that is shown is decoded.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Text<'a>(pub &'a [u8]);

impl<'a> TableRead<'a> for Text<'a> {
    #[inline]
    fn from_buffer(buffer: SliceWithStartOffset<'a>, offset: usize) -> Result<Self, ErrorKind> {
        let bytes = <&[u8]>::from_buffer(buffer, offset)?;
        match buffer.buffer.get(Offset(buffer, offset).first_entry() + bytes.len()) {
            Some(0) => Ok(Self(bytes)),
            _ => Err(ErrorKind::MissingNullTerminator),
        }
    }
}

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
    /// What visiting one table counts for.
    const TABLE: usize = 256;
    /// An operator or a tensor of its own takes more of the file than this.
    const ENTRY: usize = 32;
    const SPARE_ENTRIES: usize = 1 << 16;

    pub fn for_file(format: &'static str, file: &[u8]) -> Self {
        Self {
            format,
            bytes: Cell::new(file.len().saturating_mul(Self::TIMES_THE_FILE)),
            entries: Cell::new(file.len() / Self::ENTRY + Self::SPARE_ENTRIES),
        }
    }

    #[inline]
    pub fn spend(&self, bytes: usize) -> Access<()> {
        let times = Self::TIMES_THE_FILE;
        let left = self.bytes.get().checked_sub(bytes).ok_or_else(|| {
            self.refuse(format_args!("it refers to its own contents more than {times} times over"))
        });
        left.map(|left| self.bytes.set(left))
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
    fn from_buffer(buffer: SliceWithStartOffset<'a>, offset: usize) -> Result<Self, ErrorKind> {
        Ok(Self(buffer, offset))
    }
}

impl Offset<'_> {
    /// A vector or a string is its length, in four bytes, and then its entries.
    #[inline]
    fn first_entry(self) -> usize {
        self.1 + u32::from_buffer(self.0, self.1).unwrap_or(0) as usize + 4
    }
}

impl<'a, 'b> Table<'a, 'b> {
    pub fn root(bytes: &'a [u8], budget: &'b Budget) -> Access<Self> {
        Self::at(
            Offset(SliceWithStartOffset { buffer: bytes, offset_from_start: 0 }, 0),
            Field("the root", 0),
            budget,
        )
    }

    #[inline]
    fn at(Offset(buffer, offset): Offset<'a>, field: Field, budget: &'b Budget) -> Access<Self> {
        budget.spend(Budget::TABLE)?;
        Ok(Self {
            table: table_reader::Table::from_buffer(buffer, offset)
                .map_err(|cause| budget.damaged(field, cause))?,
            budget,
        })
    }

    #[inline]
    pub fn get<T: TableRead<'a>>(self, field: Field) -> Access<Option<T>> {
        self.table
            .access(field.1, "", field.0)
            .map_err(|error| self.budget.damaged(field, error.error_kind))
    }

    /// A scalar that is left out is zero.
    #[inline]
    pub fn scalar<T: TableRead<'a> + Default>(self, field: Field) -> Access<T> {
        self.get(field).map(Option::unwrap_or_default)
    }

    #[inline]
    pub fn text(self, field: Field) -> Access<Text<'a>> {
        self.scalar(field).and_then(|text: Text<'a>| self.budget.spend(text.0.len()).map(|()| text))
    }

    #[inline]
    pub fn bytes(self, field: Field) -> Access<&'a [u8]> {
        self.scalar(field).and_then(|bytes: &[u8]| self.budget.spend(bytes.len()).map(|()| bytes))
    }

    #[inline]
    pub fn integers(self, field: Field) -> Access<Option<Vector<'a, i32>>> {
        let integers: Option<Vector<'a, i32>> = self.get(field)?;
        self.budget.spend(16 * integers.map_or(0, Vector::len)).map(|()| integers)
    }

    /// The bytes of a vector whose entries have `width` bytes each. Nothing is spent on them.
    pub fn payload(self, field: Field, width: usize) -> Access<&'a [u8]> {
        let Some(start @ Offset(buffer, _)) = self.get(field)? else { return Ok(&[]) };
        let length = self.scalar::<&[u8]>(field)?.len().saturating_mul(width);
        let bytes = buffer.buffer.get(start.first_entry()..).and_then(|rest| rest.get(..length));
        bytes.ok_or_else(|| self.budget.damaged(field, ErrorKind::InvalidLength))
    }

    #[inline]
    pub fn table(self, field: Field) -> Access<Option<Self>> {
        self.get(field)?.map(|offset| Self::at(offset, field, self.budget)).transpose()
    }

    #[inline]
    pub fn texts(
        self,
        field: Field,
    ) -> Access<impl ExactSizeIterator<Item = Access<Text<'a>>> + use<'a, 'b>> {
        Ok(self.offsets(field)?.map(move |Offset(buffer, offset)| {
            let text = Text::from_buffer(buffer, offset)
                .map_err(|cause| self.budget.damaged(field, cause))?;
            self.budget.spend(text.0.len() + 16).map(|()| text)
        }))
    }

    pub fn tables(
        self,
        field: Field,
    ) -> Access<impl ExactSizeIterator<Item = Access<Self>> + use<'a, 'b>> {
        Ok(self.offsets(field)?.map(move |offset| Self::at(offset, field, self.budget)))
    }

    /// Where each entry of a vector of offsets is stored.
    #[inline]
    fn offsets(self, field: Field) -> Access<impl ExactSizeIterator<Item = Offset<'a>> + use<'a>> {
        let length = self.get::<Vector<'a, u32>>(field)?.map_or(0, Vector::len);
        let Offset(buffer, offset) = self
            .get(field)?
            .unwrap_or(Offset(SliceWithStartOffset { buffer: &[], offset_from_start: 0 }, 0));
        let first = Offset(buffer, offset).first_entry();
        Ok((0..length).map(move |index| Offset(buffer, first + 4 * index)))
    }
}
