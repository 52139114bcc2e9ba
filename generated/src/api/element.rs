//! The typed questions about an element type.

use crate::ElementType;
use crate::any::Type;

/// What sort of values a type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// True or false.
    Bool,
    /// Two's complement.
    Integer,
    /// Sign, exponent and mantissa.
    Float,
    /// Values that no rule reads.
    Opaque,
    /// Values that share a scale with their block.
    BlockScaled,
    /// The elements of a shape value.
    Shape,
}

impl ElementType {
    /// The width of one value, not counting a scale that it shares.
    ///
    /// ```
    /// use tosa_tables::{Class, ElementType::I48};
    /// assert_eq!((I48.bits(), I48.class()), (48, Class::Integer));
    /// ```
    pub fn bits(self) -> u32 {
        Type::from(self).bits()
    }

    /// What sort of values it has.
    pub fn class(self) -> Class {
        Type::from(self).class()
    }

    /// How many values along the last dimension share a scale: 1 unless it is block-scaled.
    pub fn block_size(self) -> u32 {
        Type::from(self).block_size()
    }
}
