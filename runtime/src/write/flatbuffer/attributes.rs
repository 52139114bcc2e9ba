//! An operator's attribute table, written by the kinds of the attributes that its fields hold.

use tosa_tables::rules::Num;
use tosa_tables::tables::{self, ArgumentType, AttributeKind, FlatbufferOperator, FlatbufferType};
use tosa_tables::validate::Element;

use super::block::File;
use super::{Buffer, Offset};
use crate::graph::{Attribute, Graph, Literal, Node, Scalar, Sign};
use crate::read::flatbuffer::schema::Field;
use crate::report::diagnostic::Site;
use crate::write::{Written, default_of, malformed, member, refusal};

enum Stored {
    Flag(bool),
    Number(i32),
    Offset(Offset),
}

pub fn write(
    file: File<'_, '_>,
    node: &Node,
    entry: &FlatbufferOperator,
    buffer: &mut Buffer,
) -> Written<Offset> {
    let mut fields = Vec::new();
    for (attribute, &value) in node.operator.attributes.iter().zip(file.graph.attributes_of(node)) {
        let value = if matches!(value, Attribute::Absent) { default_of(attribute) } else { value };
        match entry.fields.iter().position(|field| *field == attribute.name) {
            _ if matches!(value, Attribute::Absent) => {}
            Some(position) => {
                let stored = field(file, node, attribute, value, buffer)?;
                fields.push((Field(attribute.name, position), stored));
            }
            // A constant keeps its value in its tensor, and so does a variable its name.
            None if node.operator.effect.is_some() || node.operator.inputs.is_empty() => {}
            None => {
                let message = format!("a .tosa file has no field for {}", attribute.name);
                return Err(refusal(node.site, message, Some("write MLIR text")));
            }
        }
    }
    Ok(buffer.table(|table| {
        for (field, stored) in fields {
            match stored {
                Stored::Flag(flag) => table.set(field, flag),
                Stored::Number(number) => table.set(field, number),
                Stored::Offset(offset) => table.set(field, offset),
            }
        }
    }))
}

fn field(
    File { graph, blocks, .. }: File<'_, '_>,
    node: &Node,
    attribute: &tables::Attribute,
    value: Attribute<'_>,
    buffer: &mut Buffer,
) -> Written<Stored> {
    let malformed = || malformed(node.site, attribute);
    let narrow =
        |number: &Num| number.int().and_then(|it| it.try_into().ok()).ok_or_else(malformed);
    Ok(match (&attribute.kind, value) {
        (AttributeKind::Bool, Attribute::Bool(flag)) => Stored::Flag(flag),
        (AttributeKind::Text, Attribute::Text(text)) => {
            buffer.make_room(graph[text].len(), node.site)?;
            Stored::Offset(buffer.string(&graph[text]))
        }
        (AttributeKind::Number(ArgumentType::Fixed(_)), Attribute::Number(number, _)) => {
            Stored::Number(narrow(&number)?)
        }
        // A number of the result's type, as its bytes.
        (AttributeKind::Number(_), Attribute::Number(number, _)) => {
            let ty = graph.type_of(*graph.linked(node.results).first().ok_or_else(malformed)?);
            if ty.sign == Sign::Unsigned {
                let message =
                    "this compares unsigned values, and a .tosa file has no unsigned type";
                return Err(refusal(node.site, message, Some("write MLIR text")));
            }
            let scalar = Scalar::of(graph.tables, ty);
            let word = Literal::of(number).and_then(|literal| scalar.encode(literal));
            Stored::Offset(buffer.words(&[scalar.truncate(word.ok_or_else(malformed)?)]))
        }
        (AttributeKind::Tensor(..), Attribute::Integers(run)) => {
            let items: Vec<i32> = graph.integers(run).iter().map(narrow).collect::<Written<_>>()?;
            Stored::Offset(buffer.vector(&items))
        }
        (AttributeKind::Enum(info), _) => {
            Stored::Number(member(graph, value, info).ok_or_else(malformed)?.number as i32)
        }
        (AttributeKind::Type(info, _), _) => {
            let element = match value {
                Attribute::Type(ty) => Some(graph[ty].element),
                _ => member(graph, value, info).and_then(|it| it.ty).map(Element::Known),
            };
            Stored::Number(
                type_entry(graph, element.ok_or_else(malformed)?, node.site)?.code as i32,
            )
        }
        (AttributeKind::Graph(_), Attribute::Graph(nested)) => {
            Stored::Offset(buffer.string(&blocks.names[&nested]))
        }
        _ => return Err(malformed()),
    })
}

pub fn type_entry(
    graph: &Graph<'_>,
    element: Element<'_>,
    site: Site,
) -> Written<&'static FlatbufferType> {
    let mut entries = graph.tables.flatbuffer.types.iter();
    entries.find(|entry| Element::Known(entry.ty) == element).ok_or_else(|| {
        let message = format!("a .tosa file has no type {}", element.name(graph.tables));
        refusal(site, message, Some("write MLIR text"))
    })
}
