//! Attributes: their names, their presence, their form, and what their values need.

use core::fmt::Display;

use super::arguments::{check_tensor, is_plain_tensor};
use super::extent::demand_dynamic_shapes;
use super::needs::Need;
use super::types::Bindings;
use super::{Check, Element, Kind, Problem};
use crate::AttributeValue;
use crate::rules::{ArgumentSlot, LONGEST_SHORT, List, Num, Numbers, Reporter};
use crate::tables::{
    Alternative, ArgumentType, Attribute, AttributeKind, EnumInfo, Presence, TypeClass, TypeId,
    TypeInfo,
};
use crate::text::{lazy, write_joined};

/// The attributes of one operation, in its operator's order.
pub(crate) struct Attributes<'a> {
    /// The generator allows no more.
    values: [Option<&'a AttributeValue<'a>>; 32],
    /// Whether one has been found to be a graph.
    pub has_graph: bool,
}

impl<'a> Attributes<'a> {
    #[inline]
    pub fn new() -> Self {
        Self { values: [None; 32], has_graph: false }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&'a AttributeValue<'a>> {
        self.values[index]
    }

    /// Puts each value in the place of the attribute that has its name.
    #[inline]
    pub fn assign(
        &mut self,
        given: &'a [(&'a str, AttributeValue<'a>)],
        reporter: &mut Reporter<'_>,
    ) {
        let operator = reporter.operator;
        for (position, (name, value)) in given.iter().enumerate() {
            // Mostly they come in order, and from a graph with the very names of the tables.
            let index = match operator.attributes.get(position) {
                Some(it) if core::ptr::eq(it.name, *name) || it.name == *name => Some(position),
                _ => operator.attribute_index(name.as_bytes()),
            };
            match index.map(|index| &mut self.values[index]) {
                Some(slot @ None) => *slot = Some(value),
                slot => refuse_name(name, slot.is_some(), reporter),
            }
        }
    }

    /// Returns a bit for each attribute that rules cannot make sense of.
    #[inline]
    pub(super) fn check(&mut self, bindings: &mut Bindings, reporter: &mut Reporter<'_>) -> u32 {
        let mut faulty = 0;
        for (index, (attribute, value)) in
            reporter.operator.attributes.iter().zip(&self.values).enumerate()
        {
            let is_sound = match value {
                Some(value) if is_plain(attribute, value, bindings, reporter) => true,
                Some(value) => {
                    self.has_graph |= matches!(value, AttributeValue::Graph { .. });
                    check_value(attribute, value, bindings, reporter)
                }
                None => {
                    attribute.presence != Presence::Required
                        || refuse(
                            &format_args!("the attribute {} is missing", attribute.name),
                            reporter,
                        )
                }
            };
            faulty |= u32::from(!is_sound) << index;
        }
        faulty
    }
}

#[cold]
fn refuse_name(name: &str, is_repeat: bool, reporter: &mut Reporter<'_>) {
    let operator = reporter.operator;
    let message = lazy(|f| {
        if is_repeat {
            return write!(f, "{name} is given twice");
        }
        write!(f, "there is no attribute `{}`; {} has ", name.escape_debug(), operator.name)?;
        write_joined(f, operator.attributes.iter().map(|known| known.name), ", ")?;
        f.write_str(if operator.attributes.is_empty() { "none" } else { "" })
    });
    reporter.tell(Problem::new(Kind::Attribute, Check::Attribute, &message));
}

/// The fast path for the commonest attributes, on the terms of that for tensors.
#[inline(always)]
fn is_plain(
    attribute: &Attribute,
    value: &AttributeValue<'_>,
    bindings: &mut Bindings,
    reporter: &Reporter<'_>,
) -> bool {
    let (tables, level) = (reporter.tables, reporter.level);
    let range = |id: &TypeId| match tables[*id] {
        TypeInfo { class: TypeClass::Integer, bits, .. } => {
            Some(i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits))
        }
        _ => None,
    };
    attribute.since <= reporter.target.version
        && match (value, &attribute.kind) {
            (AttributeValue::Bool(_), AttributeKind::Bool) => true,
            (
                AttributeValue::Int(item) | AttributeValue::Typed(Num::Int(item), _),
                AttributeKind::Number(ArgumentType::Fixed(id)),
            ) => range(id).is_some_and(|it| it.contains(item)),
            (AttributeValue::Ints(items), AttributeKind::Tensor(ArgumentType::Fixed(id), _)) => {
                !is_too_long(value)
                    && range(id).is_some_and(|it| items.iter().all(|item| it.contains(item)))
            }
            (AttributeValue::List(items), AttributeKind::Tensor(ArgumentType::Fixed(id), _)) => {
                range(id).is_some_and(|it| {
                    items.iter().all(|item| matches!(item, Num::Int(item) if it.contains(item)))
                })
            }
            // One of a fixed type is a list, and has a limit on its length.
            (AttributeValue::Tensor(_), AttributeKind::Tensor(ArgumentType::Fixed(_), _)) => false,
            (AttributeValue::Tensor(tensor), AttributeKind::Tensor(ty, rank)) => {
                is_plain_tensor(tensor, (&attribute.name, ty, rank), bindings, tables, level)
            }
            (AttributeValue::Type(ty), AttributeKind::Type(_, variable)) => {
                core::ptr::eq(ty.tables, tables)
                    && tables
                        .types
                        .get(usize::from(ty.id.0))
                        .is_some_and(|it| !matches!(it.class, TypeClass::Shape))
                    && bindings.bind(*variable, ty.id, attribute.name) == ty.id
            }
            _ => false,
        }
}

/// Returns whether rules can make sense of the value.
#[inline(never)]
fn check_value(
    attribute: &Attribute,
    value: &AttributeValue<'_>,
    bindings: &mut Bindings,
    reporter: &mut Reporter<'_>,
) -> bool {
    let name = attribute.name;
    if attribute.since > reporter.target.version && !is_default(attribute, value) {
        Need::new(Check::Attribute, &format_args!("{name} at a value other than its default"))
            .demand(Alternative::version(attribute.since), reporter);
    }
    let place = || ArgumentSlot { is_attribute: true, ..ArgumentSlot::new(name) };
    match (&attribute.kind, value) {
        (_, AttributeValue::Typed(Num::Unknown, _)) if reporter.operation.has_late_values => {
            reporter.skip(Check::Attribute);
            false
        }
        (AttributeKind::Bool, AttributeValue::Bool(_))
        | (AttributeKind::Text, AttributeValue::Text(_) | AttributeValue::Bytes(_))
        | (AttributeKind::Graph(_), AttributeValue::Graph { .. }) => true,
        (
            AttributeKind::Number(ty @ ArgumentType::Variable(_)),
            AttributeValue::Typed(_, stated),
        ) => bindings.check_element(place(), *stated, *ty, reporter),
        (AttributeKind::Number(ty @ ArgumentType::Variable(_)), AttributeValue::Bool(_)) => {
            let bool = reporter.tables.find_type(|ty| ty.class == TypeClass::Bool);
            bool.is_none_or(|id| bindings.check_element(place(), Element::Known(id), *ty, reporter))
        }
        (AttributeKind::Number(ty), _) if value.number().is_some() => {
            check_range(name, value.number().into_iter(), *ty, bindings, reporter)
        }
        (AttributeKind::Tensor(ArgumentType::Fixed(_), _), _) if is_too_long(value) => {
            let message = format_args!("{name} is past the limit of {LONGEST_SHORT} values");
            refuse(&message, reporter)
        }
        (AttributeKind::Tensor(ty @ ArgumentType::Fixed(_), _), _) if value.list().is_some() => {
            check_range(
                name,
                value.list().into_iter().flat_map(Numbers::iter),
                *ty,
                bindings,
                reporter,
            )
        }
        (AttributeKind::Tensor(ArgumentType::Shape, _), _) if value.list().is_some() => {
            // A variable is no argument, and has its `?` here.
            if reporter.operator.effect.is_some() && value.list().is_some_and(Numbers::has_unknown)
            {
                demand_dynamic_shapes(&format_args!("the `?` in {name}"), reporter);
            }
            true
        }
        (AttributeKind::Tensor(ty, rank), AttributeValue::Tensor(tensor)) => {
            check_tensor(place(), tensor, *ty, *rank, bindings, reporter)
        }
        (AttributeKind::Enum(info), _) => check_member(name, info, value, false, reporter),
        (AttributeKind::Type(info, variable), _) => {
            let wanted = ArgumentType::Variable(*variable);
            (value.as_type(reporter.tables).is_some()
                || check_member(name, info, value, true, reporter))
                && value.named_type(info, reporter.tables).is_none_or(|element| {
                    bindings.check_element(place(), element, wanted, reporter)
                })
        }
        (kind, _) => refuse(&format_args!("{name} must be {}", describe(kind)), reporter),
    }
}

/// Rules walk a list attribute for each operation, and any number of those can share a long one.
#[inline]
fn is_too_long(value: &AttributeValue<'_>) -> bool {
    match value {
        AttributeValue::Ints(items) => items.len() as i64 > LONGEST_SHORT,
        AttributeValue::Tensor(tensor) => tensor.dims.product().int() > Some(LONGEST_SHORT),
        _ => false,
    }
}

/// Returns whether the value names a member of the enum.
fn check_member(
    name: &str,
    info: &'static EnumInfo,
    value: &AttributeValue<'_>,
    may_be_type: bool,
    reporter: &mut Reporter<'_>,
) -> bool {
    let Some(member) = value.member_of(info) else {
        let message = lazy(|f| {
            match value.text().map(|text| str::from_utf8(text).unwrap_or("?")) {
                Some(text) => write!(f, "{name} is `{text:.64}`, but must be ")?,
                None => write!(f, "{name} must be ")?,
            }
            f.write_str(if may_be_type { "an element type or one of " } else { "one of " })?;
            write_joined(f, info.values.iter().map(|member| member.name), ", ")
        });
        return refuse(&message, reporter);
    };
    if !reporter.target.effective.contains(member.needs) {
        Need::new(Check::Attribute, &format_args!("{name} {}", member.name))
            .demand(Alternative::features(member.needs), reporter);
    }
    true
}

/// Files write integer attributes in any width, so the values are judged and not their type.
#[inline]
fn check_range(
    name: &str,
    mut values: impl Iterator<Item = Num>,
    ty: ArgumentType,
    bindings: &Bindings,
    reporter: &mut Reporter<'_>,
) -> bool {
    let id = match ty {
        ArgumentType::Fixed(id) => Some(id),
        ArgumentType::Variable(variable) => bindings.agreed().get(variable),
        _ => None,
    };
    let Some(info) = id.map(|id| &reporter.tables[id]) else { return true };
    values.find(|value| !fits(*value, info)).is_none_or(|value| {
        refuse(&format_args!("{name} holds {value}, which is no {} value", info.name), reporter)
    })
}

#[inline]
fn fits(value: Num, info: &TypeInfo) -> bool {
    match (info.class, value) {
        (TypeClass::Integer, Num::Int(value)) => matches!(value >> (info.bits - 1), -1 | 0),
        (TypeClass::Integer, _) => false,
        (TypeClass::Float { exponent_bits, has_infinity }, Num::Float(value)) => {
            let value = value.get();
            // Without infinity, the largest exponent holds numbers too.
            let largest = (1 << (exponent_bits - 1)) - i64::from(has_infinity);
            !value.is_finite() || (value.to_bits() >> 52 & 0x7FF) as i64 - 1023 <= largest
        }
        _ => true,
    }
}

#[cold]
fn refuse(message: &dyn Display, reporter: &mut Reporter<'_>) -> bool {
    reporter.fault(Kind::Attribute, Check::Attribute, message);
    false
}

fn is_default(attribute: &Attribute, value: &AttributeValue<'_>) -> bool {
    match attribute.presence {
        Presence::DefaultBool(default) => *value == AttributeValue::Bool(default),
        Presence::DefaultInt(default) => value.number() == Some(Num::Int(default)),
        Presence::DefaultName(default) => value.text() == Some(default.as_bytes()),
        Presence::Required | Presence::Optional => false,
    }
}

pub(crate) fn describe(kind: &AttributeKind) -> &'static str {
    match kind {
        AttributeKind::Bool => "true or false",
        AttributeKind::Text => "a string",
        AttributeKind::Number(_) => "a number",
        AttributeKind::Tensor(ArgumentType::Fixed(_) | ArgumentType::Shape, _) => {
            "a list of integers"
        }
        AttributeKind::Tensor(..) => "a constant tensor",
        AttributeKind::Enum(_) | AttributeKind::Type(..) => "a name",
        AttributeKind::Graph(_) => "a graph",
    }
}
