//! Tensors, shapes and lists of them, as rules see them.

use core::fmt::{self, Display, Formatter};

use super::sequence::{computed, of_kind, position};
use super::{Facts, List, ListKind, Num, Numbers, Sequence, Truth, Type};
use crate::Tensor;
use crate::validate::{Data, Element, Elements, Side, Summary};

/// Which argument of its operation a value is, as messages name it.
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

/// Where an operand comes from. In compiled rules it is a constant, which costs nothing until a
/// problem needs the [`ArgumentSlot`].
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub role: Role,
    /// Among the operator's inputs, outputs or attributes.
    pub index: u8,
    pub item: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
    Attribute,
    /// What the graph in an attribute takes or yields.
    Graph,
    AllInputs,
    AllOutputs,
}

impl Origin {
    #[inline]
    pub fn new(role: Role, index: usize) -> Self {
        Self { role, index: index as u8, item: None }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Tensor(&'a Tensor<'a>),
    /// An attribute that is a list of integers, or the default of an input.
    List(Numbers<'a>),
    /// An optional argument that was left out.
    Absent,
    /// An argument whose fault has been reported. Nothing is known of it.
    Faulty,
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) origin: Origin,
    pub(super) source: Source<'a>,
}

impl<'a> Operand<'a> {
    pub(super) fn place(self) -> ArgumentSlot {
        let (operator, Origin { role, index, item }) = (self.facts.operator, self.origin);
        let index = usize::from(index);
        let name = match role {
            Role::Input => operator.inputs[index].name,
            Role::Output => operator.outputs[index].name,
            Role::Attribute | Role::Graph => operator.attributes[index].name,
            Role::AllInputs => "operands",
            Role::AllOutputs => "results",
        };
        let result = (role == Role::Output).then(|| {
            let count = self.facts.operation.outputs.len();
            let first = Side::Outputs.range(operator.outputs, index, count).start;
            (first as u32).saturating_add(item.unwrap_or(0))
        });
        ArgumentSlot { name, item, result, is_attribute: role == Role::Attribute }
    }

    pub fn is_present(self) -> Truth {
        (!matches!(self.source, Source::Absent)).into()
    }

    #[inline]
    pub fn is_constant(self) -> Truth {
        match self.source {
            Source::Tensor(tensor) => tensor.is_constant().into(),
            Source::List(_) => Truth::True,
            Source::Absent => Truth::False,
            Source::Faulty => Truth::Unknown,
        }
    }

    #[inline]
    pub fn rank(self) -> Num {
        self.shape().length()
    }

    /// `None` if its rank is unknown.
    #[inline(always)]
    pub(super) fn dims(self) -> Option<Numbers<'a>> {
        match self.source {
            Source::Tensor(tensor) => tensor.dims,
            Source::List(items) => Some(Numbers::One(items.len() as i64)),
            Source::Absent | Source::Faulty => None,
        }
    }

    #[inline]
    pub fn shape(self) -> impl List + use<'a> {
        self.dims()
    }

    /// The size of an axis, if the operand is a tensor that has the axis, in a common kind of slice.
    #[inline(always)]
    pub(super) fn stated_dim(self, axis: usize) -> Option<Num> {
        let Source::Tensor(tensor) = self.source else { return None };
        match tensor.dims {
            Some(Numbers::Ints(sizes)) => sizes.get(axis).copied().map(Num::Int),
            Some(Numbers::Nums(sizes)) => sizes.get(axis).copied(),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn dim(self, axis: impl Into<Num>) -> Num {
        #[inline(never)]
        fn any_dim(dims: Option<Numbers<'_>>, axis: Num) -> Num {
            dims.at(axis)
        }
        let axis = axis.into();
        // A negative axis becomes one that no tensor has.
        let stated = axis.int().and_then(|axis| self.stated_dim(axis as usize));
        stated.unwrap_or_else(|| any_dim(self.dims(), axis))
    }

    #[inline]
    pub fn size(self) -> Num {
        /// Out of line, since most of the values that rules read are vectors.
        #[inline(never)]
        fn product(tensor: &Tensor<'_>) -> Num {
            tensor.dims.product()
        }
        match self.source {
            Source::List(items) => Num::count(items.len()),
            Source::Tensor(Tensor { dims: Some(Numbers::Ints([length])), .. }) => Num::Int(*length),
            Source::Tensor(Tensor { dims: Some(Numbers::Nums([length])), .. }) => *length,
            Source::Tensor(tensor) => product(tensor),
            Source::Absent | Source::Faulty => Num::Unknown,
        }
    }

    #[inline]
    pub fn element(self) -> Type {
        let tables = self.facts.tables;
        let Source::Tensor(tensor) = self.source else { return Type::new(tables, None) };
        match tensor.element_in(tables) {
            Element::Known(id) => Type::new(tables, Some(id)),
            Element::Foreign(_) => Type::new(tables, None),
        }
    }

    #[inline]
    pub fn values(self) -> impl List + use<'a> {
        of_kind(self.size(), move |index| self.element_at(index), move || self.kind())
    }

    #[inline(always)]
    pub(super) fn element_at(self, index: usize) -> Num {
        #[inline(never)]
        fn of_tensor(tensor: &Tensor<'_>, index: usize) -> Num {
            match tensor.data {
                Data::Stored(stored) => stored.at(index),
                _ => tensor.at(index),
            }
        }
        match self.source {
            Source::List(items) => items.get(index),
            Source::Tensor(tensor) => of_tensor(tensor, index),
            Source::Absent | Source::Faulty => Num::Unknown,
        }
    }

    pub(super) fn kind(self) -> ListKind {
        match self.source {
            Source::Tensor(tensor) => tensor.elements().map_or(ListKind::Uniform, Elements::kind),
            Source::List(_) => ListKind::Stored,
            Source::Absent | Source::Faulty => ListKind::Uniform,
        }
    }

    /// The only element of a tensor of shape `[1]`.
    #[inline]
    pub fn value(self) -> Num {
        self.values().at(0)
    }

    fn summary(self) -> Option<Summary> {
        match self.source {
            Source::Tensor(tensor) => tensor.elements()?.summary(),
            Source::List(items) => Summary::of(items.iter()),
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
            Source::Tensor(tensor) => tensor.elements().and_then(Elements::has_repeats).into(),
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
            Source::Tensor(tensor) => tensor.without_data().fmt(f),
            Source::List(_) => self.values().show().fmt(f),
            Source::Absent => f.write_str("nothing"),
            Source::Faulty => f.write_str("?"),
        }
    }
}

/// An argument that is a list, or the inputs or outputs of a graph.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) origin: Origin,
    /// `None` if the argument is faulty.
    pub(super) values: Option<&'a [Tensor<'a>]>,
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
            .map_or(Source::Faulty, |all| all.get(index).map_or(Source::Absent, Source::Tensor));
        let origin = Origin { item: Some(index as u32), ..self.origin };
        Operand { facts: self.facts, origin, source }
    }
}

impl<'a> Operands<'a> {
    pub fn at(self, index: impl Into<Num>) -> Operand<'a> {
        let unknown = Operand { facts: self.facts, origin: self.origin, source: Source::Faulty };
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
