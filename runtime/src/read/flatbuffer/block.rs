//! One block: its inputs, its operators and its outputs.

use tosa_tables::validate::{Check, Side};

use super::layouts::Layouts;
use super::operator::OperatorReader;
use super::schema::{self, Access, TableList, Text};
use super::tensors::Declared;
use super::{Place, Reader};
use crate::byte_map::ByteMap;
use crate::graph::{Attribute, Builder, ScopeKind};
use crate::report::diagnostic::Site;

/// The tensors and shapes of a block, by name.
type Declarations<'a> = ByteMap<'a, Declared<'a>>;

/// A block while it is being read.
pub struct OpenBlock<'a, 'b> {
    index: usize,
    site: Site,
    declarations: Declarations<'a>,
    operators: std::iter::Enumerate<TableList<'a, 'b>>,
    /// The graphs that its present operator still waits for, the next one last: the slot of each
    /// among the attributes, and the index of its block.
    awaited: Vec<(usize, usize)>,
}

impl<'a, 'b> OpenBlock<'a, 'b> {
    /// Opens the block's scope, and reads its declarations and its inputs.
    pub fn begin(reader: &mut Reader<'a, 'b>, index: usize, kind: ScopeKind) -> Access<Self> {
        let (table, site) =
            (reader.blocks[index].table, reader.locator.add(Place::of_block(index)));
        reader.blocks.open(index);
        reader.builder.open_scope(kind, site)?;
        reader.builder.name_function(reader.blocks[index].name.0);
        let declarations = declarations(reader, index, site)?;
        for input in table.texts(schema::block::INPUTS)? {
            if let Some(declared) =
                (Names { own: &declarations, outer: &[] }).find(input?, reader)?
            {
                // A block may list one tensor as two of its inputs.
                if !reader.builder.is_defined(declared.value) {
                    declared.define(&mut reader.builder);
                }
                let position = reader.builder.scope().inputs.len();
                reader.builder.name_port(Side::Inputs, position, declared.name.0);
                reader.builder.input(declared.value, declared.name.0);
                if !declared.data.is_empty() {
                    reader.builder.mark_input_data(declared.value);
                }
            }
        }
        let operators = table.tables(schema::block::OPERATORS)?;
        reader.budget.spend_on_entries(operators.len())?;
        reader.locator.reserve(operators.len());
        Ok(Self {
            index,
            site,
            declarations,
            operators: operators.enumerate(),
            awaited: Vec::new(),
        })
    }

    /// Reads on to the end of the block. If an operator runs a block that must be read first, stops
    /// and returns the index of that one.
    pub fn resume(
        &mut self,
        reader: &mut Reader<'a, 'b>,
        layouts: &Layouts,
        outer: &[Self],
    ) -> Access<Option<usize>> {
        let (names, nesting) =
            (Names { own: &self.declarations, outer }, reader.builder.scope().nesting);
        loop {
            while let Some(&(slot, block)) = self.awaited.last() {
                let Some(graph) = reader.blocks.graph(block, nesting + 1) else {
                    return Ok(Some(block));
                };
                reader.builder.set_attribute(slot, Attribute::Graph(graph));
                self.awaited.pop();
                if self.awaited.is_empty() {
                    reader.builder.end_operation()?;
                }
            }
            let Some((position, table)) = self.operators.next() else { break };
            let operator = OperatorReader { table: table?, block: self.index, names };
            operator.read(position, reader, layouts, &mut self.awaited)?;
        }
        reader.builder.set_subject("", self.site);
        for output in reader.blocks[self.index].table.texts(schema::block::OUTPUTS)? {
            if let Some(declared) = names.find(output?, reader)? {
                let position = reader.builder.scope().outputs.len();
                reader.builder.name_port(Side::Outputs, position, declared.name.0);
                reader.builder.output(declared.value, &declared.name);
            }
        }
        reader.blocks.close(self.index, nesting, reader.builder.close_scope());
        Ok(None)
    }
}

fn declarations<'a>(
    reader: &mut Reader<'a, '_>,
    block: usize,
    site: Site,
) -> Access<Declarations<'a>> {
    let Reader { builder, blocks, tensors, locator, budget } = reader;
    let (name, table) = (blocks[block].name, blocks[block].table);
    let (listed, shapes) =
        (table.tables(schema::block::TENSORS)?, table.tables(schema::block::SHAPES)?);
    budget.spend_on_entries(listed.len() + shapes.len())?;
    let mut all = Declarations::with_capacity(listed.len() + shapes.len());
    let mut add = |declared: Declared<'a>, builder: &mut Builder<'a>| {
        builder.name_value(declared.value, declared.name.0);
        if !all.insert(declared.name.0, declared) {
            let message = format!("{:.120} is declared twice", declared.name);
            builder.report_structure("redefined-value", message);
        }
    };
    for table in listed {
        let declared = tensors.tensor(table?, builder)?;
        add(declared, builder);
        if declared.is_variable {
            let own_site = locator.add(Place { tensor: declared.name, ..Place::of_block(block) });
            tensors.declare_variable(&declared, name, own_site, builder)?;
            builder.set_subject("", site);
        }
    }
    for table in shapes {
        add(tensors.shape(table?, builder)?, builder);
    }
    Ok(all)
}

/// What the names in a block refer to.
#[derive(Clone, Copy)]
pub struct Names<'n, 'a, 'b> {
    pub own: &'n Declarations<'a>,
    /// The blocks that are being read around it, whose names it must not use.
    outer: &'n [OpenBlock<'a, 'b>],
}

impl<'n, 'a> Names<'n, 'a, '_> {
    /// A name that the block does not declare is a finding.
    #[inline(always)]
    pub fn find(
        self,
        name: Text<'a>,
        reader: &mut Reader<'a, '_>,
    ) -> Access<Option<&'n Declared<'a>>> {
        match self.own.get(name.0) {
            None => self.report_missing(name, reader).map(|()| None),
            found => Ok(found),
        }
    }

    #[cold]
    fn report_missing(self, name: Text<'a>, reader: &mut Reader<'a, '_>) -> Access<()> {
        reader.budget.spend(self.outer.len().saturating_mul(name.0.len()))?;
        let (rule, problem) =
            match self.outer.iter().any(|it| it.declarations.get(name.0).is_some()) {
                true => (
                    Check::OuterValue,
                    "is defined outside this graph, which sees only its input_list",
                ),
                false => {
                    (Check::Rule("undefined-value"), "is not among the block's tensors and shapes")
                }
            };
        reader.builder.report_structure(rule, format!("{name:.120} {problem}"));
        Ok(())
    }
}
