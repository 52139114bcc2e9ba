//! What the names in a rule stand for.

use core::fmt::{self, Display, Formatter};

use super::operand::{Origin, Role, Source};
use super::{Budget, Nested, Num, Operand, Operands, Truth};
use crate::tables::{
    AttributeKind, EnumValue, Operator, Presence, Tables, Target, Tuple, TypeClass, TypeId,
    TypeInfo, VersionId,
};
use crate::validate::{Attributes, Faulty, Side};
use crate::{AttributeValue, Operation, Tensor};

/// One operation whose counts of operands and results are right.
pub struct Facts<'a> {
    pub(crate) tables: &'static Tables,
    pub(crate) target: &'a Target,
    pub(crate) operator: &'static Operator,
    pub(crate) operation: &'a Operation<'a>,
    pub(crate) attributes: &'a Attributes<'a>,
    /// The type of each variable, as far as the arguments agree on it.
    pub(crate) types: Tuple,
    pub(crate) sizes: &'static [i64],
    pub(crate) faulty: Faulty,
    /// The inputs and the outputs. A side is empty unless each argument has one sound tensor.
    pub(crate) plain: [&'a [Tensor<'a>]; 2],
    pub(crate) limits: &'static [i64],
    pub(crate) budget: Budget,
}

impl<'a> Facts<'a> {
    #[inline]
    fn list(&self, side: Side, index: usize) -> Operands<'_> {
        let (arguments, tensors) = side.of(self.operator, self.operation);
        let values = tensors.get(side.range(arguments, index, tensors.len()));
        let values = values.filter(|_| !self.faulty.argument(side, index));
        Operands { facts: self, origin: Origin::new(role(side), index), values }
    }

    #[inline(always)]
    fn single(&self, side: Side, index: usize) -> Operand<'_> {
        let plain = self.plain[side as usize].get(index);
        let source = plain.map_or_else(|| self.first_of_list(side, index), Source::Tensor);
        Operand::new(self, Origin::new(role(side), index), source)
    }

    #[cold]
    fn first_of_list(&self, side: Side, index: usize) -> Source<'_> {
        match self.list(side, index).values {
            Some([tensor, ..]) => Source::Tensor(tensor),
            Some([]) => match &self.operator.inputs[index].default {
                Some(default) => Source::Default(default),
                None => Source::Absent,
            },
            None => Source::Faulty,
        }
    }

    #[inline(always)]
    pub fn input(&self, index: usize) -> Operand<'_> {
        self.single(Side::Inputs, index)
    }

    #[inline(always)]
    pub fn output(&self, index: usize) -> Operand<'_> {
        self.single(Side::Outputs, index)
    }

    pub fn input_list(&self, index: usize) -> Operands<'_> {
        self.list(Side::Inputs, index)
    }

    pub fn output_list(&self, index: usize) -> Operands<'_> {
        self.list(Side::Outputs, index)
    }

    /// Every input, in order.
    pub fn operands(&self) -> Operands<'_> {
        self.side(Side::Inputs, Role::AllInputs)
    }

    pub fn results(&self) -> Operands<'_> {
        self.side(Side::Outputs, Role::AllOutputs)
    }

    fn side(&self, side: Side, role: Role) -> Operands<'_> {
        let (arguments, tensors) = side.of(self.operator, self.operation);
        let is_sound = (0..arguments.len()).all(|index| !self.faulty.argument(side, index));
        Operands { facts: self, origin: Origin::new(role, 0), values: is_sound.then_some(tensors) }
    }

    /// What `given` makes of an attribute, or `default` of one that is left out, unless it is faulty.
    #[inline(always)]
    fn attribute<T>(
        &self,
        index: usize,
        given: impl FnOnce(&'a AttributeValue<'a>) -> Option<T>,
        default: impl FnOnce(Presence) -> Option<T>,
    ) -> Option<T> {
        match self.attributes.get(index) {
            _ if self.faulty.attribute(index) => None,
            Some(value) => given(value),
            None => default(self.operator.attributes[index].presence),
        }
    }

    #[inline]
    pub fn flag(&self, index: usize) -> Truth {
        let given = |value: &AttributeValue<'_>| Some(matches!(value, AttributeValue::Bool(true)));
        let default = |presence| match presence {
            Presence::DefaultBool(value) => Some(value),
            _ => None,
        };
        self.attribute(index, given, default).into()
    }

    #[inline]
    pub fn number(&self, index: usize) -> Num {
        let default = |presence| match presence {
            Presence::DefaultInt(value) => Some(Num::Int(value)),
            _ => None,
        };
        // Where its type variable is bool, it is given as a flag.
        let number = |value: &AttributeValue<'a>| match *value {
            AttributeValue::Bool(flag) => Some(Num::Int(flag.into())),
            _ => value.number(),
        };
        self.attribute(index, number, default).unwrap_or(Num::Unknown)
    }

    pub fn choice(&self, index: usize) -> Choice {
        let AttributeKind::Enum(info) = self.operator.attributes[index].kind else {
            return Choice(None);
        };
        let default = |presence| match presence {
            Presence::DefaultName(name) => AttributeValue::Text(name).member_of(info),
            _ => None,
        };
        Choice(self.attribute(index, |value| value.member_of(info), default))
    }

    #[inline(always)]
    pub fn tensor(&self, index: usize) -> Operand<'_> {
        let origin = Origin::new(Role::Attribute, index);
        match self.attributes.get(index) {
            _ if self.faulty.attribute(index) => Operand::new(self, origin, Source::Faulty),
            Some(value) => Operand::of_attribute(self, index, value),
            None => Operand::new(self, origin, Source::Absent),
        }
    }

    pub fn graph(&self, index: usize) -> Nested<'_> {
        let given = |value: &'a AttributeValue<'a>| match *value {
            AttributeValue::Graph { inputs, outputs } => Some((inputs, outputs)),
            _ => None,
        };
        let (inputs, outputs) = self.attribute(index, given, |_| None).unzip();
        let origin = Origin::new(Role::Graph, index);
        let list = |values| Operands { facts: self, origin, values };
        Nested { inputs: list(inputs), outputs: list(outputs) }
    }

    #[inline]
    pub fn variable(&self, index: usize) -> Type {
        Type::new(self.tables, self.types.get(index))
    }

    #[inline]
    pub fn ty(&self, id: TypeId) -> Type {
        Type::new(self.tables, Some(id))
    }

    pub fn size(&self, index: usize) -> Num {
        self.sizes.get(index).map_or(Num::Unknown, |size| Num::Int(*size))
    }

    #[inline]
    pub fn limit(&self, index: usize) -> Num {
        Num::Int(self.limits[index])
    }

    pub fn level(&self) -> &'static str {
        self.tables[self.target.level].name
    }

    pub fn version(&self) -> VersionId {
        self.target.version
    }

    pub fn nesting(&self) -> Num {
        Num::count(self.operation.nesting)
    }

    pub fn wildcards(&self) -> Truth {
        self.operation.wildcards.into()
    }
}

#[inline]
fn role(side: Side) -> Role {
    match side {
        Side::Inputs => Role::Input,
        Side::Outputs => Role::Output,
    }
}

/// An element type, unless the arguments leave it open.
#[derive(Clone, Copy)]
pub struct Type {
    tables: &'static Tables,
    id: Option<TypeId>,
}

impl Type {
    #[inline]
    pub(super) fn new(tables: &'static Tables, id: Option<TypeId>) -> Self {
        Self { tables, id }
    }

    #[inline]
    fn info(self) -> Option<&'static TypeInfo> {
        self.id.map(|id| &self.tables[id])
    }

    #[inline]
    pub fn is(self, other: Self) -> Truth {
        self.id.zip(other.id).map(|(a, b)| a == b).into()
    }

    fn has_class(self, test: impl FnOnce(TypeClass) -> bool) -> Truth {
        self.info().map(|info| test(info.class)).into()
    }

    pub fn is_integer(self) -> Truth {
        self.has_class(|class| class == TypeClass::Integer)
    }

    pub fn is_float(self) -> Truth {
        self.has_class(|class| matches!(class, TypeClass::Float { .. }))
    }

    pub fn is_block_scaled(self) -> Truth {
        self.has_class(|class| class == TypeClass::BlockScaled)
    }

    pub fn bits(self) -> Num {
        self.info().map_or(Num::Unknown, |info| Num::Int(info.bits.into()))
    }

    pub fn block(self) -> Num {
        self.info().map_or(Num::Unknown, |info| Num::Int(info.block.into()))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.info().map_or("?", |info| info.name))
    }
}

/// The value of an enum attribute.
#[derive(Clone, Copy)]
pub struct Choice(Option<&'static EnumValue>);

impl Choice {
    #[inline]
    pub fn is(self, name: &str) -> Truth {
        self.0.map(|value| value.name == name).into()
    }

    pub fn number(self) -> Num {
        self.0.map_or(Num::Unknown, |value| Num::Int(value.number))
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.map_or("?", |value| value.name))
    }
}
