//! Tensors, shapes and lists of them, as rules see them.

use core::fmt::{self, Display, Formatter};

use super::sequence::{computed, of_kind, position};
use super::{Facts, List, ListKind, Num, Numbers, Sequence, Truth, Type};
use crate::validate::{Data, Element, Elements, Side, Summary};
use crate::{AttributeValue, Tensor};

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

/// What an operand is. It fits two registers, so the general cases below can be out of line.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Tensor(&'a Tensor<'a>),
    /// An attribute that is a list of integers.
    List(&'a AttributeValue<'a>),
    /// The one element that stands for an input that was left out.
    Default(&'a Num),
    /// An optional argument that was left out.
    Absent,
    /// An argument whose fault has been reported. Nothing is known of it.
    Faulty,
}

impl<'a> Source<'a> {
    #[inline]
    fn list(self) -> Option<Numbers<'a>> {
        match self {
            Self::List(value) => value.list(),
            Self::Default(item) => Some(Numbers::Nums(core::slice::from_ref(item))),
            _ => None,
        }
    }

    /// `None` if its rank is unknown.
    #[inline(always)]
    fn dims(self) -> Option<Numbers<'a>> {
        #[inline(never)]
        fn of_list(source: Source<'_>) -> Option<i64> {
            source.list().map(|items| items.len() as i64)
        }
        if let Self::Tensor(tensor) = self { tensor.dims } else { of_list(self).map(Numbers::One) }
    }

    #[cold]
    #[inline(never)]
    fn dim(self, axis: Num) -> Num {
        self.dims().at(axis)
    }

    #[inline(never)]
    fn size(self) -> Num {
        #[inline(never)]
        fn product(source: Source<'_>) -> Num {
            match source.dims() {
                Some(dims) if dims.len() == 1 => dims.get(0),
                dims => dims.product(),
            }
        }
        match self {
            Self::Tensor(Tensor { dims: Some(Numbers::Nums([length])), .. }) => *length,
            _ => product(self),
        }
    }

    /// The items of a shape value that the rules have computed. Empty for any other operand.
    #[inline(always)]
    fn folded(self) -> &'a [Num] {
        match self {
            Self::Tensor(Tensor { data: Data::Given(Numbers::Nums(items)), .. }) => items,
            _ => &[],
        }
    }

    #[inline(never)]
    fn element_at(self, index: usize) -> Num {
        match self {
            Self::Tensor(Tensor { data: Data::Stored(stored), .. }) => stored.at(index),
            Self::Tensor(tensor) => tensor.at(index),
            _ => self.list().item(index),
        }
    }

    #[inline(never)]
    fn value_at(self, index: Num) -> Num {
        match index.int().and_then(|index| self.folded().get(index as usize)) {
            Some(item) => *item,
            None => self.stored_value_at(index),
        }
    }

    #[inline(never)]
    fn stored_value_at(self, index: Num) -> Num {
        position(index, self.size()).map_or_else(|value| value, |index| self.element_at(index))
    }

    #[inline(never)]
    fn first_value(self) -> Num {
        match self {
            Self::Tensor(Tensor {
                dims: Some(Numbers::Nums([Num::Int(1)]) | Numbers::Ints([1])),
                ..
            }) => self.element_at(0),
            _ => self.value_at(Num::Int(0)),
        }
    }

    #[inline(never)]
    fn all_values(self, test: &dyn Fn(Num) -> Truth) -> Truth {
        match self.folded() {
            [] => of_kind(self.size(), |index| self.element_at(index), || self.kind()).all(test),
            items => Truth::all(items.iter().copied().map(test)),
        }
    }

    fn kind(self) -> ListKind {
        match self {
            Self::Tensor(tensor) => tensor.elements().map_or(ListKind::Uniform, Elements::kind),
            Self::List(_) | Self::Default(_) => ListKind::Stored,
            Self::Absent | Self::Faulty => ListKind::Uniform,
        }
    }
}

/// An input, an output or an attribute that is a tensor or a list.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub(super) facts: &'a Facts<'a>,
    pub(super) origin: Origin,
    pub(super) source: Source<'a>,
    /// The items of a [`Source::List`] are in one of these, and both are otherwise empty. So an
    /// index that is in bounds needs no other test.
    ints: &'a [i64],
    nums: &'a [Num],
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub(super) fn new(facts: &'a Facts<'a>, origin: Origin, source: Source<'a>) -> Self {
        Self { facts, origin, source, ints: &[], nums: &[] }
    }

    #[inline(always)]
    pub(super) fn of_attribute(
        facts: &'a Facts<'a>,
        index: usize,
        value: &'a AttributeValue<'a>,
    ) -> Self {
        let list = Self::new(facts, Origin::new(Role::Attribute, index), Source::List(value));
        match value {
            AttributeValue::Ints(ints) => Self { ints, ..list },
            AttributeValue::List(nums) => Self { nums, ..list },
            AttributeValue::Tensor(tensor) => Self { source: Source::Tensor(tensor), ..list },
            _ => Self { source: Source::Absent, ..list },
        }
    }

    /// A fresh copy for a function that is out of line. Made in the branch that calls it, it spares
    /// the other branch from putting the operand in memory.
    #[inline(always)]
    pub(super) fn for_cold_path(self) -> Self {
        Self::new(self.facts, self.origin, self.source)
    }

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
            Source::List(_) | Source::Default(_) => Truth::True,
            Source::Absent => Truth::False,
            Source::Faulty => Truth::Unknown,
        }
    }

    #[inline]
    pub fn rank(self) -> Num {
        self.shape().length()
    }

    #[inline(always)]
    pub(super) fn dims(self) -> Option<Numbers<'a>> {
        self.source.dims()
    }

    #[inline]
    pub fn shape(self) -> impl List + use<'a> {
        self.dims()
    }

    /// The size of an axis, if it can be read in a few instructions.
    #[inline(always)]
    pub(super) fn quick_dim(self, axis: usize) -> Option<Num> {
        match (self.source, self.ints.len() + self.nums.len()) {
            (_, length @ 1..) => (axis == 0).then_some(Num::count(length)),
            (Source::Tensor(tensor), _) => tensor.dims.quick_item(axis),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn dim(self, axis: impl Into<Num>) -> Num {
        let axis = axis.into();
        // A negative axis becomes one that no tensor has.
        let quick = axis.int().and_then(|axis| self.quick_dim(axis as usize));
        quick.unwrap_or_else(|| self.source.dim(axis))
    }

    #[inline(always)]
    pub fn size(self) -> Num {
        match self.ints.len() + self.nums.len() {
            0 => self.source.size(),
            length => Num::count(length),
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
        Values(self)
    }

    pub(super) fn element_at(self, index: usize) -> Num {
        self.source.element_at(index)
    }

    pub(super) fn kind(self) -> ListKind {
        self.source.kind()
    }

    /// The only element of a tensor of shape `[1]`.
    #[inline]
    pub fn value(self) -> Num {
        self.source.first_value()
    }

    fn summary(self) -> Option<Summary> {
        match self.source {
            Source::Tensor(tensor) => tensor.elements()?.summary(),
            other => Summary::of(other.list()?.iter()),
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

/// The elements of an operand.
#[derive(Clone, Copy)]
struct Values<'a>(Operand<'a>);

impl Sequence for Values<'_> {
    type Item = Num;

    #[inline(always)]
    fn length(self) -> Num {
        self.0.size()
    }

    #[inline(always)]
    fn item(self, index: usize) -> Num {
        self.quick_item(index).unwrap_or_else(|| self.0.source.element_at(index))
    }

    #[inline(always)]
    fn quick_item(self, index: usize) -> Option<Num> {
        self.0.ints.get(index).copied().map(Num::Int).or_else(|| self.0.nums.get(index).copied())
    }

    #[inline(always)]
    fn checked_item(self, index: Num) -> Result<Num, Num> {
        Ok(self.0.source.value_at(index))
    }

    fn kind(self) -> ListKind {
        self.0.source.kind()
    }

    #[inline(always)]
    fn all(self, test: impl Fn(Num) -> Truth) -> Truth {
        match (self.0.ints, self.0.nums) {
            ([], []) => self.0.source.all_values(&test),
            ([], nums) => Truth::all(nums.iter().map(|item| test(*item))),
            (ints, _) => Truth::all(ints.iter().map(|item| test(Num::Int(*item)))),
        }
    }
}

/// Shows the type.
impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.source {
            Source::Tensor(tensor) => tensor.without_data().fmt(f),
            Source::List(_) | Source::Default(_) => self.values().show().fmt(f),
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
        Operand::new(self.facts, origin, source)
    }
}

impl<'a> Operands<'a> {
    pub fn at(self, index: impl Into<Num>) -> Operand<'a> {
        let unknown = Operand::new(self.facts, self.origin, Source::Faulty);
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
