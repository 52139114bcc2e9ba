//! One block: its operators, and how the names of tensors wire them together.

use hashbrown::HashMap;
use tosa_tables::raw::{Effect, FlatbufferOperator, Operator};

use super::schema::{self, Access, Field, Table};
use super::tensors::Declared;
use super::{BlockState, Place, Reader, order};
use crate::graph::{Attribute, Region, RegionId, Run, Site};
use crate::limits;
use crate::read::unknown_operator;
use crate::report::Draft;

/// The tensors and shapes of a block, and what gives each its value.
#[derive(Default)]
struct Wiring<'a> {
    declared: Vec<Declared<'a>>,
    producers: Vec<Producer>,
    by_name: HashMap<&'a str, usize>,
    /// The operands and results of the operators, as indices into `declared` or as unknown names.
    ends: Vec<End<'a>>,
}

/// What the format calls an operator, and the operator if the tables have it.
type Entry = (&'static FlatbufferOperator, Option<&'static Operator>);

type End<'a> = Result<usize, &'a str>;

#[derive(Clone, Copy, PartialEq)]
enum Producer {
    None,
    Input,
    Operator(usize),
}

struct Listed<'a, 'b> {
    table: Table<'a, 'b>,
    site: Site,
    code: u32,
    entry: Option<Entry>,
    operands: Run,
    results: Run,
}

impl<'a> Wiring<'a> {
    fn resolve(&mut self, table: Table<'a, '_>, field: Field) -> Access<Run> {
        let start = self.ends.len();
        for name in table.texts(field)? {
            let name = name?;
            self.ends.push(self.by_name.get(name).copied().ok_or(name));
        }
        Ok(Run::since(start, &self.ends))
    }

    fn known(&self, ends: Run) -> impl Iterator<Item = usize> {
        self.ends[ends.range()].iter().flatten().copied()
    }

    /// What is wrong with each of `ends`. Those that are read must also have a value.
    fn problems(&self, ends: Run, are_read: bool) -> impl Iterator<Item = String> {
        self.ends[ends.range()].iter().filter_map(move |end| match *end {
            Err(name) => Some(format!("{name} is not among the block's tensors and shapes")),
            Ok(index)
                if are_read
                    && self.producers[index] == Producer::None
                    && self.declared[index].variable.is_none() =>
            {
                Some(format!("{} is used but never defined", self.declared[index].name))
            }
            Ok(_) => None,
        })
    }
}

impl Listed<'_, '_> {
    fn name(&self) -> &'static str {
        self.entry.map_or("", |(entry, _)| entry.name)
    }
}

impl<'a, 'b> Reader<'a, 'b> {
    pub(super) fn block(&mut self, index: usize, nesting: usize) -> Access<RegionId> {
        if let Some(region) = self.regions.get(&(index, nesting)) {
            return Ok(*region);
        }
        if nesting == limits::NESTING {
            return Err(limits::exceeded("the nesting of graphs", limits::NESTING));
        }
        self.blocks[index].state = BlockState::Open;
        let (name, table, first_node) =
            (self.blocks[index].name, self.blocks[index].table, self.graph.nodes.len());
        let site = self.add_place(Place { block: name, index: None, tensor: "", location: "" });

        let mut wiring = self.declarations(name, table, site, nesting)?;
        let (inputs, outputs) = (
            wiring.resolve(table, schema::block::INPUTS)?,
            wiring.resolve(table, schema::block::OUTPUTS)?,
        );
        for input in Vec::from_iter(wiring.known(inputs)) {
            wiring.producers[input] = Producer::Input;
        }
        let operators = self.list_operators(name, table, &mut wiring)?;
        self.check_ends(&wiring, inputs, outputs, site);

        let feeders = |index: usize| {
            wiring.known(operators[index].operands).filter_map(|end| match wiring.producers[end] {
                Producer::Operator(feeder) => Some(feeder),
                _ => None,
            })
        };
        let (order, cyclic) = order::topological(operators.len(), feeders);
        for listed in cyclic.into_iter().map(|index| &operators[index]) {
            self.defect("cycle", listed.name(), listed.site, "it depends on its own result".into());
        }
        for index in order {
            self.operator(&operators[index], &wiring, nesting)?;
            self.graph.excess().map_or(Ok(()), Err)?;
        }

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
        block: &'a str,
        table: Table<'a, 'b>,
        site: Site,
        nesting: usize,
    ) -> Access<Wiring<'a>> {
        let mut wiring = Wiring::default();
        let tensors = table.tables(schema::block::TENSORS)?;
        let count = tensors.len().min(limits::OPERATIONS);
        wiring.by_name.reserve(count);
        wiring.declared.reserve(count);
        for (table, is_tensor) in tensors
            .map(|table| (table, true))
            .chain(table.tables(schema::block::SHAPES)?.map(|table| (table, false)))
        {
            let declared = if is_tensor { self.tensor(table?)? } else { self.shape(table?)? };
            if wiring.by_name.insert(declared.name, wiring.declared.len()).is_some() {
                self.defect(
                    "redefined-value",
                    "",
                    site,
                    format!("{} is declared twice", declared.name),
                );
            }
            self.declare_variable(block, declared, nesting);
            wiring.declared.push(declared);
            wiring.producers.push(Producer::None);
        }
        Ok(wiring)
    }

    fn list_operators(
        &mut self,
        block: &'a str,
        table: Table<'a, 'b>,
        wiring: &mut Wiring<'a>,
    ) -> Access<Vec<Listed<'a, 'b>>> {
        let tables = table.tables(schema::block::OPERATORS)?;
        let count = tables.len().min(limits::OPERATIONS);
        let mut operators = Vec::with_capacity(count);
        self.places.reserve(count);
        self.graph.nodes.reserve(count);
        for (index, table) in tables.enumerate() {
            let table = table?;
            let (operands, results) = (
                wiring.resolve(table, schema::operator::INPUTS)?,
                wiring.resolve(table, schema::operator::OUTPUTS)?,
            );
            if operands.len().max(results.len()) > limits::OPERANDS {
                return Err(limits::exceeded(
                    "the number of operands or results of an operator",
                    limits::OPERANDS,
                ));
            }
            let location = table
                .table(schema::operator::LOCATION)?
                .map_or(Ok(""), |location| location.text(schema::location::TEXT))?;
            let first_end =
                wiring.ends[results.range()].first().or(wiring.ends[operands.range()].first());
            let tensor = first_end
                .map_or("", |end| end.map_or_else(|name| name, |end| wiring.declared[end].name));
            let site = self.add_place(Place { block, index: Some(index), tensor, location });
            let code = self.operator_code(table)?;
            let listed = Listed { table, site, code, entry: self.entry(code), operands, results };

            for end in results.range() {
                let Some(result) = wiring.ends[end]
                    .ok()
                    .filter(|result| wiring.declared[*result].variable.is_none())
                else {
                    continue;
                };
                if std::mem::replace(&mut wiring.producers[result], Producer::Operator(index))
                    != Producer::None
                {
                    self.defect(
                        "redefined-value",
                        listed.name(),
                        site,
                        format!("{} is defined twice", wiring.declared[result].name),
                    );
                }
            }
            operators.push(listed);
        }
        Ok(operators)
    }

    fn entry(&self, code: u32) -> Option<Entry> {
        let entries = self.graph.tables.flatbuffer.operators;
        entries
            .binary_search_by_key(&code, |entry| entry.code)
            .ok()
            .map(|index| (&entries[index], self.operators[index]))
    }

    /// Arm's tools write an access to a variable as a plain copy, and tell it only by the type of
    /// its attribute table, whose numbers are those of the operators.
    fn operator_code(&self, table: Table<'a, 'b>) -> Access<u32> {
        let (code, attribute_type) = (
            table.scalar::<u32>(schema::operator::CODE)?,
            table.scalar::<u8>(schema::operator::ATTRIBUTE_TYPE)?.into(),
        );
        let is_access =
            || self.entry(attribute_type).and_then(|(_, operator)| operator?.effect).is_some();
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
        let Some((entry, Some(operator))) = listed.entry else {
            let name = listed.entry.map_or_else(
                || format!("number {}", listed.code),
                |(entry, _)| entry.name.to_owned(),
            );
            self.graph.rejected_operations += 1;
            self.graph.defects.push(unknown_operator(self.graph.tables, &name, listed.site));
            return Ok(());
        };
        for problem in
            wiring.problems(listed.operands, true).chain(wiring.problems(listed.results, false))
        {
            self.defect("undefined-value", operator.name, listed.site, problem);
        }
        if matches!(operator.effect, Some(Effect::Declares { .. }))
            && wiring.known(listed.results).any(|end| wiring.declared[end].variable.is_some())
        {
            // The tensor that it names has been declared already.
            return Ok(());
        }
        // An end that is not declared has no type, so there is nothing more to judge.
        if wiring.known(listed.operands).count() + wiring.known(listed.results).count()
            < listed.operands.len() + listed.results.len()
        {
            self.graph.rejected_operations += 1;
            return Ok(());
        }
        let node = self.graph.begin_node(operator, listed.site, nesting);
        let [operands, results] = self.ends(node, listed, wiring);
        self.graph.nodes[node].operands = operands;
        let first_result = wiring.known(listed.results).next().map(|end| wiring.declared[end]);
        self.attributes(node, entry, listed.table, first_result)?;
        self.graph.finish_node(node, results);
        Ok(())
    }

    /// The operands and the results. The variable that an operator reads or writes is neither.
    fn ends(&mut self, node: usize, listed: &Listed<'a, 'b>, wiring: &Wiring<'a>) -> [Run; 2] {
        let (read, written) = match self.graph.nodes[node].operator.effect {
            Some(Effect::Reads { name }) => (Some(name), None),
            Some(Effect::Writes { name }) => (None, Some(name)),
            _ => (None, None),
        };
        [(listed.operands, read), (listed.results, written)].map(|(ends, name)| {
            let declared = wiring.known(ends).map(|end| wiring.declared[end]);
            match (name, wiring.known(ends).next().map(|end| wiring.declared[end])) {
                (Some(name), Some(first)) => {
                    self.graph.set_attribute(
                        node,
                        name,
                        Attribute::Text(first.variable.unwrap_or(first.name).as_bytes()),
                    );
                    self.graph.link(declared.skip(1).map(|end| end.value))
                }
                _ => self.graph.link(declared.map(|end| end.value)),
            }
        })
    }
}
