//! One operation, as the validator takes it. Everything is borrowed from the caller.

use core::fmt::Display;

use crate::rules::{Along, ListKind, Neighbours, Num};
use crate::tables::{Attribute, EnumInfo, EnumValue, Presence, Tables, TypeClass, TypeId};
use crate::text::lazy;

pub struct Operation<'a> {
    pub operands: &'a [Value<'a>],
    pub results: &'a [Value<'a>],
    /// One for each attribute of the operator, in its order.
    pub attributes: &'a [AttributeValue<'a>],
    /// How many graphs of TOSA operators enclose it.
    pub nesting: usize,
    /// Whether its file lets -1 stand for a size that is to be worked out.
    pub wildcards: bool,
    /// `None` if it stands in no graph.
    pub neighbours: Option<&'a dyn Neighbours>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element<'a> {
    Known(TypeId),
    /// A type that TOSA lacks, as the file spells it.
    Foreign(&'a str),
}

impl<'a> Element<'a> {
    pub fn name(self, tables: &Tables) -> &'a str {
        match self {
            Self::Known(id) => tables[id].name,
            Self::Foreign(name) => name,
        }
    }
}

/// A tensor, or a shape value: one dimension of elements whose class is [`TypeClass::Shape`].
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub element: Element<'a>,
    /// `None` if unranked.
    pub dims: Option<&'a [Num]>,
    /// Present if it is a compile-time constant, even one whose data is not at hand.
    pub elements: Option<&'a dyn Elements>,
}

impl Value<'_> {
    #[inline]
    pub fn is_shape(&self, tables: &Tables) -> bool {
        matches!(self.element, Element::Known(id) if tables[id].class == TypeClass::Shape)
    }

    /// As in `2x?xfp32` and `shape<4>`.
    pub fn display(self, tables: &Tables) -> impl Display {
        lazy(move |f| {
            match self.dims {
                Some([length]) if self.is_shape(tables) => return write!(f, "shape<{length}>"),
                Some(dims) => dims.iter().try_for_each(|size| write!(f, "{size}x"))?,
                None => f.write_str("*x")?,
            }
            f.write_str(self.element.name(tables))
        })
    }
}

/// The data of a constant, decoded when asked for. An answer that cannot be had is unknown.
pub trait Elements {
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
}

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub least: Num,
    pub greatest: Num,
    pub has_zero: bool,
    pub is_finite: bool,
}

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

#[derive(Clone, Copy)]
pub enum AttributeValue<'a> {
    Absent,
    Bool(bool),
    /// With its type, if the file states one.
    Number(Num, Option<Element<'a>>),
    Integers(&'a [Num]),
    /// A bare word, such as the value of an enum.
    Word(&'a str),
    /// A string or a symbol.
    Text(&'a [u8]),
    Type(Element<'a>),
    Tensor(Value<'a>),
    Graph {
        inputs: &'a [Value<'a>],
        outputs: &'a [Value<'a>],
    },
    /// Something that no TOSA attribute can be.
    Other,
}

impl AttributeValue<'_> {
    #[inline]
    pub fn or_default(self, attribute: &Attribute) -> Self {
        match (self, attribute.presence) {
            (Self::Absent, Presence::DefaultBool(value)) => Self::Bool(value),
            (Self::Absent, Presence::DefaultInt(value)) => Self::Number(Num::Int(value), None),
            (Self::Absent, Presence::DefaultName(name)) => Self::Word(name),
            _ => self,
        }
    }

    #[inline]
    pub fn member_of(self, info: &'static EnumInfo) -> Option<&'static EnumValue> {
        let name = match self {
            Self::Word(word) => word.as_bytes(),
            Self::Text(text) => text,
            _ => return None,
        };
        info.values.iter().find(|value| value.name.as_bytes() == name)
    }
}
