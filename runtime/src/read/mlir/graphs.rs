//! The regions of a TOSA operation, which are its graph attributes.

use super::Reader;
use super::blocks::Parameter;
use super::cursor::Parsed;
use super::mentions::Assignment;
use super::operations::Pending;
use super::types::Stated;
use crate::graph::{ScopeId, ScopeKind};

impl<'a> Reader<'a, '_> {
    /// `%inner = %outer, ...)`
    pub(super) fn assignments(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        while self.cursor.peek() == b'%' {
            pending.assigned.push(self.cursor.name());
            self.cursor.expect(b'=')?;
            self.operand()?;
            self.cursor.eat(b',');
        }
        self.cursor.expect(b')')
    }

    pub(super) fn custom_regions(&mut self, pending: &mut Pending<'a>) -> Parsed<()> {
        let operands = self.builder.operation().operands.range();
        let assigned = pending.assigned.iter().zip(operands.end - pending.assigned.len()..);
        let parameters: Vec<Parameter<'a>> = assigned
            .map(|(name, link)| Parameter {
                name,
                stated: Stated::nowhere(self.builder[self.builder.link(link)].ty),
            })
            .collect();
        if let (graph, true) = self.graph_attribute(pending, &parameters)?
            && let Some(mentions) = &mut self.mentions
        {
            let inputs = self.builder.linked(self.builder[graph].inputs);
            let types = &self.stated_types[pending.operand_types..pending.result_types];
            let pairs = operands.rev().zip(types.iter().rev()).zip(inputs.iter().rev());
            mentions.assignments.extend(pairs.map(|((link, stated), &input)| Assignment {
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
                self.attribute_dictionary()?;
            } else {
                self.graph_attribute(pending, &[])?;
            }
        }
    }

    /// Reads a region as the operation's next graph. Returns that, and whether it takes `parameters`.
    pub(super) fn graph_attribute(
        &mut self,
        pending: &mut Pending<'a>,
        parameters: &[Parameter<'a>],
    ) -> Parsed<(ScopeId, bool)> {
        let had_retired_attribute = self.has_retired_attribute;
        self.builder.open_scope(ScopeKind::Nested, self.builder.operation().site)?;
        let takes_parameters = self.region(parameters)?;
        let graph = self.builder.close_scope();
        self.builder.set_graph(pending.regions, graph);
        pending.regions += 1;
        self.has_retired_attribute = had_retired_attribute;
        Ok((graph, takes_parameters))
    }
}
