//! An operator's attribute table, read by the kinds of the attributes that its fields hold.

use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{ArgumentType, AttributeKind, Operator, Tables};

use super::schema::{self, Access, Field, Table, Text};
use super::tensors::Declared;
use super::{BlockState, Reader};
use crate::graph::{Attribute, Scalar, ScopeKind, TypeRef};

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
    /// Whether the present operation has the attribute table of its operator. It is a finding if
    /// not, unless it has none and that table has no field.
    pub(super) fn has_own_table(&mut self, entry: usize, table: Table<'a, 'b>) -> Access<bool> {
        let entries = self.builder.tables.flatbuffer.operators;
        let code = table.scalar::<u8>(schema::operator::ATTRIBUTE_TYPE)?.into();
        let is_there = code != 0 && table.table(schema::operator::ATTRIBUTE)?.is_some();
        let problem = match (code == entries[entry].code || code == 0, is_there) {
            (true, true) => return Ok(true),
            (true, false) if self.layouts[entry].positions.iter().all(Option::is_none) => {
                return Ok(true);
            }
            (true, false) => "it has no attribute table".to_owned(),
            (false, _) => match self.entry(code) {
                Some(other) => format!("it has the attribute table of {}", entries[other].name),
                None => format!("it has an attribute table of the unknown type {code}"),
            },
        };
        self.builder.report(self.builder.diagnostic(Kind::Attribute, "attribute-table", problem));
        Ok(false)
    }

    pub(super) fn attributes(
        &mut self,
        block: usize,
        entry: usize,
        table: Table<'a, 'b>,
        result: Option<&Declared<'a>>,
    ) -> Access<()> {
        let operator = self.builder.operation().operator;
        if operator.attributes.is_empty() {
            return Ok(());
        }
        let (fields, mut graphs) = (table.table(schema::operator::ATTRIBUTE)?, Vec::new());
        for (slot, attribute) in operator.attributes.iter().enumerate() {
            let field = self.layouts[entry].positions[slot].map(|at| Field(attribute.name, at));
            let value = match (field, fields, &attribute.kind, result) {
                (Some(field), Some(fields), AttributeKind::Graph(_), _) => {
                    graphs.push((slot, fields.text(field)?));
                    continue;
                }
                (Some(field), Some(fields), kind, _) => self.field(fields, field, kind, result)?,
                // A constant keeps its value in the tensor that it produces.
                (None, _, AttributeKind::Tensor(..), Some(result)) => self.stored_value(result),
                _ => continue,
            };
            self.builder.set_attribute(slot, value);
        }
        self.nested_graphs(block, &graphs)
    }

    fn field(
        &mut self,
        table: Table<'a, 'b>,
        field: Field,
        kind: &AttributeKind,
        result: Option<&Declared<'a>>,
    ) -> Access<Attribute<'a>> {
        Ok(match kind {
            AttributeKind::Bool => Attribute::Bool(table.scalar(field)?),
            AttributeKind::Text => self.builder.text(table.bytes(field)?),
            AttributeKind::Number(ArgumentType::Fixed(_)) => {
                Attribute::Number(Num::Int(table.scalar::<i32>(field)?.into()), TypeRef::UNSTATED)
            }
            AttributeKind::Number(_) => self.number(table.bytes(field)?, result),
            AttributeKind::Tensor(..) => match table.integers(field)? {
                Some(values) => {
                    self.builder.list(values.iter().map(|value| Num::Int(value.into())))?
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
                    let element = self.element(code, 0, 0);
                    Attribute::Type(self.builder.shared_type(element, Some([].into_iter()))?)
                }
            },
            AttributeKind::Graph(_) => Attribute::Other,
        })
    }

    /// A number of the result's type, stored as its bytes.
    fn number(&self, bytes: &'a [u8], result: Option<&Declared<'a>>) -> Attribute<'a> {
        let scalar =
            result.map(|it| Scalar::of(self.builder.tables, self.builder.type_of(it.value)));
        match scalar.and_then(|scalar| scalar.read(bytes)) {
            Some(value) => Attribute::Number(value, TypeRef::UNSTATED),
            None if bytes.is_empty() => Attribute::Absent,
            None => Attribute::Other,
        }
    }

    /// As in the reference model, the names are those of regions if all are, and else those of
    /// blocks in the operator's own region.
    fn nested_graphs(&mut self, block: usize, graphs: &[(usize, Text<'a>)]) -> Access<()> {
        let are_regions = graphs.iter().all(|(_, name)| self.region_names.contains_key(name));
        for &(slot, name) in graphs {
            let found = match are_regions {
                true => self.region_names.get(&name),
                false => self.block_names.get(&(self.blocks[block].region, name)),
            };
            let problem = match found.map(|index| (*index, self.blocks[*index].state)) {
                Some((_, BlockState::Open)) => {
                    "which is the block that holds it, or one around that"
                }
                Some((index, _)) => {
                    let graph = self.block(index, ScopeKind::Nested)?;
                    self.builder.set_attribute(slot, Attribute::Graph(graph));
                    continue;
                }
                None if self.region_names.contains_key(&name) => {
                    "which is a region, while another of its graphs is not"
                }
                None => "and there is no such region, nor such a block in this one",
            };
            let attribute = self.builder.operation().operator.attributes[slot].name;
            let message = format!("{attribute} is `{name:.120}`, {problem}");
            self.builder.report_structure("graph-name", message);
            self.builder.set_attribute(slot, Attribute::Other);
        }
        Ok(())
    }
}
