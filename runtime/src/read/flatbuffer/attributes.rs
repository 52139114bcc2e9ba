//! One field of an operator's attribute table, read by the kind of the attribute that it holds.

use tosa_tables::rules::Num;
use tosa_tables::tables::{ArgumentType, AttributeKind};

use super::schema::{Access, Field, Table};
use super::tensors::element;
use crate::graph::{Attribute, Builder, Scalar, TypeRef, ValueId};

/// `result` is the first result of the operation.
#[inline]
pub fn read<'a>(
    table: Table<'a, '_>,
    field: Field,
    kind: &AttributeKind,
    result: Option<ValueId>,
    builder: &mut Builder<'a>,
) -> Access<Attribute<'a>> {
    Ok(match kind {
        AttributeKind::Bool => Attribute::Bool(table.scalar(field)?),
        AttributeKind::Text => builder.text(table.bytes(field)?),
        AttributeKind::Number(ArgumentType::Fixed(_)) => {
            Attribute::Number(Num::Int(table.scalar::<i32>(field)?.into()), TypeRef::UNSTATED)
        }
        AttributeKind::Number(_) => number(table.bytes(field)?, result, builder),
        AttributeKind::Tensor(..) => match table.integers(field)? {
            Some(values) => builder.list(values.iter().map(|value| Num::Int(value.into())))?,
            None => Attribute::Absent,
        },
        AttributeKind::Enum(info) => match table.scalar::<u32>(field)? {
            0 => Attribute::Absent,
            number => info
                .values
                .iter()
                .find(|value| value.number == i64::from(number))
                .map_or(Attribute::Other, |value| Attribute::Word(value.name)),
        },
        AttributeKind::Type(..) => match table.scalar::<u32>(field)? {
            0 => Attribute::Absent,
            code => {
                let element = element(builder.tables, [code, 0, 0]);
                Attribute::Type(builder.shared_type(element, Some([].into_iter()))?)
            }
        },
        AttributeKind::Graph(_) => Attribute::Other,
    })
}

/// A number of the result's type, stored as its bytes.
fn number<'a>(bytes: &[u8], result: Option<ValueId>, builder: &Builder<'a>) -> Attribute<'a> {
    let scalar = result.map(|result| Scalar::of(builder.tables, builder.type_of(result)));
    match scalar.and_then(|scalar| scalar.read(bytes)) {
        Some(value) => Attribute::Number(value, TypeRef::UNSTATED),
        None if bytes.is_empty() => Attribute::Absent,
        None => Attribute::Other,
    }
}
