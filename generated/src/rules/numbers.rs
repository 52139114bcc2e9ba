//! A borrowed list of numbers: a tensor's sizes, a constant's data or a list attribute.

use super::{Num, Sequence};

/// Numbers in whichever slice their owner keeps them, so that none has to be copied.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Numbers<'a> {
    /// As a caller gives them.
    Ints(&'a [i64]),
    /// As a graph or an answer holds them.
    Nums(&'a [Num]),
    /// `None` is unknown.
    Partial(&'a [Option<i64>]),
    Floats(&'a [f64]),
    /// The length of a shape value, for which no slice exists.
    One(i64),
}

impl<'a> Numbers<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Ints(items) => items.len(),
            Self::Nums(items) => items.len(),
            Self::Partial(items) => items.len(),
            Self::Floats(items) => items.len(),
            Self::One(_) => 1,
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Unknown past the end.
    #[inline(always)]
    pub fn get(self, index: usize) -> Num {
        Some(self).quick_item(index).unwrap_or_else(|| self.get_converted(index))
    }

    /// Out of line, so that each of the many calls of [`get`](Self::get) in the rules stays small.
    #[inline(never)]
    fn get_converted(self, index: usize) -> Num {
        let item = match self {
            Self::Ints(items) => items.get(index).copied().map(Num::Int),
            Self::Nums(items) => items.get(index).copied(),
            Self::Partial(items) => items.get(index).copied().flatten().map(Num::Int),
            Self::Floats(items) => items.get(index).copied().map(Num::float),
            Self::One(item) => (index == 0).then_some(Num::Int(item)),
        };
        item.unwrap_or(Num::Unknown)
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Num> + Clone + use<'a> {
        (0..self.len()).map(move |index| self.get(index))
    }

    pub fn has_unknown(self) -> bool {
        self.iter().any(|item| item == Num::Unknown)
    }
}

impl PartialEq for Numbers<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

/// Sizes, or `None` for an unranked tensor's.
impl Sequence for Option<Numbers<'_>> {
    type Item = Num;

    #[inline]
    fn length(self) -> Num {
        self.map_or(Num::Unknown, |items| Num::count(items.len()))
    }

    #[inline(always)]
    fn item(self, index: usize) -> Num {
        match self {
            Some(items) => items.get(index),
            None => Num::Unknown,
        }
    }

    #[inline(always)]
    fn quick_item(self, index: usize) -> Option<Num> {
        match self {
            Some(Numbers::Ints(items)) => items.get(index).copied().map(Num::Int),
            Some(Numbers::Nums(items)) => items.get(index).copied(),
            _ => None,
        }
    }
}
