//! One operator of a block: its operands, its results and its attributes.

use tosa_tables::Kind;
use tosa_tables::tables::{AttributeKind, Effect, Operator};

use super::block::Names;
use super::layouts::{Layout, Layouts};
use super::schema::{self, Access, Field, Table, Text};
use super::tensors::Declared;
use super::{Place, Reader, attributes};
use crate::graph::Attribute;

pub struct OperatorReader<'n, 'a, 'b> {
    pub table: Table<'a, 'b>,
    pub block: usize,
    pub names: Names<'n, 'a, 'b>,
}

impl<'n, 'a, 'b> OperatorReader<'n, 'a, 'b> {
    /// If it has graphs, it is left open, and they are put in `awaited`.
    #[inline]
    pub fn read(
        &self,
        position: usize,
        reader: &mut Reader<'a, 'b>,
        layouts: &Layouts,
        awaited: &mut Vec<(usize, usize)>,
    ) -> Access<()> {
        let (table, own) = (self.table, self.names.own);
        let first_output = table.texts(schema::operator::OUTPUTS)?.next().transpose()?;
        let site = reader.locator.add(self.place(position, first_output)?);
        let attribute_type = table.scalar::<u8>(schema::operator::ATTRIBUTE_TYPE)?.into();
        let code = layouts.meant(table.scalar(schema::operator::CODE)?, attribute_type);
        let layout = layouts.get(code);
        let Some(layout @ &Layout { operator: Some(operator), .. }) = layout else {
            let name = layout.map_or_else(|| format!("number {code}"), |it| it.name.to_owned());
            reader.builder.unknown_operator(&name, site)?;
            for output in table.texts(schema::operator::OUTPUTS)? {
                own.get(output?.0).map(|declared| declared.define(&mut reader.builder));
            }
            return Ok(());
        };
        // The tensor that a declaration names has been declared already.
        if matches!(operator.effect, Some(Effect::Declares { .. }))
            && first_output.and_then(|name| own.get(name.0)).is_some_and(|it| it.is_variable)
        {
            return Ok(());
        }
        reader.builder.begin_operation(operator, site);
        let (is_wired, result) = self.operands_and_results(operator, reader)?;
        let fields = (attribute_type != 0).then(|| table.table(schema::operator::ATTRIBUTE));
        let fields = fields.transpose()?.flatten();
        if !is_wired {
            return reader.builder.abandon_operation();
        } else if let Some(problem) =
            table_problem(layout, attribute_type, fields.is_some(), layouts)
        {
            reader.builder.report(reader.builder.diagnostic(
                Kind::Attribute,
                "attribute-table",
                problem,
            ));
            return reader.builder.abandon_operation();
        }
        let (builder, mut graphs) = (&mut reader.builder, Vec::new());
        for (slot, (attribute, position)) in
            operator.attributes.iter().zip(&layout.positions).enumerate()
        {
            let field = position.map(|at| Field(attribute.name, at));
            let value = match (field.zip(fields), &attribute.kind, result) {
                (Some((field, fields)), AttributeKind::Graph(_), _) => {
                    graphs.push((slot, fields.text(field)?));
                    continue;
                }
                (Some((field, fields)), kind, _) => {
                    attributes::read(fields, field, kind, result.map(|it| it.value), builder)?
                }
                // A constant keeps its value in the tensor that it produces.
                (None, AttributeKind::Tensor(..), Some(result)) => result.stored_value(builder),
                _ => continue,
            };
            builder.set_attribute(slot, value);
        }
        if !graphs.is_empty() {
            *awaited = self.find_graphs(&graphs, reader);
        }
        if awaited.is_empty() { reader.builder.end_operation() } else { Ok(()) }
    }

    #[inline]
    fn place(&self, position: usize, first_output: Option<Text<'a>>) -> Access<Place<'a>> {
        let location = self.table.table(schema::operator::LOCATION)?;
        let location = location.map(|it| it.text(schema::location::TEXT)).transpose()?;
        let tensor = match first_output {
            None => self.table.texts(schema::operator::INPUTS)?.next().transpose()?,
            output => output,
        };
        let (tensor, location) = (tensor.unwrap_or_default(), location.unwrap_or_default());
        Ok(Place { block: self.block as u32, index: position as u32, tensor, location })
    }

    /// Returns whether each name is declared, and the first result.
    #[inline]
    fn operands_and_results(
        &self,
        operator: &Operator,
        reader: &mut Reader<'a, 'b>,
    ) -> Access<(bool, Option<&'n Declared<'a>>)> {
        let (mut is_wired, mut first_result) = (true, None);
        let name_variable = |slot, declared: &Declared<'a>, reader: &mut Reader<'a, 'b>| {
            let name = reader.builder.text(reader.tensors.variable_name(declared).0);
            reader.builder.set_attribute(slot, name);
        };
        for (position, name) in self.table.texts(schema::operator::INPUTS)?.enumerate() {
            match (self.names.find(name?, reader)?, &operator.effect) {
                (None, _) => is_wired = false,
                (Some(read), Some(Effect::Reads { name })) if position == 0 => {
                    name_variable(*name, read, reader);
                }
                (Some(operand), _) => reader.builder.operand(operand.value, &operand.name)?,
            }
        }
        for (position, name) in self.table.texts(schema::operator::OUTPUTS)?.enumerate() {
            let Some(output) = self.names.find(name?, reader)? else {
                is_wired = false;
                continue;
            };
            let value = output.define(&mut reader.builder);
            if let (0, Some(Effect::Writes { name })) = (position, &operator.effect) {
                name_variable(*name, output, reader);
            } else {
                if output.is_variable {
                    reader.builder.note_loss("this sets a variable without a variable_write");
                }
                reader.builder.result(value)?;
                first_result = first_result.or(Some(output));
            }
        }
        Ok((is_wired, first_result))
    }

    /// The block of each graph, the first one last. A name that leads to none is a finding.
    #[cold]
    fn find_graphs(
        &self,
        graphs: &[(usize, Text<'a>)],
        reader: &mut Reader<'a, 'b>,
    ) -> Vec<(usize, usize)> {
        let (all, mut found) = (Vec::from_iter(graphs.iter().map(|(_, name)| *name)), Vec::new());
        for &(slot, name) in graphs {
            match reader.blocks.find(name, &all, self.block) {
                Ok(block) => found.insert(0, (slot, block)),
                Err(problem) => {
                    let attribute = reader.builder.operation().operator.attributes[slot].name;
                    let message = format!("{attribute} is `{name:.120}`, {problem}");
                    reader.builder.report_structure("graph-name", message);
                    reader.builder.set_attribute(slot, Attribute::Other);
                }
            }
        }
        found
    }
}

/// What is wrong with an attribute table of the type `code`. One that has no field may be left out.
#[inline]
fn table_problem(layout: &Layout, code: u32, is_there: bool, layouts: &Layouts) -> Option<String> {
    if code != layout.code && code != 0 {
        return Some(match layouts.get(code) {
            Some(other) => format!("it has the attribute table of {}", other.name),
            None => format!("it has an attribute table of the unknown type {code}"),
        });
    }
    let is_lacking = !is_there && layout.positions.iter().any(Option::is_some);
    is_lacking.then(|| "it has no attribute table".to_owned())
}
