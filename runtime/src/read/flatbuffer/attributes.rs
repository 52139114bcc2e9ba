//! An operator's attribute table, read by the kinds of the attributes that its fields hold.

use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::Elements;
use tosa_tables::raw::{ArgumentType, AttributeKind, Operator, Tables};

use super::schema::{self, Access, Field, Table, Text};
use super::tensors::Declared;
use super::{BlockState, Reader};
use crate::graph::{Attribute, Constant, Encoding, Scalar, Type, TypeRef};
use crate::limits;

/// How an operator of the format maps to the tables.
pub struct Layout {
    pub operator: Option<&'static Operator>,
    /// For each of the operator's attributes, the field that holds it.
    positions: Vec<Option<usize>>,
}

pub fn layouts(tables: &'static Tables) -> Vec<Layout> {
    let layouts = tables.flatbuffer.operators.iter().map(|entry| {
        let operator = tables.operator(entry.name);
        let attributes = operator.iter().flat_map(|operator| operator.attributes);
        let positions = attributes
            .map(|attribute| entry.fields.iter().position(|field| *field == attribute.name));
        Layout { operator, positions: positions.collect() }
    });
    layouts.collect()
}

impl<'a, 'b> Reader<'a, 'b> {
    pub(super) fn attributes(
        &mut self,
        node: usize,
        entry: usize,
        table: Table<'a, 'b>,
        result: Option<&Declared<'a>>,
    ) -> Access<()> {
        let (operator, site) = (self.graph.nodes[node].operator, self.graph.nodes[node].site);
        let attribute_type: u8 = table.scalar(schema::operator::ATTRIBUTE_TYPE)?;
        let fields = table.table(schema::operator::ATTRIBUTE)?.filter(|_| {
            u32::from(attribute_type) == self.graph.tables.flatbuffer.operators[entry].code
        });
        for (index, attribute) in operator.attributes.iter().enumerate() {
            let position = self.layouts[entry].positions[index];
            let value = match (position.zip(fields), &attribute.kind, result) {
                (Some((position, fields)), kind, _) => {
                    self.field(node, fields, Field(attribute.name, position), kind, result)?
                }
                // A constant keeps its value in the tensor that it produces.
                (None, AttributeKind::Tensor(..), Some(result)) if position.is_none() => {
                    self.stored_value(result, operator, site)
                }
                _ => continue,
            };
            self.graph.set_attribute(node, index, value);
        }
        Ok(())
    }

    fn field(
        &mut self,
        node: usize,
        table: Table<'a, 'b>,
        field: Field,
        kind: &AttributeKind,
        result: Option<&Declared<'a>>,
    ) -> Access<Attribute<'a>> {
        Ok(match kind {
            AttributeKind::Bool => Attribute::Bool(table.scalar(field)?),
            AttributeKind::Text => Attribute::Text(table.bytes(field)?),
            AttributeKind::Number(ArgumentType::Fixed(_)) => {
                Attribute::Number(Num::Int(table.scalar::<i32>(field)?.into()), TypeRef::UNSTATED)
            }
            AttributeKind::Number(_) => self.number(table.bytes(field)?, result),
            AttributeKind::Tensor(..) => match table.integers(field)? {
                Some(values) if values.len() > limits::LIST_LENGTH => {
                    return Err(limits::exceeded(
                        &format!("the length of `{}`", field.0),
                        limits::LIST_LENGTH,
                    )
                    .into());
                }
                Some(values) => {
                    self.graph.add_integers(values.iter().map(|value| Num::Int(value.into())))
                }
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
                    Attribute::Type(self.type_of(self.element(code, 0, 0), Some([].into_iter())))
                }
            },
            AttributeKind::Graph(_) => self.nested_graph(node, table.text(field)?, field)?,
        })
    }

    /// A number of the result's type, stored as its bytes.
    fn number(&self, bytes: &'a [u8], result: Option<&Declared<'a>>) -> Attribute<'a> {
        let Some(ty) = result.map(|result| self.graph.type_of(result.value)) else {
            return Attribute::Other;
        };
        let scalar = Scalar::of(self.graph.tables, ty);
        match bytes.len() {
            0 => Attribute::Absent,
            length if length < scalar.bytes() => Attribute::Other,
            _ => {
                let single = Type { dims: Some(Box::default()), ..*ty };
                Attribute::Number(
                    Constant::stored(bytes, Encoding::Binary, scalar, &single).at(0),
                    TypeRef::UNSTATED,
                )
            }
        }
    }

    fn nested_graph(&mut self, node: usize, name: Text<'a>, field: Field) -> Access<Attribute<'a>> {
        let node = self.graph.nodes[node];
        let problem =
            match self.block_names.get(&name).map(|index| (*index, self.blocks[*index].state)) {
                Some((_, BlockState::Open)) => {
                    "which is the block that holds it, or one around that"
                }
                Some((index, _)) => {
                    return self.block(index, node.nesting as usize + 1).map(Attribute::Graph);
                }
                None => "and there is no such block",
            };
        self.defect(
            "graph-name",
            node.operator.name,
            node.site,
            format!("{} is `{name}`, {problem}", field.0),
        );
        Ok(Attribute::Other)
    }
}
