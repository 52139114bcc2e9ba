//! The regions of a TOSA operation, which are its graph attributes.

use super::Reader;
use super::blocks::{Parameter, Signature};
use super::cursor::Parsed;
use super::mentions::Assignment;
use super::operations::Pending;
use super::scopes::Owner;
use crate::graph::{Attribute, Region, Run, Value};
use crate::limits;

impl<'a> Reader<'a, '_> {
    /// `%inner = %outer, ...)`
    pub(super) fn assignments(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        while self.cursor.peek() == b'%' && pending.assigned.len() < limits::OPERANDS {
            pending.assigned.push(self.cursor.name());
            self.cursor.expect(b'=')?;
            self.operand(pending.user)?;
            self.cursor.eat(b',');
        }
        self.cursor.expect(b')')
    }

    pub(super) fn custom_regions(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        let operands = self.graph.nodes[pending.node].operands.range();
        let assigned = pending.assigned.iter().zip(operands.end - pending.assigned.len()..);
        let parameters: Vec<Parameter<'a>> = assigned
            .map(|(name, link)| {
                (*name, self.graph.add_value(Value::of(self.graph[self.graph.links[link]].ty)))
            })
            .collect();
        let signature = self.graph_attribute(pending, &parameters)?;
        if signature.takes_parameters
            && let Some(mentions) = &mut self.mentions
        {
            let types = &self.stated_types[pending.operand_types..pending.result_types];
            let pairs = operands.rev().zip(types.iter().rev()).zip(parameters.iter().rev());
            mentions.assignments.extend(pairs.map(|((link, stated), &(_, input))| Assignment {
                link,
                input,
                type_span: stated.span.clone(),
            }));
        }
        loop {
            let mut ahead = self.cursor;
            let word = ahead.word();
            if ahead.peek() != b'{'
                || super::blocks::names_operation(word)
                || ahead.rest().starts_with(b"{-#")
            {
                return Ok(());
            }
            self.cursor = ahead;
            if matches!(word, b"" | b"attributes") {
                self.attribute_dictionary(pending)?;
            } else {
                self.graph_attribute(pending, &[])?;
            }
        }
    }

    /// Reads a region as the operation's next graph.
    pub(super) fn graph_attribute(
        &mut self,
        pending: &mut Pending<'a>,
        parameters: &[Parameter<'a>],
    ) -> Parsed<Signature> {
        let (first_node, had_retired_attribute) =
            (self.graph.nodes.len(), self.has_retired_attribute);
        let signature = self.region(Owner::Graph, parameters)?;
        self.has_retired_attribute = had_retired_attribute;
        let slot = pending.operator.graphs().nth(pending.regions);
        pending.regions += 1;
        let Some((index, _)) = slot else {
            self.report(
                pending.user,
                "regions",
                format!("it has a region too many; it takes {}", pending.operator.graphs().count()),
            );
            return Ok(signature);
        };
        // MLIR leaves out a `tosa.yield` of nothing.
        let outputs = signature.outputs.unwrap_or_default();
        let region = self.graph.add_region(Region {
            inputs: signature.inputs,
            outputs,
            nodes: Run::since(first_node, &self.graph.nodes),
        });
        self.graph.set_attribute(pending.node, index, Attribute::Graph(region));
        Ok(signature)
    }
}
