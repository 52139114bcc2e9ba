//! What the names in a rule stand for.

use core::fmt::{self, Display, Formatter};

use super::operand::Source;
use super::{ArgumentSlot, Nested, Num, Operand, Operands, Truth};
use crate::tables::{
    AttributeKind, EnumValue, Operator, Tables, Target, Tuple, TypeClass, TypeId, TypeInfo,
    VersionId,
};
use crate::validate::{AttributeValue, Faulty, Operation, Side, Value};

/// One operation whose counts of operands and results are right.
pub struct Facts<'a> {
    pub(crate) tables: &'static Tables,
    pub(crate) target: &'a Target,
    pub(crate) operator: &'static Operator,
    pub(crate) operation: &'a Operation<'a>,
    /// The type of each variable, as far as the arguments agree on it.
    pub(crate) types: Tuple,
    pub(crate) sizes: &'static [i64],
    pub(crate) faulty: Faulty,
}

impl<'a> Facts<'a> {
    #[inline]
    fn list(&self, side: Side, index: usize) -> Operands<'_> {
        let (arguments, values) = side.of(self.operator, self.operation);
        let range = side.range(arguments, index, values.len());
        let result = (side == Side::Outputs).then_some(range.start as u32);
        Operands {
            facts: self,
            place: ArgumentSlot { result, ..ArgumentSlot::new(arguments[index].name) },
            values: values.get(range).filter(|_| !self.faulty.argument(side, index)),
        }
    }

    #[inline]
    fn single(&self, side: Side, index: usize) -> Operand<'_> {
        let (arguments, values) = side.of(self.operator, self.operation);
        let result = (side == Side::Outputs).then_some(index as u32);
        if arguments.len() != values.len() || self.faulty.argument(side, index) {
            return self.first_of_list(side, index);
        }
        let place = ArgumentSlot { result, ..ArgumentSlot::new(arguments[index].name) };
        Operand { facts: self, place, source: Source::Value(&values[index]) }
    }

    #[cold]
    fn first_of_list(&self, side: Side, index: usize) -> Operand<'_> {
        let list = self.list(side, index);
        let source = match list.values {
            Some([value, ..]) => Source::Value(value),
            Some([]) => match &self.operator.inputs[index].default {
                Some(default) => Source::Integers(core::slice::from_ref(default)),
                None => Source::Absent,
            },
            None => Source::Faulty,
        };
        Operand { facts: self, place: list.place, source }
    }

    #[inline]
    pub fn input(&self, index: usize) -> Operand<'_> {
        self.single(Side::Inputs, index)
    }

    #[inline]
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
        self.side(Side::Inputs, ArgumentSlot::new("operands"))
    }

    pub fn results(&self) -> Operands<'_> {
        self.side(Side::Outputs, ArgumentSlot::new("results"))
    }

    fn side(&self, side: Side, place: ArgumentSlot) -> Operands<'_> {
        let (arguments, values) = side.of(self.operator, self.operation);
        let is_sound = (0..arguments.len()).all(|index| !self.faulty.argument(side, index));
        Operands { facts: self, place, values: is_sound.then_some(values) }
    }

    /// The attribute or its default, unless it is faulty.
    #[inline]
    fn attribute(&self, index: usize) -> Option<AttributeValue<'a>> {
        let value = self.operation.attributes[index].or_default(&self.operator.attributes[index]);
        (!self.faulty.attribute(index)).then_some(value)
    }

    #[inline]
    pub fn flag(&self, index: usize) -> Truth {
        match self.attribute(index) {
            Some(AttributeValue::Bool(value)) => value.into(),
            _ => Truth::Unknown,
        }
    }

    #[inline]
    pub fn number(&self, index: usize) -> Num {
        match self.attribute(index) {
            Some(AttributeValue::Number(value, _)) => value,
            _ => Num::Unknown,
        }
    }

    #[inline]
    pub fn choice(&self, index: usize) -> Choice {
        match (&self.operator.attributes[index].kind, self.attribute(index)) {
            (AttributeKind::Enum(info), Some(value)) => Choice(value.member_of(info)),
            _ => Choice(None),
        }
    }

    #[inline]
    pub fn tensor(&self, index: usize) -> Operand<'_> {
        let source = match &self.operation.attributes[index] {
            _ if self.faulty.attribute(index) => Source::Faulty,
            AttributeValue::Tensor(value) => Source::Value(value),
            AttributeValue::Integers(items) => Source::Integers(items),
            _ => Source::Absent,
        };
        let place = ArgumentSlot {
            is_attribute: true,
            ..ArgumentSlot::new(self.operator.attributes[index].name)
        };
        Operand { facts: self, place, source }
    }

    pub fn graph(&self, index: usize) -> Nested<'_> {
        let (inputs, outputs) = match self.attribute(index) {
            Some(AttributeValue::Graph { inputs, outputs }) => (Some(inputs), Some(outputs)),
            _ => (None, None),
        };
        let place = ArgumentSlot::new(self.operator.attributes[index].name);
        let list = |values: Option<&'a [Value<'a>]>| Operands { facts: self, place, values };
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
        Num::Int(self.tables[self.target.level].limits[index])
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

/// An element type, unless the arguments leave it open.
#[derive(Clone, Copy)]
pub struct Type(Option<(TypeId, &'static TypeInfo)>);

impl Type {
    #[inline]
    pub(super) fn new(tables: &'static Tables, id: Option<TypeId>) -> Self {
        Self(id.map(|id| (id, &tables[id])))
    }

    #[inline]
    pub fn is(self, other: Self) -> Truth {
        self.0.zip(other.0).map(|(a, b)| a.0 == b.0).into()
    }

    fn has_class(self, test: impl FnOnce(TypeClass) -> bool) -> Truth {
        self.0.map(|(_, info)| test(info.class)).into()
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
        self.0.map_or(Num::Unknown, |(_, info)| Num::Int(info.bits.into()))
    }

    pub fn block(self) -> Num {
        self.0.map_or(Num::Unknown, |(_, info)| Num::Int(info.block.into()))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.map_or("?", |(_, info)| info.name))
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
