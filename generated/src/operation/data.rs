//! A caller's constants, as rules read them.

use super::Tensor;
use super::tensor::Numbers;
use crate::rules::{ListKind, Num};
use crate::tables::{TypeClass, TypeInfo};
use crate::validate::{Elements, Summary};

/// With no memory to sort in, repeats are sought pair by pair, and only in rows up to this long.
const LONGEST_SEARCHED_ROW: usize = 1024;

impl Tensor<'_> {
    #[inline]
    fn info(&self) -> &'static TypeInfo {
        &self.element.tables[self.element.id]
    }

    /// Whether its data has one value, or one for each element.
    #[inline]
    pub(super) fn is_filled_by(&self, data: Numbers<'_>) -> bool {
        let product = |dims: Numbers<'_>| {
            dims.iter().try_fold(1i64, |count, size| count.checked_mul(size.int()?))
        };
        data.len() <= 1 || self.dims.and_then(product) == Some(data.len() as i64)
    }

    /// A value of its data that its type does not have, whether read as signed or as unsigned.
    #[inline]
    pub(super) fn misfit(&self, data: Numbers<'_>) -> Option<Num> {
        let TypeInfo { class, bits, .. } = *self.info();
        data.iter().find(|value| match (class, *value) {
            (TypeClass::Bool, Num::Int(value)) => !matches!(value, 0 | 1),
            (TypeClass::Integer, Num::Int(value)) => !matches!(value >> (bits - 1), -1..=1),
            (TypeClass::Bool | TypeClass::Integer | TypeClass::Shape, Num::Float(_)) => true,
            _ => false,
        })
    }
}

impl Elements for Tensor<'_> {
    fn at(&self, index: usize) -> Num {
        let Some(data) = self.data else { return Num::Unknown };
        let info = self.info();
        match data.at(if data.len() == 1 { 0 } else { index }) {
            Num::Int(value) if info.class == TypeClass::Integer => {
                Num::Int(value << (64 - info.bits) >> (64 - info.bits))
            }
            value => value,
        }
    }

    fn kind(&self) -> ListKind {
        if self.data.is_some_and(|data| data.len() > 1) {
            ListKind::Stored
        } else {
            ListKind::Uniform
        }
    }

    fn summary(&self) -> Option<Summary> {
        Summary::of((0..self.data?.len()).map(|index| self.at(index)))
    }

    fn has_repeats(&self) -> Option<bool> {
        let width = usize::try_from(self.dims?.iter().last()?.int()?).ok()?;
        let count = self.summary().and(self.data)?.len();
        if count == 1 || width <= 1 {
            return Some(width > 1);
        }
        let repeats = |index: usize| {
            (index - index % width..index).any(|earlier| self.at(earlier) == self.at(index))
        };
        (width <= LONGEST_SEARCHED_ROW).then(|| (0..count).any(repeats))
    }
}
