//! Copies a caller's [`Tensor`]s and [`AttributeValue`]s into the graph, which outlives them.

use tosa_tables::rules::{Num, Numbers};
use tosa_tables::tables::AttributeKind;
use tosa_tables::validate::Element;
use tosa_tables::{AttributeValue, Class, Kind, Tensor};

use crate::graph::{Attribute, Builder, Built, Data, Literal, Scalar, TypeRef, Value};

pub fn type_of_tensor(builder: &mut Builder<'_>, tensor: Tensor<'_>) -> Built<TypeRef> {
    builder.shared_type(tensor.element().element_in(builder.tables), tensor.dims.map(Numbers::iter))
}

fn constant_of_tensor(builder: &mut Builder<'_>, tensor: Tensor<'_>) -> Built<Value> {
    let ty = type_of_tensor(builder, tensor)?;
    let scalar = Scalar::of(builder.tables, &builder[ty]);
    let data = match (tensor.float_values(), tensor.ints()) {
        // The scales of a block-scaled type cannot be given, and no rule reads its values.
        _ if tensor.element().class() == Class::BlockScaled => Data::Elsewhere,
        (Some(floats), _) => encode(scalar, floats.map(|value| Some(Literal::Float(value)))),
        (_, Some(ints)) => encode(scalar, ints.map(|value| Some(Literal::Int(value?.into())))),
        (None, None) => Data::Elsewhere,
    };
    Ok(builder.constant(ty, data))
}

/// Gives the present operation an attribute.
pub fn set_named_attribute(
    builder: &mut Builder<'_>,
    name: &str,
    value: &AttributeValue<'_>,
) -> Built<()> {
    let node = *builder.operation();
    let Some(slot) = node.operator.attribute_index(name.as_bytes()) else {
        builder.unknown_attribute(name);
        return Ok(());
    };
    if !matches!(builder.attributes_of(&node)[slot], Attribute::Absent) {
        let message = format!("{name} is given twice");
        builder.report(builder.diagnostic(Kind::Attribute, "attribute", message));
    }
    let takes_type = matches!(node.operator.attributes[slot].kind, AttributeKind::Type(..));
    let named = value.as_type(builder.tables).filter(|_| takes_type);
    let attribute = match (*value, named) {
        (AttributeValue::Bool(value), _) => Attribute::Bool(value),
        (AttributeValue::Tensor(tensor), _) => {
            Attribute::Tensor(constant_of_tensor(builder, tensor)?)
        }
        (AttributeValue::Type(ty), _) => type_attribute(builder, ty.element_in(builder.tables))?,
        (_, Some(Element::Known(id))) => type_attribute(builder, Element::Known(id))?,
        _ => match (value.number(), value.list(), value.text()) {
            (Some(number), ..) => Attribute::Number(number, TypeRef::UNSTATED),
            (_, Some(list), _) => builder.list(list.iter())?,
            (.., Some(text)) => builder.text(text.to_vec()),
            _ => Attribute::Other,
        },
    };
    builder.set_attribute(slot, attribute);
    Ok(())
}

fn type_attribute(
    builder: &mut Builder<'_>,
    element: Element<'static>,
) -> Built<Attribute<'static>> {
    builder.shared_type(element, Some(std::iter::empty::<Num>())).map(Attribute::Type)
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
