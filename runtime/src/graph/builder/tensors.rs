//! Copies a caller's [`Tensor`]s and [`AttributeValue`]s into the graph, which outlives them.

use tosa_tables::rules::{Num, Numbers};
use tosa_tables::tables::AttributeKind;
use tosa_tables::validate::Element;
use tosa_tables::{AttributeValue, Class, Kind, Tensor};

use super::{Builder, Built, Data};
use crate::graph::{Attribute, Literal, Scalar, TypeRef, Value};

impl Builder<'_> {
    pub fn type_of_tensor(&mut self, tensor: Tensor<'_>) -> Built<TypeRef> {
        self.shared_type(tensor.element().element_in(self.tables), tensor.dims.map(Numbers::iter))
    }

    pub fn constant_of_tensor(&mut self, tensor: Tensor<'_>) -> Built<Value> {
        let ty = self.type_of_tensor(tensor)?;
        let scalar = Scalar::of(self.tables, &self[ty]);
        let data = match (tensor.float_values(), tensor.ints()) {
            // The scales of a block-scaled type cannot be given, and no rule reads its values.
            _ if tensor.element().class() == Class::BlockScaled => Data::Elsewhere,
            (Some(floats), _) => encode(scalar, floats.map(|value| Some(Literal::Float(value)))),
            (_, Some(ints)) => encode(scalar, ints.map(|value| Some(Literal::Int(value?.into())))),
            (None, None) => Data::Elsewhere,
        };
        Ok(self.constant(ty, data))
    }

    /// Gives the present operation an attribute.
    pub fn set_named_attribute(&mut self, name: &str, value: &AttributeValue<'_>) -> Built<()> {
        let node = *self.operation();
        let Some(slot) = node.operator.attribute_index(name.as_bytes()) else {
            self.unknown_attribute(name);
            return Ok(());
        };
        if !matches!(self.attributes_of(&node)[slot], Attribute::Absent) {
            let message = format!("{name} is given twice");
            self.report(self.diagnostic(Kind::Attribute, "attribute", message));
        }
        let takes_type = matches!(node.operator.attributes[slot].kind, AttributeKind::Type(..));
        let named = value.as_type(self.tables).filter(|_| takes_type);
        let attribute = match (*value, named) {
            (AttributeValue::Bool(value), _) => Attribute::Bool(value),
            (AttributeValue::Tensor(tensor), _) => {
                Attribute::Tensor(self.constant_of_tensor(tensor)?)
            }
            (AttributeValue::Type(ty), _) => self.type_attribute(ty.element_in(self.tables))?,
            (_, Some(Element::Known(id))) => self.type_attribute(Element::Known(id))?,
            _ => match (value.number(), value.list(), value.text()) {
                (Some(number), ..) => Attribute::Number(number, TypeRef::UNSTATED),
                (_, Some(list), _) => self.list(list.iter())?,
                (.., Some(text)) => self.text(text.to_vec()),
                _ => Attribute::Other,
            },
        };
        self.set_attribute(slot, attribute);
        Ok(())
    }

    fn type_attribute(&mut self, element: Element<'static>) -> Built<Attribute<'static>> {
        self.shared_type(element, Some(std::iter::empty::<Num>())).map(Attribute::Type)
    }
}

/// No values, or one that is unknown, leave the data not at hand.
fn encode(scalar: Scalar, values: impl ExactSizeIterator<Item = Option<Literal>>) -> Data<'static> {
    let count = values.len();
    let mut bytes = Vec::with_capacity(count * scalar.bytes());
    for value in values {
        let Some(value) = value else { return Data::Elsewhere };
        match scalar.encode(value).filter(|_| count > 1) {
            Some(word) => bytes.extend(&word.to_le_bytes()[..scalar.bytes()]),
            // The only value, or one of which the builder will say why it does not fit.
            None => return Data::Splat(value),
        }
    }
    if count == 0 { Data::Elsewhere } else { Data::Bytes(bytes.into()) }
}
