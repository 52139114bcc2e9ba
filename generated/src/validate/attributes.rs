//! Attributes: their presence, their form, and what their values need.

use core::fmt::Display;

use super::{AttributeValue, Check, Element, Kind, State};
use crate::rules::{ArgumentSlot, Num};
use crate::tables::{
    Alternative, ArgumentType, Attribute, AttributeKind, EnumInfo, Presence, TypeClass,
};
use crate::text::{lazy, write_joined};

impl State<'_> {
    pub(super) fn check_attributes(&mut self) {
        for (index, attribute) in self.operator.attributes.iter().enumerate() {
            if !self.check_attribute(attribute, &self.operation.attributes[index]) {
                self.faulty.attributes |= 1 << index;
            }
        }
    }

    /// Returns whether rules can make sense of the value.
    fn check_attribute(&mut self, attribute: &Attribute, value: &AttributeValue<'_>) -> bool {
        let name = attribute.name;
        if matches!(value, AttributeValue::Absent) {
            return attribute.presence != Presence::Required
                || self.refuse(&format_args!("the attribute {name} is missing"));
        }
        if attribute.since > self.reporter.target.version && !is_default(attribute, value) {
            let subject = format_args!("{name} at a value other than its default");
            self.reporter.demand(
                Alternative::version(attribute.since),
                None,
                Check::Attribute,
                &subject,
            );
        }
        let place = ArgumentSlot { is_attribute: true, ..ArgumentSlot::new(name) };
        match (&attribute.kind, value) {
            (AttributeKind::Bool, AttributeValue::Bool(_))
            | (AttributeKind::Text, AttributeValue::Text(_))
            | (AttributeKind::Graph(_), AttributeValue::Graph { .. }) => true,
            (AttributeKind::Tensor(ArgumentType::Shape, _), AttributeValue::Integers(sizes)) => {
                // A variable is no argument, and has its `?` here.
                if self.operator.effect.is_some() && sizes.contains(&Num::Unknown) {
                    self.reporter.demand_dynamic_shapes(&format_args!("the `?` in {name}"));
                }
                true
            }
            (AttributeKind::Number(ty), AttributeValue::Number(number, stated)) => {
                match (ty, *stated) {
                    (ArgumentType::Variable(_), Some(it)) => self.check_element(place, it, *ty),
                    _ => self.check_range(name, &[*number], *ty),
                }
            }
            (
                AttributeKind::Tensor(ty @ ArgumentType::Fixed(_), _),
                AttributeValue::Integers(items),
            ) => self.check_range(name, items, *ty),
            (AttributeKind::Tensor(ty, rank), AttributeValue::Tensor(tensor)) => {
                self.check_value(place, tensor, *ty, *rank)
            }
            (AttributeKind::Type(_, variable), AttributeValue::Type(element)) => {
                self.check_element(place, *element, ArgumentType::Variable(*variable))
            }
            (AttributeKind::Enum(info), value) => self.check_enum(place, info, *value, None),
            (AttributeKind::Type(info, variable), value) => {
                self.check_enum(place, info, *value, Some(*variable))
            }
            (kind, _) => self.refuse(&format_args!("{name} must be {}", describe(kind))),
        }
    }

    fn check_enum(
        &mut self,
        place: ArgumentSlot,
        info: &'static EnumInfo,
        value: AttributeValue<'_>,
        binds: Option<usize>,
    ) -> bool {
        let Some(member) = value.member_of(info) else {
            return self.refuse(&lazy(|f| {
                match value {
                    AttributeValue::Word(word) => write!(f, "{place} is {word}, but must be ")?,
                    AttributeValue::Text(text) => write!(
                        f,
                        "{place} is \"{:.64}\", but must be ",
                        str::from_utf8(text).unwrap_or("?")
                    )?,
                    _ => write!(f, "{place} must be ")?,
                }
                f.write_str(if binds.is_some() {
                    "an element type or one of "
                } else {
                    "one of "
                })?;
                write_joined(f, info.values.iter().map(|member| member.name), ", ")
            }));
        };
        self.reporter.demand(
            Alternative::features(member.needs),
            None,
            Check::Attribute,
            &format_args!("{place} {}", member.name),
        );
        binds.zip(member.ty).is_none_or(|(variable, ty)| {
            self.check_element(place, Element::Known(ty), ArgumentType::Variable(variable))
        })
    }

    /// Files write integer attributes in any width, so the values are judged and not their type.
    fn check_range(&mut self, name: &str, values: &[Num], ty: ArgumentType) -> bool {
        let id = match ty {
            ArgumentType::Fixed(id) => Some(id),
            ArgumentType::Variable(variable) => self.bindings.agreed().get(variable),
            _ => None,
        };
        let Some(info) = id.map(|id| &self.reporter.tables[id]) else { return true };
        let fits = |value: &&Num| match (info.class, **value) {
            (TypeClass::Integer, Num::Int(value)) => matches!(value >> (info.bits - 1), -1 | 0),
            (TypeClass::Integer, _) => false,
            (TypeClass::Float { exponent_bits, has_infinity }, Num::Float(value)) => {
                let value = value.get();
                // Without infinity, the largest exponent holds numbers too.
                let largest = (1 << (exponent_bits - 1)) - i64::from(has_infinity);
                !value.is_finite() || (value.to_bits() >> 52 & 0x7FF) as i64 - 1023 <= largest
            }
            _ => true,
        };
        let misfit = values.iter().find(|value| !fits(value));
        misfit.is_none_or(|value| {
            self.refuse(&format_args!("{name} holds {value}, which is no {} value", info.name))
        })
    }

    fn refuse(&mut self, message: &dyn Display) -> bool {
        self.reporter.fault(Kind::Attribute, Check::Attribute, message);
        false
    }
}

fn is_default(attribute: &Attribute, value: &AttributeValue<'_>) -> bool {
    match (attribute.presence, *value) {
        (Presence::DefaultBool(default), AttributeValue::Bool(value)) => default == value,
        (Presence::DefaultInt(default), AttributeValue::Number(value, _)) => {
            Num::Int(default) == value
        }
        (Presence::DefaultName(default), AttributeValue::Word(value)) => default == value,
        (Presence::DefaultName(default), AttributeValue::Text(value)) => {
            default.as_bytes() == value
        }
        _ => false,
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
