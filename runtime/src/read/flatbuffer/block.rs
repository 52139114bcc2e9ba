//! One block: its inputs, its operators and its outputs.

use tosa_tables::tables::{Effect, Operator};

use super::declarations::Declarations;
use super::schema::{self, Access, Table, Text};
use super::tensors::Declared;
use super::{BlockState, Place, Reader};
use crate::graph::{ScopeId, ScopeKind, TypeRef, ValueId};
use crate::limits;
use crate::report::diagnostic::Site;

impl<'a, 'b> Reader<'a, 'b> {
    pub(super) fn block(&mut self, index: usize, kind: ScopeKind) -> Access<ScopeId> {
        let key = (index, self.builder.scope().nesting + u32::from(kind == ScopeKind::Nested));
        if let Some(graph) = self.graphs.get(&key) {
            return Ok(*graph);
        }
        self.blocks[index].state = BlockState::Open;
        let (name, table) = (self.blocks[index].name, self.blocks[index].table);
        let site = self.add_place(Place { block: name, ..Place::default() });
        self.builder.open_scope(kind, site)?;

        let declarations = self.declarations(name, table, site)?;
        self.builder.set_subject("", site);
        for input in table.texts(schema::block::INPUTS)? {
            if let Some(declared) = self.find(&declarations, input?) {
                // A block may list one tensor as two of its inputs.
                if !self.builder.is_defined(declared.value) {
                    self.define(declared);
                }
                self.builder.input(declared.value, declared.name.0);
            }
        }
        let operators = table.tables(schema::block::OPERATORS)?;
        self.budget.spend_on_entries(operators.len())?;
        self.places.reserve(operators.len().min(limits::OPERATIONS));
        for (position, operator) in operators.enumerate() {
            self.operator(index, position, operator?, &declarations)?;
        }
        self.builder.set_subject("", site);
        for output in table.texts(schema::block::OUTPUTS)? {
            if let Some(declared) = self.find(&declarations, output?) {
                self.builder.output(declared.value, &declared.name);
            }
        }

        let graph = self.builder.close_scope();
        self.blocks[index].state = BlockState::Read;
        self.graphs.insert(key, graph);
        Ok(graph)
    }

    fn declarations(
        &mut self,
        block: Text<'a>,
        table: Table<'a, 'b>,
        site: Site,
    ) -> Access<Declarations<'a>> {
        let (tensors, shapes) =
            (table.tables(schema::block::TENSORS)?, table.tables(schema::block::SHAPES)?);
        self.budget.spend_on_entries(tensors.len() + shapes.len())?;
        let mut declarations = Declarations::with_capacity(tensors.len() + shapes.len());
        for (table, is_tensor) in
            tensors.map(|table| (table, true)).chain(shapes.map(|table| (table, false)))
        {
            self.builder.set_subject("", site);
            let declared = if is_tensor { self.tensor(table?)? } else { self.shape(table?)? };
            if !declarations.add(declared) {
                let message = format!("{:.120} is declared twice", declared.name);
                self.builder.report_structure("redefined-value", message);
            }
            self.declare_variable(block, &declared)?;
        }
        Ok(declarations)
    }

    /// A name that is not declared is a finding.
    #[inline]
    fn find<'d>(&mut self, all: &'d Declarations<'a>, name: Text<'a>) -> Option<&'d Declared<'a>> {
        let found = all.find(name);
        if found.is_none() {
            let message = format!("{name:.120} is not among the block's tensors and shapes");
            self.builder.report_structure("undefined-value", message);
        }
        found
    }

    /// A variable has a value at any time, and any number of operators may give it another.
    #[inline]
    fn define(&mut self, declared: &Declared<'a>) -> ValueId {
        match declared.variable {
            Some(_) => self.builder.fresh(self.builder[declared.value].ty),
            None => self.builder.define(declared.value, TypeRef::UNSTATED, &declared.name),
        }
    }

    fn operator(
        &mut self,
        block: usize,
        position: usize,
        table: Table<'a, 'b>,
        declarations: &Declarations<'a>,
    ) -> Access<()> {
        let inputs = table.texts(schema::operator::INPUTS)?;
        let mut outputs = table.texts(schema::operator::OUTPUTS)?.peekable();
        let first_output = outputs.peek().cloned().transpose()?;
        let site = self.add_operator_place(block, position, table, first_output)?;
        let code = self.operator_code(table)?;
        let Some((entry, operator)) = self.entry(code).zip(self.operator_of(code)) else {
            let known =
                self.entry(code).map(|at| self.builder.tables.flatbuffer.operators[at].name);
            let name = known.map_or_else(|| format!("number {code}"), str::to_owned);
            self.builder.unknown_operator(&name, site)?;
            for output in outputs {
                declarations.find(output?).map(|declared| self.define(declared));
            }
            return Ok(());
        };
        // The tensor that a declaration names has been declared already.
        if matches!(operator.effect, Some(Effect::Declares { .. }))
            && first_output.and_then(|name| declarations.find(name)?.variable).is_some()
        {
            return Ok(());
        }

        self.builder.begin_operation(operator, site);
        let (mut is_typed, mut first_result) = (true, None);
        for (position, name) in inputs.enumerate() {
            match (self.find(declarations, name?), operator.effect) {
                (None, _) => is_typed = false,
                (Some(read), Some(Effect::Reads { name })) if position == 0 => {
                    self.name_variable(name, read);
                }
                (Some(operand), _) => self.builder.operand(operand.value, &operand.name)?,
            }
        }
        for (position, name) in outputs.enumerate() {
            match (self.find(declarations, name?), operator.effect) {
                (None, _) => is_typed = false,
                (Some(written), Some(Effect::Writes { name })) if position == 0 => {
                    self.define(written);
                    self.name_variable(name, written);
                }
                (Some(result), _) => {
                    let value = self.define(result);
                    self.builder.result(value)?;
                    first_result = first_result.or(Some(result));
                }
            }
        }
        if !is_typed || !self.has_own_table(entry, table)? {
            return self.builder.abandon_operation();
        }
        self.attributes(block, entry, table, first_result)?;
        self.builder.end_operation()
    }

    fn add_operator_place(
        &mut self,
        block: usize,
        position: usize,
        table: Table<'a, 'b>,
        first_output: Option<Text<'a>>,
    ) -> Access<Site> {
        let location = table
            .table(schema::operator::LOCATION)?
            .map_or(Ok(Text::default()), |location| location.text(schema::location::TEXT))?;
        let tensor = match first_output {
            Some(name) => name,
            None => table.texts(schema::operator::INPUTS)?.next().transpose()?.unwrap_or_default(),
        };
        let (block, index) = (self.blocks[block].name, Some(position as u32));
        Ok(self.add_place(Place { block, index, tensor, location }))
    }

    fn name_variable(&mut self, slot: usize, declared: &Declared<'a>) {
        let name = self.builder.text(declared.variable.unwrap_or(declared.name).0);
        self.builder.set_attribute(slot, name);
    }

    /// The index of `code` among the operators of the format.
    pub(super) fn entry(&self, code: u32) -> Option<usize> {
        let entries = self.builder.tables.flatbuffer.operators;
        entries.binary_search_by_key(&code, |entry| entry.code).ok()
    }

    fn operator_of(&self, code: u32) -> Option<&'static Operator> {
        self.layouts[self.entry(code)?].operator
    }

    /// Arm's tools write an access to a variable as a plain copy, and tell it only by the type of
    /// its attribute table, whose numbers are those of the operators.
    fn operator_code(&self, table: Table<'a, 'b>) -> Access<u32> {
        let (code, attribute_type) = (
            table.scalar::<u32>(schema::operator::CODE)?,
            table.scalar::<u8>(schema::operator::ATTRIBUTE_TYPE)?.into(),
        );
        let is_access = || self.operator_of(attribute_type).is_some_and(|it| it.effect.is_some());
        Ok(if attribute_type != code && is_access() { attribute_type } else { code })
    }
}
