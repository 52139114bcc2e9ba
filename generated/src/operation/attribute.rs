//! The value that a caller gives an attribute.

use super::Tensor;
use crate::ElementType;
use crate::any::Type;

/// The value of an attribute. Each but a graph converts from what it holds, and so does a variant
/// of an enum such as [`RoundingMode`](crate::RoundingMode).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AttributeValue<'a> {
    /// A flag, such as `per_channel`.
    Bool(bool),
    /// An integer, such as `axis`.
    Int(i64),
    /// A floating-point number, such as `max_val`.
    Float(f64),
    /// A list of integers, such as `pad`.
    Ints(&'a [i64]),
    /// A string, the name of an enum's value, or the name of a type.
    Text(&'a str),
    /// An element type, such as `acc_type`.
    Type(Type),
    /// A constant tensor, such as the `values` of `const`.
    Tensor(Tensor<'a>),
    /// A nested graph, of which the operator sees only what it takes and yields.
    Graph {
        /// What it takes.
        inputs: &'a [Tensor<'a>],
        /// What it yields.
        outputs: &'a [Tensor<'a>],
    },
}

macro_rules! from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for AttributeValue<'a> {
            #[inline]
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
from! {
    bool => Bool, i64 => Int, f64 => Float, &'a [i64] => Ints, &'a str => Text,
    Type => Type, ElementType => Type, Tensor<'a> => Tensor
}

impl<'a, const N: usize> From<&'a [i64; N]> for AttributeValue<'a> {
    #[inline]
    fn from(values: &'a [i64; N]) -> Self {
        Self::Ints(values)
    }
}
