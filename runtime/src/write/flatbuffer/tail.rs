//! The data of the tensors, which follows the structure of a `.tosa` file.
//!
//! An offset in a FlatBuffer points forwards, so a vector may lie beyond the bytes that the builder
//! made. Each entry of the tail is four bytes of padding, a length, and the data, padded to 8. A
//! FlatBuffer ends at 2 GiB; past that the schema has fields for a position in the file.

use std::io::{self, Write};

use hashbrown::HashSet;

use super::Table;
use crate::graph::{ConstantId, Contents};
use crate::limits;
use crate::read::flatbuffer::schema::Field;
use crate::report::diagnostic::Site;
use crate::write::{Written, refusal};

#[derive(Clone, Copy)]
pub enum Placement {
    /// As vectors of the FlatBuffer.
    Inside,
    /// By position in the file, in which the tail has this start.
    Outside { start: usize },
}

pub struct Tail<'g> {
    placement: Placement,
    entries: Vec<Entry<'g>>,
    constants: HashSet<ConstantId>,
    length: usize,
    /// How much of it the model's file does not list: splats, and constants that share their data.
    spelt_out: usize,
}

enum Entry<'g> {
    Elements(Contents<'g>),
    Bytes(&'g [u8]),
}

/// Where some data is in the tail.
#[derive(Clone, Copy)]
pub struct Extent {
    start: usize,
    length: usize,
    placement: Placement,
}

impl Entry<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Elements(contents) => contents.count.saturating_mul(width(contents)).div_ceil(8),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

/// A boolean takes a byte, and any other element its own bits.
fn width(contents: &Contents<'_>) -> usize {
    if contents.scalar.bits == 1 { 8 } else { contents.scalar.bits.into() }
}

impl<'g> Tail<'g> {
    pub fn new(placement: Placement) -> Self {
        Self { placement, entries: Vec::new(), constants: HashSet::new(), length: 0, spelt_out: 0 }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn add(&mut self, id: ConstantId, contents: Contents<'g>, site: Site) -> Written<Extent> {
        let entry = Entry::Elements(contents);
        if !self.constants.insert(id) || !contents.is_dense() {
            self.spelt_out = self.spelt_out.saturating_add(entry.len());
        }
        if self.spelt_out > limits::SPELT_OUT_BYTES {
            let what = "a .tosa file lists every element, and the size of the splat, sparse and \
                repeated constants";
            let message = limits::exceeded(what, format!("{} bytes", limits::SPELT_OUT_BYTES));
            return Err(refusal(site, message, Some("write MLIR text")));
        }
        Ok(self.push(entry))
    }

    pub fn add_bytes(&mut self, bytes: &'g [u8]) -> Extent {
        self.push(Entry::Bytes(bytes))
    }

    fn push(&mut self, entry: Entry<'g>) -> Extent {
        let (start, length) = (self.length + 8, entry.len());
        self.length = start + length.next_multiple_of(8);
        self.entries.push(entry);
        Extent { start, length, placement: self.placement }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for entry in &self.entries {
            let length = entry.len();
            out.write_all(&((length as u64) << 32).to_le_bytes())?;
            match entry {
                Entry::Elements(contents) => contents.write(out, width(contents))?,
                Entry::Bytes(bytes) => out.write_all(bytes)?,
            }
            out.write_all(&[0; 8][..length.next_multiple_of(8) - length])?;
        }
        Ok(())
    }
}

impl Extent {
    /// Sets the first of the fields, or the other two.
    pub fn set(self, table: &mut Table<'_>, [data, offset, size]: [Field; 3]) {
        match self.placement {
            Placement::Inside => table.set_beyond(data, self.start - 4),
            Placement::Outside { start } => {
                table.set(offset, (start + self.start) as u64);
                table.set(size, self.length as u64);
            }
        }
    }
}
