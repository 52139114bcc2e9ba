//! Type tuples and the rows that enable them.

use super::{Alternative, Devices, Features, Target, TypeId, VersionId};

/// Up to eight types in one word, first type highest, so that rows sort and compare as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tuple(u64);

impl Tuple {
    pub const CAPACITY: usize = 8;
    const ABSENT: u8 = TypeId::UNKNOWN.0;
    pub const EMPTY: Self = Self(u64::MAX);

    pub const fn of(types: &[TypeId]) -> Self {
        let mut tuple = Self::EMPTY;
        let mut column = 0;
        while column < types.len() {
            tuple = tuple.with(column, types[column]);
            column += 1;
        }
        tuple
    }

    /// A column that is [`TypeId::UNKNOWN`] is absent.
    #[inline]
    pub(crate) fn of_columns(types: [TypeId; Self::CAPACITY]) -> Self {
        Self(u64::from_be_bytes(types.map(|ty| ty.0)))
    }

    /// `None` if there are too many types for any operator.
    #[inline]
    pub fn collect(types: impl Iterator<Item = TypeId>) -> Option<Self> {
        // Inverted, so that the zeros that are shifted in become `ABSENT`.
        let (count, inverse) =
            types.fold((0, 0u64), |(count, bits), ty| (count + 1, bits << 8 | u64::from(!ty.0)));
        let unused = Self::CAPACITY.checked_sub(count)?;
        Some(Self(!inverse.unbounded_shl(8 * unused as u32)))
    }

    const fn shift(column: usize) -> usize {
        8 * (Self::CAPACITY - 1 - column)
    }

    pub(super) const fn mask(column: usize) -> u64 {
        0xFF << Self::shift(column)
    }

    #[inline]
    pub(super) const fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub const fn with(self, column: usize, ty: TypeId) -> Self {
        Self(self.0 & !Self::mask(column) | (ty.0 as u64) << Self::shift(column))
    }

    #[inline]
    pub fn get(self, column: usize) -> Option<TypeId> {
        let byte = (self.0 >> Self::shift(column)) as u8;
        (byte != Self::ABSENT).then_some(TypeId(byte))
    }

    pub fn types(self) -> impl Iterator<Item = TypeId> {
        (0..Self::CAPACITY).map_while(move |column| self.get(column))
    }
}

/// A tuple in which some columns match any type.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub tuple: Tuple,
    wild: u64,
}

impl Pattern {
    pub const fn exact(tuple: Tuple) -> Self {
        Self { tuple, wild: 0 }
    }

    pub const fn with_wild(self, column: usize) -> Self {
        Self { wild: self.wild | Tuple::mask(column), ..self }
    }

    pub const fn is_exact(self) -> bool {
        self.wild == 0
    }

    pub const fn is_wild(self, column: usize) -> bool {
        self.wild >> Tuple::shift(column) & 1 == 1
    }

    pub const fn matches(self, tuple: Tuple) -> bool {
        (self.tuple.0 ^ tuple.0) & !self.wild == 0
    }

    /// The columns in which `tuple` does not match.
    pub fn differences(self, tuple: Tuple) -> impl Iterator<Item = usize> {
        (0..Tuple::CAPACITY).filter(move |&column| {
            !self.is_wild(column) && self.tuple.get(column) != tuple.get(column)
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    pub tuple: Tuple,
    pub since: VersionId,
    pub lacked_by: Devices,
    pub any_of: &'static [Features],
    /// One number for each of the operator's `size_columns`.
    pub sizes: &'static [i64],
}

pub const fn row(types: &[TypeId], since: VersionId, any_of: &'static [Features]) -> Row {
    Row { tuple: Tuple::of(types), since, lacked_by: Devices::NONE, any_of, sizes: &[] }
}

impl Row {
    pub const fn sized(self, sizes: &'static [i64]) -> Self {
        Self { sizes, ..self }
    }

    pub const fn lacked_by(self, lacked_by: Devices) -> Self {
        Self { lacked_by, ..self }
    }

    #[inline]
    pub fn is_on(&self, target: &Target) -> bool {
        self.is_enabled(target) && !self.lacked_by.overlaps(target.device)
    }

    /// Whether the target's version, profiles and extensions have it, whatever its device.
    #[inline]
    pub fn is_enabled(&self, target: &Target) -> bool {
        self.alternatives().any(|alternative| alternative.is_on(target))
    }

    #[inline]
    pub fn alternatives(&self) -> impl Iterator<Item = Alternative> + Clone {
        self.any_of.iter().map(|&features| Alternative { since: self.since, features })
    }
}

/// Rows that LLVM shipped and the specification lacks.
pub struct Legacy {
    pub reason: &'static str,
    pub instead: &'static str,
    pub rows: &'static [Row],
}
