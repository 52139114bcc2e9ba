//! From a caller's tensors and attributes to the builder's.

use tosa_tables::rules::Num;
use tosa_tables::tables::AttributeKind;
use tosa_tables::validate::Element;
use tosa_tables::{AttributeValue, Class, Kind, Tensor, any};

use crate::graph::{Attribute, Builder, Built, Data, Literal, Scalar, Type, TypeRef, Value};

pub fn ty(builder: &mut Builder<'static>, tensor: Tensor<'_>) -> Built<TypeRef> {
    let size = |size: Option<i64>| size.map_or(Num::Unknown, Num::Int);
    let dims = tensor.dims().map(|dims| Vec::from_iter(dims.map(size)));
    builder.shared_type(element(builder, tensor.element()), dims.map(Vec::into_iter))
}

/// By name, so that the types of the specification serve a vendor's tables too.
fn element(builder: &Builder<'_>, ty: any::Type) -> Element<'static> {
    match builder.tables.parse_type(ty.name()) {
        _ if ty.class() == Class::Shape => Type::shape_element(builder.tables),
        Ok(id) => Element::Known(id),
        Err(_) => Element::Foreign(ty.name()),
    }
}

pub fn attribute(
    builder: &mut Builder<'static>,
    name: &str,
    value: &AttributeValue<'_>,
) -> Built<()> {
    let node = *builder.operation();
    let Some(slot) = node.operator.attribute_index(name.as_bytes()) else {
        builder.unknown_attribute(name);
        return Ok(());
    };
    if !matches!(builder.attributes_of(&node)[slot], Attribute::Absent) {
        builder.report(builder.diagnostic(
            Kind::Attribute,
            "attribute",
            format!("{name} is given twice"),
        ));
    }
    let takes_type = matches!(node.operator.attributes[slot].kind, AttributeKind::Type(..));
    let no_dims = Some([].into_iter());
    let value = match *value {
        AttributeValue::Bool(value) => Attribute::Bool(value),
        AttributeValue::Int(value) => Attribute::Number(Num::Int(value), TypeRef::UNSTATED),
        AttributeValue::Float(value) => Attribute::Number(Num::float(value), TypeRef::UNSTATED),
        AttributeValue::Ints(items) => builder.list(items.iter().copied().map(Num::Int))?,
        AttributeValue::Text(text) => match builder.tables.parse_type(text) {
            Ok(id) if takes_type => {
                Attribute::Type(builder.shared_type(Element::Known(id), no_dims)?)
            }
            _ => builder.text(text.as_bytes().to_vec()),
        },
        AttributeValue::Type(ty) => {
            Attribute::Type(builder.shared_type(element(builder, ty), no_dims)?)
        }
        AttributeValue::Tensor(tensor) => Attribute::Tensor(constant(builder, tensor)?),
        _ => Attribute::Other,
    };
    builder.set_attribute(slot, value);
    Ok(())
}

fn constant(builder: &mut Builder<'static>, tensor: Tensor<'_>) -> Built<Value> {
    let id = ty(builder, tensor)?;
    let scalar = Scalar::of(builder.tables, &builder[id]);
    let data = match (tensor.floats(), tensor.ints()) {
        // The scales of a block-scaled type cannot be given, and no rule reads its values.
        _ if tensor.element().class() == Class::BlockScaled => Data::Elsewhere,
        (Some(floats), _) => data(scalar, floats.iter().map(|value| Some(Literal::Float(*value)))),
        (_, Some(ints)) => data(scalar, ints.map(|value| Some(Literal::Int(value?.into())))),
        (None, None) => Data::Elsewhere,
    };
    Ok(builder.constant(id, data))
}

/// No values, or one that is unknown, leave the data not at hand.
fn data(scalar: Scalar, values: impl ExactSizeIterator<Item = Option<Literal>>) -> Data<'static> {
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
