//! The data of a constant, as rules read it.

use core::panic::RefUnwindSafe;

use super::{Element, Tensor};
use crate::rules::{Along, List, ListKind, Num, Numbers};
use crate::tables::{TypeClass, TypeInfo};

/// With no memory to sort in, repeats are sought pair by pair, and only in rows up to this long.
const LONGEST_SEARCHED_ROW: usize = 1024;

/// Whether a tensor is a compile-time constant, and where its data is.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Data<'a> {
    /// It is not a constant.
    None,
    /// A value for each element, or one for all. There is none if the data is not at hand.
    Given(Numbers<'a>),
    /// It stays in the model's file until it is read.
    Stored(&'a dyn Elements),
}

/// The data of a constant, decoded when asked for. An answer that cannot be had is unknown.
#[doc(hidden)]
pub trait Elements: Sync + RefUnwindSafe {
    fn at(&self, index: usize) -> Num;

    /// Many operations may share a large constant, so this should be computed once.
    fn summary(&self) -> Option<Summary>;

    /// Whether some value occurs twice along the last dimension.
    fn has_repeats(&self) -> Option<bool>;

    fn kind(&self) -> ListKind {
        ListKind::Stored
    }

    /// The result for one index of an axis. It is not asked of data that is uniform.
    fn reduced(&self, along: Along, index: usize) -> Num {
        along.walk(index, |at| self.at(at))
    }

    /// The least and the greatest of those results, if they are kept as [`summary`](Self::summary) is.
    fn reduced_extremes(&self, _along: Along) -> Option<(Num, Num)> {
        None
    }
}

#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Summary {
    pub least: Num,
    pub greatest: Num,
    pub has_zero: bool,
    pub is_finite: bool,
}

#[doc(hidden)]
impl Summary {
    /// `None` if there are no values, or one is unknown.
    #[inline]
    pub fn of(mut values: impl Iterator<Item = Num>) -> Option<Self> {
        let first = Self::of_one(values.next()?)?;
        values.try_fold(first, |so_far, value| {
            let Self { has_zero, is_finite, .. } = Self::of_one(value)?;
            Some(Self {
                least: so_far.least.least(value),
                greatest: so_far.greatest.greatest(value),
                has_zero: so_far.has_zero | has_zero,
                is_finite: so_far.is_finite & is_finite,
            })
        })
    }

    #[inline]
    pub fn of_one(value: Num) -> Option<Self> {
        let (has_zero, is_finite) = match value {
            Num::Int(value) => (value == 0, true),
            Num::Float(value) => (value.get() == 0.0, value.get().is_finite()),
            Num::Unknown | Num::Undefined(_) => return None,
        };
        Some(Self { least: value, greatest: value, has_zero, is_finite })
    }
}

/// The data that a caller gave.
impl Elements for Tensor<'_> {
    #[inline]
    fn at(&self, index: usize) -> Num {
        let Data::Given(data) = self.data else { return Num::Unknown };
        match (data.get(if data.len() == 1 { 0 } else { index }), self.type_info()) {
            // An unsigned value stands for its bits.
            (Num::Int(value), Some(&TypeInfo { class: TypeClass::Integer, bits, .. })) => {
                Num::Int(value << (64 - bits) >> (64 - bits))
            }
            (value, _) => value,
        }
    }

    fn kind(&self) -> ListKind {
        if self.given_count() > 1 { ListKind::Stored } else { ListKind::Uniform }
    }

    fn summary(&self) -> Option<Summary> {
        Summary::of((0..self.given_count()).map(|index| self.at(index)))
    }

    fn has_repeats(&self) -> Option<bool> {
        let width = usize::try_from(self.dims.last().int()?).ok()?;
        let count = self.summary().map(|_| self.given_count())?;
        if count == 1 || width <= 1 {
            return Some(width > 1);
        }
        let repeats = |index: usize| {
            (index - index % width..index).any(|earlier| self.at(earlier) == self.at(index))
        };
        (width <= LONGEST_SEARCHED_ROW).then(|| (0..count).any(repeats))
    }
}

impl Tensor<'_> {
    /// Its data, if it is a constant.
    #[doc(hidden)]
    #[inline]
    pub fn elements(&self) -> Option<&dyn Elements> {
        match self.data {
            Data::None => None,
            Data::Given(_) => Some(self),
            Data::Stored(elements) => Some(elements),
        }
    }

    /// How many values a caller sees: one for each element, one for all, or none that is known.
    pub(super) fn value_count(&self) -> usize {
        match self.data {
            Data::Stored(stored) if stored.kind() != ListKind::Uniform => {
                self.dims.product().int().and_then(|count| count.try_into().ok()).unwrap_or(0)
            }
            Data::Stored(stored) => usize::from(stored.at(0) != Num::Unknown),
            _ => self.given_count(),
        }
    }

    fn given_count(&self) -> usize {
        if let Data::Given(data) = self.data { data.len() } else { 0 }
    }

    #[inline]
    pub(crate) fn type_info(&self) -> Option<&'static TypeInfo> {
        let Element::Known(id) = self.element else { return None };
        Some(&self.tables[id])
    }
}
