//! Verified access to the tables of Arm's `tosa.fbs`, through planus.
//!
//! A field is named by its position in its table. The operators' attribute tables are described in
//! `spec/formats/flatbuffer.toml`, so there is no generated code that would have to name them.

use std::cell::Cell;
use std::fmt;

use planus::errors::ErrorKind;
use planus::table_reader;
use planus::{SliceWithStartOffset, TableRead, Vector};

use crate::draft::Draft;
use crate::graph::Built;

/// The name of a field, and its position in its table.
#[derive(Clone, Copy)]
pub struct Field(pub &'static str, pub usize);

macro_rules! table {
    ($table:ident { $($field:ident = $position:literal),* }) => {
        pub mod $table {
            $(pub const $field: super::Field = super::Field(concat!(stringify!($table), ".", stringify!($field)), $position);)*
        }
    };
}
table!(graph { VERSION = 0, REGIONS = 1, SOFTWARE = 2, COMPATIBILITY = 3 });
table!(version { MAJOR = 0, MINOR = 1, PATCH = 2, DRAFT = 3 });
table!(software { MAJOR = 0, MINOR = 1, MICRO = 2, MODIFIER = 3 });
table!(compatibility { READER = 0, FEATURES = 1 });
table!(region { NAME = 0, BLOCKS = 1 });
table!(block { NAME = 0, OPERATORS = 1, TENSORS = 2, INPUTS = 3, OUTPUTS = 4, SHAPES = 5 });
table!(operator { CODE = 0, ATTRIBUTE_TYPE = 1, ATTRIBUTE = 2, INPUTS = 3, OUTPUTS = 4, LOCATION = 5 });
table!(location { TEXT = 0 });
table!(shape { NAME = 0, RANK = 1, DATA = 2 });
table!(tensor {
    NAME = 0, SHAPE = 1, TYPE = 2, DATA = 3, VARIABLE = 4, IS_UNRANKED = 5, VARIABLE_NAME = 6, OFFSET = 7, SIZE = 8,
    SCALE_TYPE = 9, SCALE_DATA = 10, BLOCK_SHAPE = 11, SCALE_OFFSET = 12, SCALE_SIZE = 13
});

/// The bits of `compatibility.features` that mean something here: `MXFP` and `CAST_INPUT_UNSIGNED`.
/// Bit 0 is unused.
pub const KNOWN_FEATURES: u64 = 0b111;

pub type Access<T> = Built<T>;

/// The refusal of a file that cannot be read for this cause.
#[cold]
pub fn unreadable(cause: impl fmt::Display) -> Box<Draft> {
    Box::new(Draft::unreadable(None, format!("this .tosa file cannot be read: {cause}")))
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

    pub fn for_file(file: &[u8]) -> Self {
        Self {
            bytes: Cell::new(file.len().saturating_mul(Self::TIMES_THE_FILE)),
            entries: Cell::new(file.len() / Self::ENTRY + Self::SPARE_ENTRIES),
        }
    }

    #[inline]
    pub fn spend(&self, bytes: usize) -> Access<()> {
        let times = Self::TIMES_THE_FILE;
        let left = self.bytes.get().checked_sub(bytes).ok_or_else(|| {
            unreadable(format_args!("it refers to its own contents more than {times} times over"))
        });
        left.map(|left| self.bytes.set(left))
    }

    /// For operators and tensors, which stay in memory.
    pub fn spend_on_entries(&self, count: usize) -> Access<()> {
        let left = self.entries.get().checked_sub(count).ok_or_else(|| {
            unreadable(
                "it lists more operators and tensors than it has room for, so some many times over",
            )
        });
        left.map(|left| self.entries.set(left))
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

#[cold]
fn damaged(Field(name, _): Field, cause: ErrorKind) -> Box<Draft> {
    let (name, cause) = (name.to_lowercase(), cause.to_string().to_lowercase());
    unreadable(format_args!("it is cut short or damaged, at {name}: {cause}"))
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
                .map_err(|cause| damaged(field, cause))?,
            budget,
        })
    }

    #[inline]
    pub fn get<T: TableRead<'a>>(self, field: Field) -> Access<Option<T>> {
        self.table.access(field.1, "", field.0).map_err(|error| damaged(field, error.error_kind))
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
            let text = Text::from_buffer(buffer, offset).map_err(|cause| damaged(field, cause))?;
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
