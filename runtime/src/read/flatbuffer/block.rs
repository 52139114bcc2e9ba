//! One block: its operators, each after those that feed it.

use tosa_tables::raw::{Effect, Operator};

use super::schema::{self, Access, Table, Text};
use super::wiring::{Producer, Wiring};
use super::{BlockState, Place, Reader};
use crate::draft::{Draft, Site};
use crate::graph::{Attribute, Region, RegionId, Run};
use crate::limits;
use crate::read::{order, unknown_operator};

/// An operator as the block lists it.
struct Listed<'a, 'b> {
    table: Table<'a, 'b>,
    site: Site,
    code: u32,
    /// Its index among the operators of the format, if it is one of them.
    entry: Option<usize>,
    operands: Run,
    results: Run,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub(super) fn block(&mut self, index: usize, nesting: usize) -> Access<RegionId> {
        if let Some(region) = self.regions.get(&(index, nesting)) {
            return Ok(*region);
        }
        if nesting == limits::NESTING {
            return Err(limits::exceeded("the nesting of graphs", limits::NESTING).into());
        }
        self.blocks[index].state = BlockState::Open;
        let (name, table, first_node) =
            (self.blocks[index].name, self.blocks[index].table, self.graph.nodes.len());
        let site = self.add_place(Place { block: name, ..Place::default() });

        let mut wiring = self.declarations(name, table, site, nesting)?;
        let (inputs, outputs) = (
            wiring.resolve(table, schema::block::INPUTS)?,
            wiring.resolve(table, schema::block::OUTPUTS)?,
        );
        wiring.produce(inputs, Producer::Ready);
        let waiting = self.ready_operators(name, table, &mut wiring, nesting)?;
        self.waiting_operators(&waiting, &wiring, nesting)?;
        self.check_ends(&wiring, inputs, outputs, site);

        let [inputs, outputs] = [inputs, outputs]
            .map(|ends| self.graph.link(wiring.known(ends).map(|end| wiring.declared[end].value)));
        let region = self.graph.add_region(Region {
            inputs,
            outputs,
            nodes: Run::since(first_node, &self.graph.nodes),
        });
        self.blocks[index].state = BlockState::Read;
        self.regions.insert((index, nesting), region);
        Ok(region)
    }

    pub(super) fn defect(
        &mut self,
        rule: &'static str,
        operator: &str,
        site: Site,
        message: String,
    ) {
        self.graph.defects.push(Draft::structure(rule, operator, site, message));
    }

    fn declarations(
        &mut self,
        block: Text<'a>,
        table: Table<'a, 'b>,
        site: Site,
        nesting: usize,
    ) -> Access<Wiring<'a>> {
        let (tensors, shapes) =
            (table.tables(schema::block::TENSORS)?, table.tables(schema::block::SHAPES)?);
        let mut wiring =
            Wiring::with_capacity((tensors.len() + shapes.len()).min(limits::OPERATIONS));
        for (table, is_tensor) in
            tensors.map(|table| (table, true)).chain(shapes.map(|table| (table, false)))
        {
            let declared = if is_tensor { self.tensor(table?)? } else { self.shape(table?)? };
            if !wiring.declare(declared) {
                let message = format!("{} is declared twice", declared.name);
                self.defect("redefined-value", "", site, message);
            }
            self.declare_variable(block, declared, nesting);
        }
        Ok(wiring)
    }

    /// Reads each operator that comes after all that feed it, as most do. Returns the others.
    fn ready_operators(
        &mut self,
        block: Text<'a>,
        table: Table<'a, 'b>,
        wiring: &mut Wiring<'a>,
        nesting: usize,
    ) -> Access<Vec<Listed<'a, 'b>>> {
        let (tables, mut waiting) = (table.tables(schema::block::OPERATORS)?, Vec::new());
        let count = tables.len().min(limits::OPERATIONS);
        self.places.reserve(count);
        self.graph.nodes.reserve(count);
        for (index, table) in tables.enumerate() {
            let listed = self.list_operator(block, index, table?, wiring)?;
            let is_ready = wiring.are_ready(listed.operands);
            let producer =
                if is_ready { Producer::Ready } else { Producer::Waiting(waiting.len() as u32) };
            for name in wiring.produce(listed.results, producer) {
                let message = format!("{name} is defined twice");
                self.defect("redefined-value", self.name_of(&listed), listed.site, message);
            }
            if is_ready {
                self.operator(&listed, wiring, nesting)?;
                wiring.ends.truncate(listed.operands.range().start);
            } else {
                waiting.push(listed);
            }
        }
        Ok(waiting)
    }

    fn waiting_operators(
        &mut self,
        waiting: &[Listed<'a, 'b>],
        wiring: &Wiring<'a>,
        nesting: usize,
    ) -> Access<()> {
        let feeders = |index: usize| {
            wiring.known(waiting[index].operands).filter_map(|end| match wiring.producers[end] {
                Producer::Waiting(feeder) => Some(feeder as usize),
                _ => None,
            })
        };
        let (order, cyclic) = order::topological(waiting.len(), feeders);
        for listed in cyclic.into_iter().map(|index| &waiting[index]) {
            self.graph.defects.push(order::cycle(self.name_of(listed), listed.site));
        }
        order.into_iter().try_for_each(|index| {
            let listed = &waiting[index];
            for problem in wiring.problems(listed.operands, true) {
                self.defect("undefined-value", self.name_of(listed), listed.site, problem);
            }
            self.operator(listed, wiring, nesting)
        })
    }

    fn list_operator(
        &mut self,
        block: Text<'a>,
        index: usize,
        table: Table<'a, 'b>,
        wiring: &mut Wiring<'a>,
    ) -> Access<Listed<'a, 'b>> {
        let (operands, results) = (
            wiring.resolve(table, schema::operator::INPUTS)?,
            wiring.resolve(table, schema::operator::OUTPUTS)?,
        );
        if operands.len().max(results.len()) > limits::OPERANDS {
            let what = "the number of operands or results of an operator";
            return Err(limits::exceeded(what, limits::OPERANDS).into());
        }
        let location = table
            .table(schema::operator::LOCATION)?
            .map_or(Ok(Text::default()), |location| location.text(schema::location::TEXT))?;
        let tensor =
            wiring.first_name(results).or_else(|| wiring.first_name(operands)).unwrap_or_default();
        let site = self.add_place(Place { block, index: Some(index as u32), tensor, location });
        let code = self.operator_code(table)?;
        Ok(Listed { table, site, code, entry: self.entry(code), operands, results })
    }

    fn entry(&self, code: u32) -> Option<usize> {
        self.graph.tables.flatbuffer.operators.binary_search_by_key(&code, |entry| entry.code).ok()
    }

    fn name_of(&self, listed: &Listed<'a, 'b>) -> &'static str {
        listed.entry.map_or("", |entry| self.graph.tables.flatbuffer.operators[entry].name)
    }

    fn operator_of(&self, entry: Option<usize>) -> Option<&'static Operator> {
        self.layouts[entry?].operator
    }

    /// Arm's tools write an access to a variable as a plain copy, and tell it only by the type of
    /// its attribute table, whose numbers are those of the operators.
    fn operator_code(&self, table: Table<'a, 'b>) -> Access<u32> {
        let (code, attribute_type) = (
            table.scalar::<u32>(schema::operator::CODE)?,
            table.scalar::<u8>(schema::operator::ATTRIBUTE_TYPE)?.into(),
        );
        let is_access = || {
            self.operator_of(self.entry(attribute_type))
                .is_some_and(|operator| operator.effect.is_some())
        };
        Ok(if attribute_type != code && is_access() { attribute_type } else { code })
    }

    fn check_ends(&mut self, wiring: &Wiring<'a>, inputs: Run, outputs: Run, site: Site) {
        for problem in wiring.problems(inputs, false).chain(wiring.problems(outputs, true)) {
            self.defect("undefined-value", "", site, problem);
        }
        for declared in
            wiring.known(inputs).chain(wiring.known(outputs)).map(|end| wiring.declared[end])
        {
            if self.graph.view(declared.value).is_shape(self.graph.tables) {
                self.defect(
                    "graph-signature",
                    "",
                    site,
                    format!("{} is a shape; a graph takes and gives only tensors", declared.name),
                );
            }
        }
    }

    fn operator(
        &mut self,
        listed: &Listed<'a, 'b>,
        wiring: &Wiring<'a>,
        nesting: usize,
    ) -> Access<()> {
        self.graph.excess().map_or(Ok(()), Err)?;
        let Some((entry, operator)) = listed.entry.zip(self.operator_of(listed.entry)) else {
            let name = match self.name_of(listed) {
                "" => format!("number {}", listed.code),
                name => name.to_owned(),
            };
            self.graph.rejected_operations += 1;
            self.graph.defects.push(unknown_operator(self.graph.tables, &name, listed.site));
            return Ok(());
        };
        // An end that is not declared has no type, so there is nothing more to judge.
        if wiring.ends[listed.operands.range().start..listed.results.range().end]
            .iter()
            .any(Result::is_err)
        {
            for problem in wiring.problems(listed.results, false) {
                self.defect("undefined-value", operator.name, listed.site, problem);
            }
            self.graph.rejected_operations += 1;
            return Ok(());
        }
        if matches!(operator.effect, Some(Effect::Declares { .. }))
            && wiring.known(listed.results).any(|end| wiring.declared[end].variable.is_some())
        {
            // The tensor that it names has been declared already.
            return Ok(());
        }
        let node = self.graph.begin_node(operator, listed.site, nesting);
        let (read, written) = match operator.effect {
            Some(Effect::Reads { name }) => (Some(name), None),
            Some(Effect::Writes { name }) => (None, Some(name)),
            _ => (None, None),
        };
        self.graph.nodes[node].operands = self.link(node, listed.operands, read, wiring);
        let results = self.link(node, listed.results, written, wiring);
        let first_result = wiring.known(listed.results).next().map(|end| &wiring.declared[end]);
        self.attributes(node, entry, listed.table, first_result)?;
        self.graph.finish_node(node, results);
        Ok(())
    }

    /// With `variable`, the first of `ends` is no operand or result, but that attribute's value.
    fn link(
        &mut self,
        node: usize,
        ends: Run,
        variable: Option<usize>,
        wiring: &Wiring<'a>,
    ) -> Run {
        let mut declared = wiring.known(ends).map(|end| &wiring.declared[end]);
        if let Some(attribute) = variable
            && let Some(first) = declared.next()
        {
            let Text(name) = first.variable.unwrap_or(first.name);
            self.graph.set_attribute(node, attribute, Attribute::Text(name));
        }
        self.graph.link(declared.map(|end| end.value))
    }
}
