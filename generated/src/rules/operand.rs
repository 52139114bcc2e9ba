//! Tensors, shapes and lists of them, as rules see them.

use core::fmt::{self, Display, Formatter};

use super::sequence::{computed, of_kind, position};
use super::{Facts, List, ListKind, Num, Sequence, Truth, Type};
use crate::validate::{Element, Summary, Value};

/// Which argument of its operation a value is.
#[derive(Clone, Copy)]
pub struct ArgumentSlot {
    pub name: &'static str,
    /// Its position, if the argument is a list.
    pub item: Option<u32>,
    /// Its index among the operation's results, if it is one.
    pub result: Option<u32>,
    pub is_attribute: bool,
}

impl ArgumentSlot {
    pub const fn new(name: &'static str) -> Self {
        Self { name, item: None, result: None, is_attribute: false }
    }
}

impl Display for ArgumentSlot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.item.map_or(Ok(()), |item| write!(f, "[{item}]"))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Value(&'a Value<'a>),
    /// An attribute that is a list of integers.
    Integers(&'a [Num]),
    /// An optional argument that was left out.
    Absent,
    /// An argument whose fault has been reported. Nothing is known of it.
    Faulty,
}

impl Source<'_> {
    /// Out of line, since most of the values that rules read are vectors.
    #[inline(never)]
    fn product(self) -> Num {
        let Self::Value(value) = self else { return Num::Unknown };
        value.dims.product()
    }
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) place: ArgumentSlot,
    pub(super) source: Source<'a>,
}

impl<'a> Operand<'a> {
    pub fn is_present(self) -> Truth {
        (!matches!(self.source, Source::Absent)).into()
    }

    pub fn is_constant(self) -> Truth {
        match self.source {
            Source::Value(value) => value.elements.is_some().into(),
            Source::Integers(_) => Truth::True,
            Source::Absent => Truth::False,
            Source::Faulty => Truth::Unknown,
        }
    }

    #[inline]
    pub fn rank(self) -> Num {
        self.shape().length()
    }

    /// Its sizes, if it is a ranked tensor.
    #[inline]
    pub(super) fn dims(self) -> Option<&'a [Num]> {
        let Source::Value(value) = self.source else { return None };
        value.dims
    }

    #[inline]
    pub fn shape(self) -> impl List + use<'a> {
        let (rank, dims, only) = match self.source {
            Source::Value(value) => (value.dims.length(), value.dims, Num::Unknown),
            Source::Integers(items) => (Num::Int(1), None, Num::count(items.len())),
            Source::Absent | Source::Faulty => (Num::Unknown, None, Num::Unknown),
        };
        computed(rank, move |axis| dims.item(axis).or(only))
    }

    #[inline]
    pub fn dim(self, axis: impl Into<Num>) -> Num {
        self.shape().at(axis)
    }

    #[inline]
    pub fn size(self) -> Num {
        match self.source {
            Source::Integers(items) => Num::count(items.len()),
            Source::Value(Value { dims: Some([length]), .. }) => *length,
            _ => self.source.product(),
        }
    }

    pub fn element(self) -> Type {
        match self.source {
            Source::Value(Value { element: Element::Known(id), .. }) => {
                Type::new(self.facts.tables, Some(*id))
            }
            _ => Type::new(self.facts.tables, None),
        }
    }

    #[inline]
    pub fn values(self) -> impl List + use<'a> {
        of_kind(self.size(), move |index| self.element_at(index), move || self.kind())
    }

    #[inline]
    pub(super) fn element_at(self, index: usize) -> Num {
        match self.source {
            Source::Value(Value { elements: Some(elements), .. }) => elements.at(index),
            Source::Integers(items) => Some(items).item(index),
            _ => Num::Unknown,
        }
    }

    pub(super) fn kind(self) -> ListKind {
        match self.source {
            Source::Value(Value { elements: Some(elements), .. }) => elements.kind(),
            Source::Integers(_) => ListKind::Stored,
            _ => ListKind::Uniform,
        }
    }

    /// The only element of a tensor of shape `[1]`.
    #[inline]
    pub fn value(self) -> Num {
        self.values().at(0)
    }

    #[inline]
    fn summary(self) -> Option<Summary> {
        match self.source {
            Source::Value(value) => value.elements?.summary(),
            Source::Integers(items) => Summary::of(items.iter().copied()),
            Source::Absent | Source::Faulty => None,
        }
    }

    #[inline]
    pub fn least(self) -> Num {
        self.summary().map_or(Num::Unknown, |summary| summary.least)
    }

    #[inline]
    pub fn greatest(self) -> Num {
        self.summary().map_or(Num::Unknown, |summary| summary.greatest)
    }

    pub fn has_zero(self) -> Truth {
        self.summary().map(|summary| summary.has_zero).into()
    }

    pub fn is_finite(self) -> Truth {
        self.summary().map(|summary| summary.is_finite).into()
    }

    /// Whether some value occurs twice along the last dimension.
    pub fn has_repeats(self) -> Truth {
        match self.source {
            Source::Value(value) => {
                value.elements.and_then(|elements| elements.has_repeats()).into()
            }
            _ => Truth::Unknown,
        }
    }

    fn same_type(self, other: Self) -> Truth {
        self.element().is(other.element()).and(|| self.shape().is(other.shape()))
    }
}

/// Shows the type.
impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.source {
            Source::Value(value) => value.display(self.facts.tables).fmt(f),
            Source::Integers(_) => self.values().show().fmt(f),
            Source::Absent => f.write_str("nothing"),
            Source::Faulty => f.write_str("?"),
        }
    }
}

/// An argument that is a list, or the inputs or outputs of a graph.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub(super) facts: &'a Facts<'a>,
    /// The place of the first item.
    pub(super) place: ArgumentSlot,
    /// `None` if the argument is faulty.
    pub(super) values: Option<&'a [Value<'a>]>,
}

impl<'a> Sequence for Operands<'a> {
    type Item = Operand<'a>;

    #[inline]
    fn length(self) -> Num {
        self.values.map_or(Num::Unknown, |values| Num::count(values.len()))
    }

    #[inline]
    fn item(self, index: usize) -> Operand<'a> {
        let source = self
            .values
            .map_or(Source::Faulty, |all| all.get(index).map_or(Source::Absent, Source::Value));
        let result = self.place.result.map(|first| first.saturating_add(index as u32));
        Operand {
            facts: self.facts,
            place: ArgumentSlot { item: Some(index as u32), result, ..self.place },
            source,
        }
    }
}

impl<'a> Operands<'a> {
    pub fn at(self, index: impl Into<Num>) -> Operand<'a> {
        let unknown = Operand { facts: self.facts, place: self.place, source: Source::Faulty };
        position(index.into(), Num::Unknown).map_or(unknown, |index| self.item(index))
    }

    /// Whether both lists have the same element types and shapes.
    pub fn same_types(self, other: Self) -> Truth {
        let pairs = || Num::Int(0).until(self.length()).all(|i| self.at(i).same_type(other.at(i)));
        self.length().is(other.length()).and(pairs)
    }

    /// The values of all the items, one after the other.
    pub fn join(self) -> impl List + use<'a> {
        computed(self.map(Operand::size).sum(), move |index| {
            let mut rest = Num::count(index);
            for operand in self.items().into_iter().flatten() {
                if rest.at_least(operand.size()) != Truth::True {
                    return operand.values().at(rest);
                }
                rest = rest - operand.size();
            }
            Num::Unknown
        })
    }
}

impl Display for Operands<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.show().fmt(f)
    }
}

/// An attribute that is a graph.
#[derive(Clone, Copy)]
pub struct Nested<'a> {
    pub(super) inputs: Operands<'a>,
    pub(super) outputs: Operands<'a>,
}

impl<'a> Nested<'a> {
    pub fn inputs(self) -> Operands<'a> {
        self.inputs
    }

    pub fn outputs(self) -> Operands<'a> {
        self.outputs
    }
}
