//! The data of a constant. It stays in the file until a rule asks for it.

use std::cell::{Cell, OnceCell, RefCell};

use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::{Elements, Summary};

use super::{Scalar, Type};

pub struct Constant<'a> {
    data: Data<'a>,
    was_read: Cell<bool>,
}

enum Data<'a> {
    /// Every element is this. `is_wide` if the last dimension has more than one.
    Splat {
        value: Num,
        is_wide: bool,
    },
    Stored(Box<Stored<'a>>),
    /// A shape that the rules compute.
    Folded(RefCell<Vec<Num>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// Literals between commas and brackets.
    Text,
    /// Two hexadecimal digits a byte; little-endian, each element in whole bytes.
    Hex,
    /// Little-endian; elements of four bits are two to a byte.
    Binary,
}

struct Stored<'a> {
    bytes: &'a [u8],
    encoding: Encoding,
    scalar: Scalar,
    count: usize,
    row_length: usize,
    parsed: OnceCell<Vec<Num>>,
    summary: OnceCell<Option<Summary>>,
    has_repeats: OnceCell<Option<bool>>,
}

impl<'a> Constant<'a> {
    fn new(data: Data<'a>) -> Self {
        Self { data, was_read: Cell::new(false) }
    }

    fn read(&self) -> &Data<'a> {
        self.was_read.set(true);
        &self.data
    }

    /// Whether any rule has asked for its data.
    pub fn was_read(&self) -> bool {
        self.was_read.get()
    }

    pub fn opaque() -> Self {
        Self::new(Data::Splat { value: Num::Unknown, is_wide: false })
    }

    pub fn splat(value: Num, ty: &Type<'_>) -> Self {
        Self::new(Data::Splat { value, is_wide: row_length(ty) > 1 })
    }

    /// The reader has seen to it that `bytes` holds as many elements as `ty`.
    pub fn stored(bytes: &'a [u8], encoding: Encoding, scalar: Scalar, ty: &Type<'_>) -> Self {
        let Some(count) = ty.count().filter(|_| !scalar.is_opaque()) else { return Self::opaque() };
        let (parsed, summary, has_repeats) = Default::default();
        Self::new(Data::Stored(Box::new(Stored {
            bytes,
            encoding,
            scalar,
            count,
            row_length: row_length(ty),
            parsed,
            summary,
            has_repeats,
        })))
    }

    pub fn folded() -> Self {
        Self::new(Data::Folded(RefCell::default()))
    }

    /// Sets the sizes of a folded shape.
    pub fn fill(&self, sizes: &[Num]) {
        if let Data::Folded(folded) = &self.data {
            sizes.clone_into(&mut folded.borrow_mut());
        }
    }
}

/// The elements of [`Encoding::Text`].
pub fn literals(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_between = |byte: &u8| byte.is_ascii_whitespace() || b",[]".contains(byte);
    text.split(is_between).filter(|literal| !literal.is_empty())
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte))
}

fn row_length(ty: &Type<'_>) -> usize {
    ty.dims.as_ref().and_then(|dims| dims.last()?.int()?.try_into().ok()).unwrap_or(1)
}

impl Stored<'_> {
    fn get(&self, index: usize) -> Option<Num> {
        let width = self.scalar.bytes();
        let word = match self.encoding {
            _ if index >= self.count => return None,
            Encoding::Text => return self.parsed.get_or_init(|| self.parse()).get(index).copied(),
            Encoding::Binary if self.scalar.bits == 4 => {
                u64::from(self.bytes.get(index / 2)? >> (index % 2 * 4))
            }
            Encoding::Binary => little_endian(self.bytes.chunks_exact(width).nth(index)?),
            Encoding::Hex => {
                let digit = |digit: u8| char::from(digit).to_digit(16).map(u64::from);
                let mut pairs = self.bytes.chunks_exact(2 * width).nth(index)?.chunks_exact(2);
                pairs.try_rfold(0, |word, pair| {
                    Some(word << 8 | digit(pair[0])? << 4 | digit(pair[1])?)
                })?
            }
        };
        Some(self.scalar.decode(word))
    }

    fn summary(&self) -> Option<Summary> {
        if self.encoding != Encoding::Binary || self.scalar.bits == 4 {
            return Summary::of(
                (0..self.count).map(|index| self.get(index).unwrap_or(Num::Unknown)),
            );
        }
        // Per-channel parameters are often all the same.
        let mut last = None;
        let elements = self.bytes.chunks_exact(self.scalar.bytes()).take(self.count);
        let words = elements.map(little_endian).filter(|word| last.replace(*word) != Some(*word));
        Summary::of(words.map(|word| self.scalar.decode(word)))
    }

    fn parse(&self) -> Vec<Num> {
        let parse = |literal: &[u8]| self.scalar.parse(literal).unwrap_or(Num::Unknown);
        literals(self.bytes).map(parse).collect()
    }

    fn has_repeats(&self) -> Option<bool> {
        for start in (0..self.count).step_by(self.row_length.max(1)) {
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
        match self.read() {
            Data::Splat { value, .. } => *value,
            Data::Stored(stored) => stored.get(index).unwrap_or(Num::Unknown),
            Data::Folded(sizes) => sizes.borrow().get(index).copied().unwrap_or(Num::Unknown),
        }
    }

    fn summary(&self) -> Option<Summary> {
        match self.read() {
            Data::Splat { value, .. } => Summary::of([*value].into_iter()),
            Data::Stored(stored) => *stored.summary.get_or_init(|| stored.summary()),
            Data::Folded(sizes) => Summary::of(sizes.borrow().iter().copied()),
        }
    }

    fn has_repeats(&self) -> Option<bool> {
        match self.read() {
            Data::Splat { value, is_wide } => value.int().map(|_| *is_wide),
            Data::Stored(stored) => *stored.has_repeats.get_or_init(|| stored.has_repeats()),
            Data::Folded(_) => None,
        }
    }
}
