//! The data of a constant. It stays in the file until a rule asks for it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use tosa_tables::rules::{Along, ListKind, Num};
use tosa_tables::validate::{Elements, Summary};

use super::reduce::Reductions;
use super::{Scalar, Type};

#[derive(Clone)]
pub enum Constant<'a> {
    /// Its data is not at hand.
    Opaque,
    /// Every element is `value`, whose bits are `word`. `is_wide` if the last dimension has more
    /// than one.
    Splat {
        value: Num,
        word: u64,
        is_wide: bool,
    },
    Stored(Arc<Stored<'a>>),
    /// A shape that the rules compute. This is its place in a run's [`Folds`](super::Folds).
    Folded(u32),
}

/// All are little-endian.
pub(super) enum Storage<'a> {
    /// Each element in whole bytes.
    Bytes(Cow<'a, [u8]>),
    /// The same, with two hexadecimal digits a byte.
    Hex(&'a [u8]),
    /// Elements of less than a byte, with no gap between them.
    Packed(Cow<'a, [u8]>),
    /// Zero, except at these indices, which ascend.
    Sparse(Vec<(usize, u64)>),
}

pub struct Stored<'a> {
    pub(super) storage: Storage<'a>,
    pub(super) scalar: Scalar,
    pub(super) count: usize,
    row_length: usize,
    // Many operations may share a large constant.
    summary: OnceLock<Option<Summary>>,
    has_repeats: OnceLock<Option<bool>>,
    reduced: Reductions,
}

impl<'a> Constant<'a> {
    pub(super) fn splat(word: u64, scalar: Scalar, ty: &Type<'_>) -> Self {
        Self::Splat { value: scalar.decode(word), word, is_wide: ty.row_length() > 1 }
    }

    /// Its data, if that has as many elements as the reduction expects.
    fn stored_as(&self, along: Along) -> Option<&Stored<'a>> {
        let Self::Stored(stored) = self else { return None };
        (along.outer * along.size * along.inner == stored.count).then_some(stored)
    }

    /// The bits of an element.
    pub(super) fn word(&self, index: usize) -> Option<u64> {
        match self {
            Self::Splat { word, .. } => Some(*word),
            Self::Stored(stored) => stored.word(index),
            Self::Opaque | Self::Folded(_) => None,
        }
    }

    /// The builder has seen to it that `storage` holds as many elements as `ty`.
    pub(super) fn stored(storage: Storage<'a>, scalar: Scalar, ty: &Type<'_>) -> Self {
        let Some(count) = ty.count() else { return Self::Opaque };
        let (row_length, (summary, has_repeats, reduced)) = (ty.row_length(), Default::default());
        Self::Stored(Arc::new(Stored {
            storage,
            scalar,
            count,
            row_length,
            summary,
            has_repeats,
            reduced,
        }))
    }
}

#[inline]
pub fn little_endian(bytes: &[u8]) -> u64 {
    match *bytes {
        [byte] => byte.into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

/// The builder takes only digits, of which the letters have bit 6 set.
#[inline]
pub(super) fn hex_byte(pair: &[u8]) -> u8 {
    let digit = |digit: u8| (digit & 0xF) + 9 * (digit >> 6 & 1);
    digit(pair[0]) << 4 | digit(pair[1]) & 0xF
}

impl Stored<'_> {
    pub(super) fn get(&self, index: usize) -> Option<Num> {
        self.word(index).map(|word| self.scalar.decode(word))
    }

    #[inline]
    pub(super) fn word(&self, index: usize) -> Option<u64> {
        let (width, bits) = (self.scalar.bytes(), usize::from(self.scalar.bits));
        Some(match &self.storage {
            _ if index >= self.count => return None,
            Storage::Bytes(bytes) => little_endian(bytes.get(index * width..(index + 1) * width)?),
            Storage::Hex(digits) => {
                let pairs = digits.chunks_exact(2 * width).nth(index)?.chunks_exact(2);
                pairs.rfold(0, |word, pair| word << 8 | u64::from(hex_byte(pair)))
            }
            Storage::Packed(bytes) => {
                let from = bytes.get(index * bits / 8..)?;
                little_endian(&from[..from.len().min(2)]) >> (index * bits % 8) & ((1 << bits) - 1)
            }
            Storage::Sparse(entries) => match entries.binary_search_by_key(&index, |(at, _)| *at) {
                Ok(found) => entries[found].1,
                Err(_) => 0,
            },
        })
    }

    fn summary(&self) -> Option<Summary> {
        match &self.storage {
            _ if self.scalar.is_opaque() => None,
            Storage::Bytes(bytes) => {
                // Per-channel parameters are often all the same.
                let mut last = None;
                let words = bytes.chunks_exact(self.scalar.bytes()).take(self.count);
                let words =
                    words.map(little_endian).filter(|word| last.replace(*word) != Some(*word));
                Summary::of(words.map(|word| self.scalar.decode(word)))
            }
            Storage::Sparse(entries) => {
                let zero = (entries.len() < self.count).then_some(0);
                let words = entries.iter().map(|(_, word)| *word).chain(zero);
                Summary::of(words.map(|word| self.scalar.decode(word)))
            }
            _ => Summary::of((0..self.count).map(|index| self.get(index).unwrap_or(Num::Unknown))),
        }
    }

    fn has_repeats(&self) -> Option<bool> {
        if self.row_length < 2 {
            return Some(false);
        }
        // Some row then has two zeros, and the rows are too many or too long to walk.
        if matches!(&self.storage, Storage::Sparse(entries) if entries.len() < self.count / 2) {
            return Some(true);
        }
        for start in (0..self.count).step_by(self.row_length) {
            let mut row: Vec<i64> = (start..start + self.row_length)
                .map(|index| self.get(index)?.int())
                .collect::<Option<_>>()?;
            row.sort_unstable();
            if row.windows(2).any(|pair| pair[0] == pair[1]) {
                return Some(true);
            }
        }
        Some(false)
    }
}

impl Elements for Constant<'_> {
    fn at(&self, index: usize) -> Num {
        match self {
            Self::Splat { value, .. } => *value,
            Self::Stored(stored) => stored.get(index).unwrap_or(Num::Unknown),
            Self::Opaque | Self::Folded(_) => Num::Unknown,
        }
    }

    fn summary(&self) -> Option<Summary> {
        match self {
            Self::Splat { value, .. } => Summary::of_one(*value),
            Self::Stored(stored) => *stored.summary.get_or_init(|| stored.summary()),
            Self::Opaque | Self::Folded(_) => None,
        }
    }

    fn has_repeats(&self) -> Option<bool> {
        match self {
            Self::Splat { value, is_wide, .. } => value.int().map(|_| *is_wide),
            Self::Stored(stored) => *stored.has_repeats.get_or_init(|| stored.has_repeats()),
            Self::Opaque | Self::Folded(_) => None,
        }
    }

    fn kind(&self) -> ListKind {
        match self {
            Self::Opaque | Self::Splat { .. } | Self::Folded(_) => ListKind::Uniform,
            Self::Stored(stored) if stored.scalar.is_opaque() => ListKind::Uniform,
            Self::Stored(stored) if matches!(stored.storage, Storage::Sparse(_)) => {
                ListKind::Computed
            }
            Self::Stored(_) => ListKind::Stored,
        }
    }

    fn reduced(&self, along: Along, index: usize) -> Num {
        self.stored_as(along).map_or(Num::Unknown, |stored| stored.reduced.at(stored, along, index))
    }

    fn reduced_extremes(&self, along: Along) -> Option<(Num, Num)> {
        self.stored_as(along).and_then(|stored| stored.reduced.extremes(stored, along))
    }
}
