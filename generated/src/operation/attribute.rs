//! The value of an attribute.

use super::{Element, Tensor};
use crate::ElementType;
use crate::any::Type;
use crate::rules::{Num, Numbers};
use crate::tables::{EnumInfo, EnumValue, Tables};

/// The value of an attribute. Each but a graph converts from what it holds, and so does a variant
/// of an enum such as [`RoundingMode`](crate::RoundingMode).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
// A tag of its own is quicker to test than one that is packed into a tensor.
#[repr(u8)]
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
    /// A string that need not be UTF-8, such as the `implementation_attrs` of `custom`.
    Bytes(&'a [u8]),
    /// In a model, an element type that TOSA lacks, as the file spells it.
    ForeignType(&'a str),
    /// In a model, something that no attribute of TOSA can be.
    Other,
    /// A number whose type a file states.
    #[doc(hidden)]
    Typed(Num, Element<'a>),
    /// A list as a graph holds it. The shape of a variable may have an unknown size.
    #[doc(hidden)]
    List(&'a [Num]),
}

/// The readings of a value that the validator needs, whichever variant holds it.
#[doc(hidden)]
impl<'a> AttributeValue<'a> {
    #[inline]
    pub fn number(&self) -> Option<Num> {
        match *self {
            Self::Int(value) => Some(Num::Int(value)),
            Self::Float(value) => Some(Num::float(value)),
            Self::Typed(value, _) => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn list(&self) -> Option<Numbers<'a>> {
        match *self {
            Self::Ints(items) => Some(Numbers::Ints(items)),
            Self::List(items) => Some(Numbers::Nums(items)),
            _ => None,
        }
    }

    #[inline]
    pub fn text(&self) -> Option<&'a [u8]> {
        match *self {
            Self::Text(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    #[inline]
    pub fn member_of(&self, info: &'static EnumInfo) -> Option<&'static EnumValue> {
        let name = self.text()?;
        info.values.iter().find(|value| value.name.as_bytes() == name)
    }

    /// The element type that it is, or that a caller's text names.
    #[inline]
    pub fn as_type(&self, tables: &Tables) -> Option<Element<'a>> {
        match *self {
            Self::Type(ty) => Some(ty.element_in(tables)),
            Self::ForeignType(name) => Some(Element::Foreign(name)),
            Self::Text(text) => tables.parse_type(text).ok().map(Element::Known),
            _ => None,
        }
    }

    /// The same, or else the type that it stands for as a member of an enum of types.
    #[inline]
    pub fn named_type(&self, info: &'static EnumInfo, tables: &Tables) -> Option<Element<'a>> {
        self.as_type(tables).or_else(|| self.member_of(info)?.ty.map(Element::Known))
    }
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
