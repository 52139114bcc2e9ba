//! The exact bits of a constant, whatever the format and the encoding that hold them.
//!
//! Rules see elements as numbers. Writers and the constant folder need the bits, which also tell
//! one NaN from another and exist for the types that no rule reads.

use std::borrow::Cow;
use std::io::{self, Write};

use super::constant::{Storage, Stored, hex_byte};
use super::{Constant, Graph, Scalar, Type, Value};

/// The elements of a constant, in row-major order. A *word* is one element's bits, with zeros above.
#[derive(Clone, Copy)]
pub struct Contents<'g> {
    pub scalar: Scalar,
    pub count: usize,
    source: Source<'g>,
}

#[derive(Clone, Copy)]
enum Source<'g> {
    Splat(u64),
    Stored(&'g Stored<'g>),
}

/// How many elements are converted at a time. A multiple of 8, so that they fill whole bytes.
const CHUNK: usize = 1 << 14;

impl Graph<'_> {
    /// `None` if the data is not at hand or the shape is not static. The rules compute a shape
    /// value, so ask for the attribute of a `const_shape`, and not for its result.
    pub fn contents(&self, value: Value) -> Option<Contents<'_>> {
        let (scalar, count) = (Scalar::of(self.tables, &self[value.ty]), self[value.ty].count()?);
        let source = match &self[value.constant] {
            // SPIR-V writes some integers in another width than the one they stand for.
            Constant::Splat { value, word, .. } => {
                Source::Splat(scalar.truncate(value.int().map_or(*word, |value| value as u64)))
            }
            Constant::Stored(stored) if stored.count == count => Source::Stored(stored),
            _ => return None,
        };
        Some(Contents { scalar, count, source })
    }

    /// The scales that a constant of a block-scaled type comes with, at a byte each.
    pub fn scales(&self, ty: &Type<'_>) -> &[u8] {
        ty.scales.map_or(&[], |scales| &self[scales])
    }
}

impl<'g> Contents<'g> {
    /// The word that the file gives once, for all elements.
    pub fn splat(&self) -> Option<u64> {
        if let Source::Splat(word) = self.source { Some(word) } else { None }
    }

    /// Whether the file lists every element, so that writing them out takes no more room.
    pub fn is_dense(&self) -> bool {
        matches!(self.source, Source::Stored(it) if !matches!(it.storage, Storage::Sparse(_)))
    }

    /// `index` must be less than `count`.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        let stored = match self.source {
            Source::Splat(word) => return word,
            Source::Stored(stored) => stored,
        };
        let word = stored.word(index).unwrap_or(0);
        match stored.scalar.bits == self.scalar.bits {
            true => self.scalar.truncate(word),
            false => self.scalar.truncate(stored.scalar.decode(word).int().unwrap_or(0) as u64),
        }
    }

    pub fn words(self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.count).map(move |index| self.word(index))
    }

    /// Each element in whole bytes, little-endian; borrowed where the file has them so. This spells
    /// out a splat, so look at `count` first.
    pub fn bytes(&self) -> Cow<'g, [u8]> {
        if let Some(Storage::Bytes(bytes)) = self.exact_storage() {
            return Cow::Borrowed(bytes);
        }
        let mut bytes = Vec::with_capacity(self.count * self.scalar.bytes());
        self.write(&mut bytes, 8 * self.scalar.bytes()).expect("a vector takes all bytes");
        bytes.into()
    }

    /// Writes `bits` bits for each element, the lowest first, in constant memory. `bits` is the
    /// width of the type, or that rounded up to whole bytes.
    pub fn write(&self, out: &mut impl Write, bits: usize) -> io::Result<()> {
        let mut buffer = Vec::new();
        match self.exact_storage() {
            Some(Storage::Bytes(bytes)) => out.write_all(bytes),
            Some(Storage::Hex(digits)) => digits.chunks(8 * CHUNK).try_for_each(|digits| {
                buffer.clear();
                buffer.extend(digits.as_chunks::<2>().0.iter().map(|pair| hex_byte(pair)));
                out.write_all(&buffer)
            }),
            _ => (0..self.count).step_by(CHUNK).try_for_each(|start| {
                let end = self.count.min(start + CHUNK);
                // Every whole chunk of a splat is like the first.
                if start == 0 || end == self.count || self.splat().is_none() {
                    buffer.clear();
                    pack((start..end).map(|index| self.word(index)), bits, &mut buffer);
                }
                out.write_all(&buffer)
            }),
        }
    }

    /// Two hexadecimal digits for each byte of the elements, if the file has them so.
    pub fn hex(&self) -> Option<&'g [u8]> {
        if let Storage::Hex(digits) = self.exact_storage()? { Some(digits) } else { None }
    }

    /// The storage, if its elements have this type's width and no spare bits that might be set.
    fn exact_storage(&self) -> Option<&'g Storage<'g>> {
        let Source::Stored(stored) = self.source else { return None };
        let bits = self.scalar.bits;
        (stored.scalar.bits == bits && bits.is_multiple_of(8)).then_some(&stored.storage)
    }
}

fn pack(words: impl Iterator<Item = u64>, bits: usize, out: &mut Vec<u8>) {
    let (mut pending, mut length) = (0u128, 0);
    for word in words {
        (pending, length) = (pending | u128::from(word) << length, length + bits);
        out.extend_from_slice(&pending.to_le_bytes()[..length / 8]);
        (pending, length) = (pending >> (length / 8 * 8), length % 8);
    }
    out.extend((length > 0).then_some(pending as u8));
}
