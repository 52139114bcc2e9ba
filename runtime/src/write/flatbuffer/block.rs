//! One block: its tensors and shapes, its operators, and its inputs and outputs.

use std::io::Write;

use hashbrown::HashMap;
use tosa_tables::rules::Num;
use tosa_tables::tables::{Effect, FlatbufferOperator, Operator};
use tosa_tables::validate::Side;

use super::attributes::{self, type_entry};
use super::tail::Tail;
use super::{Blocks, Buffer, Offset};
use crate::graph::{Attribute, Graph, Node, ScopeId, ScopeKind, TextId, Type, ValueId};
use crate::limits;
use crate::read::flatbuffer::schema;
use crate::report::diagnostic::Site;
use crate::report::location::Locate;
use crate::write::names::UniqueNames;
use crate::write::outline::{Outline, Step};
use crate::write::{Written, contents, malformed, refusal};

/// The operator as which Arm's tools write an access to a variable. It also copies an input to an
/// output, since Vela wants an operator behind each output.
const COPY: &str = "identity";

#[derive(Clone, Copy)]
pub struct File<'f, 'g> {
    pub graph: &'g Graph<'g>,
    pub outline: &'f Outline<'g>,
    pub blocks: &'f Blocks,
}

struct Block<'f, 'g> {
    file: File<'f, 'g>,
    locator: &'f mut dyn Locate,
    buffer: &'f mut Buffer,
    tail: &'f mut Tail<'g>,
    unique: UniqueNames,
    /// The string that names each value so far. Inputs and outputs get theirs first.
    names: HashMap<ValueId, Offset>,
    variables: HashMap<TextId, Offset>,
    tensors: Vec<Offset>,
    shapes: Vec<Offset>,
    operators: Vec<Offset>,
    /// An empty string, which is also an empty vector. Arm's readers expect most fields to be there.
    empty: Offset,
    /// The buffer for the text of a name or of a location.
    text: Vec<u8>,
}

pub fn write<'g>(
    file: File<'_, 'g>,
    scope: ScopeId,
    locator: &mut dyn Locate,
    buffer: &mut Buffer,
    tail: &mut Tail<'g>,
) -> Written<Offset> {
    let steps = file.outline.steps(scope).len();
    let block = Block {
        empty: buffer.string(b""),
        file,
        locator,
        buffer,
        tail,
        unique: UniqueNames::default(),
        names: HashMap::with_capacity(steps),
        variables: HashMap::new(),
        tensors: Vec::with_capacity(steps),
        shapes: Vec::new(),
        operators: Vec::with_capacity(steps),
        text: Vec::new(),
    };
    block.write(scope)
}

impl<'g> Block<'_, 'g> {
    fn write(mut self, id: ScopeId) -> Written<Offset> {
        let (File { graph, outline, blocks }, scope) = (self.file, &self.file.graph[id]);
        let mut inputs = Vec::new();
        for (position, &input) in graph.linked(scope.inputs).iter().enumerate() {
            // A block may list one tensor as two of its inputs.
            if !self.names.contains_key(&input) {
                let name = self.port_name(id, Side::Inputs, position, input)?;
                self.names.insert(input, name);
                self.declare(name, graph.type_of(input), None, None, scope.site)?;
            }
            inputs.push(self.names[&input]);
        }
        let (mut outputs, mut copies) = (Vec::new(), Vec::new());
        for (position, output) in outline.sources(scope.outputs).enumerate() {
            let name = self.port_name(id, Side::Outputs, position, output)?;
            if self.names.try_insert(output, name).is_err() {
                copies.push((output, name));
            }
            outputs.push(name);
        }
        if scope.kind == ScopeKind::Function && id == outline.functions[0] {
            outline.variables.iter().try_for_each(|id| self.variable(&graph[*id]).map(drop))?;
        }
        outline.steps(id).iter().try_for_each(|step| self.step(*step))?;
        for (value, name) in copies {
            self.declare(name, graph.type_of(value), None, None, scope.site)?;
            let (code, table) = (self.entry(COPY, scope.site)?.code, self.buffer.table(|_| ()));
            self.operator([code; 2], table, &[self.names[&value]], &[name], None)?;
        }

        let lists = [&self.operators, &self.tensors, &inputs, &outputs, &self.shapes];
        let lists = lists.map(|list| self.buffer.vector(list));
        let name = self.buffer.string(&blocks.names[&id]);
        Ok(self.buffer.table(|table| {
            use schema::block::*;
            table.set(NAME, name);
            let fields = [OPERATORS, TENSORS, INPUTS, OUTPUTS, SHAPES];
            fields.into_iter().zip(lists).for_each(|(field, list)| table.set(field, list));
        }))
    }

    fn step(&mut self, step: Step) -> Written {
        let File { graph, outline, .. } = self.file;
        let node = match step {
            Step::Node(id) => &graph[id],
            Step::Constant(operator, value, site) => {
                let result = self.result(value, Some(Attribute::Tensor(graph[value])), site)?;
                let (code, table) =
                    (self.entry_of(operator, site)?.code, self.buffer.table(|_| ()));
                return self.operator([code; 2], table, &[], &[result], None);
            }
        };
        let (operator, site) = (node.operator, node.site);
        let mut inputs = Vec::from_iter(outline.sources(node.operands).map(|it| self.names[&it]));
        let is_constant = operator.is_tensor_constant() || operator.is_shape_constant();
        let held = is_constant.then(|| graph.attributes_of(node)[0]);
        let results = graph.linked(node.results).iter().map(|it| self.result(*it, held, site));
        let mut outputs: Vec<Offset> = results.collect::<Written<_>>()?;

        let entry = self.entry_of(operator, site)?;
        let mut code = entry.code;
        if let Some(effect) = operator.effect {
            let side =
                if matches!(effect, Effect::Reads { .. }) { &mut inputs } else { &mut outputs };
            side.insert(0, self.variable(outline.declaration(node)?)?);
            code = self.entry(COPY, site)?.code;
        }
        let table = attributes::write(self.file, node, entry, self.buffer)?;
        self.operator([code, entry.code], table, &inputs, &outputs, Some(site))
    }

    fn entry(&self, name: &str, site: Site) -> Written<&'static FlatbufferOperator> {
        let mut entries = self.file.graph.tables.flatbuffer.operators.iter();
        entries.find(|entry| entry.name == name).ok_or_else(|| {
            refusal(site, format!("a .tosa file has no operator {name}"), Some("write MLIR text"))
        })
    }

    /// The schema may know the operator by an earlier name.
    fn entry_of(&self, operator: &Operator, site: Site) -> Written<&'static FlatbufferOperator> {
        let mut known = operator.names().filter_map(|name| self.entry(name, site).ok());
        known.next().map_or_else(|| self.entry(operator.name, site), Ok)
    }

    /// `codes` are those of the operator and of its attribute table.
    fn operator(
        &mut self,
        codes: [u32; 2],
        attributes: Offset,
        inputs: &[Offset],
        outputs: &[Offset],
        site: Option<Site>,
    ) -> Written {
        self.text.clear();
        site.inspect(|site| self.locator.write_free_location(*site, &mut self.text));
        self.buffer.make_room(self.text.len(), site.unwrap_or_default())?;
        let text = if self.text.is_empty() { self.empty } else { self.buffer.string(&self.text) };
        let location = self.buffer.table(|table| table.set(schema::location::TEXT, text));
        let [inputs, outputs] = [inputs, outputs].map(|names| self.buffer.vector(names));
        self.operators.push(self.buffer.table(|table| {
            use schema::operator::*;
            table.set(CODE, codes[0]);
            table.set(ATTRIBUTE, attributes);
            table.set(INPUTS, inputs);
            table.set(OUTPUTS, outputs);
            table.set(LOCATION, location);
            table.set(ATTRIBUTE_TYPE, codes[1] as u8);
        }));
        Ok(())
    }

    fn port_name(
        &mut self,
        scope: ScopeId,
        side: Side,
        position: usize,
        value: ValueId,
    ) -> Written<Offset> {
        let graph = self.file.graph;
        let (own, stem) = match side {
            Side::Inputs => (graph.value_name(value).or(graph.input_name(value)), "input"),
            Side::Outputs => (graph.value_name(value), "output"),
        };
        self.name(graph.port_name(scope, side, position).or(own), stem, position)
    }

    /// `wanted`, or else `stem` and `number`, made unique in the block.
    fn name(&mut self, wanted: Option<&[u8]>, stem: &str, number: usize) -> Written<Offset> {
        self.text.clear();
        if wanted.is_none() {
            write!(self.text, "{stem}_{number}")?;
        }
        let name = self.unique.claim(wanted.unwrap_or(&self.text));
        self.buffer.make_room(name.len(), Site::default())?;
        Ok(self.buffer.string(&name))
    }

    /// Declares a result, which `held` is the data of. Returns its name.
    fn result(
        &mut self,
        value: ValueId,
        held: Option<Attribute<'_>>,
        site: Site,
    ) -> Written<Offset> {
        let graph = self.file.graph;
        if !self.names.contains_key(&value) {
            let name = self.name(graph.value_name(value), "layer", value.index())?;
            self.names.insert(value, name);
        }
        let name = self.names[&value];
        self.declare(name, graph.type_of(value), held, None, site).map(|()| name)
    }

    /// A variable is a marked tensor, which each block that uses it lists. Returns its name.
    fn variable(&mut self, declaration: &Node) -> Written<Offset> {
        let (graph, site) = (self.file.graph, declaration.site);
        let Some(Effect::Declares { name, shape, ty, initial }) = declaration.operator.effect
        else {
            unreachable!("the outline lists only declarations as variables")
        };
        let attributes = graph.attributes_of(declaration);
        let (Attribute::Text(name), Attribute::Integers(dims), Attribute::Type(element)) =
            (attributes[name], attributes[shape], attributes[ty])
        else {
            return Err(malformed(site, &declaration.operator.attributes[shape]));
        };
        if let Some(known) = self.variables.get(&name) {
            return Ok(*known);
        }
        let ty = Type { dims: Some(graph.integers(dims).into()), ..graph[element] };
        let held = Some(attributes[initial]).filter(|it| !matches!(it, Attribute::Absent));
        let (tensor, own) =
            (self.name(Some(&graph[name]), "", 0)?, self.buffer.string(&graph[name]));
        self.variables.insert(name, tensor);
        self.declare(tensor, &ty, held, Some(own), site).map(|()| tensor)
    }

    fn declare(
        &mut self,
        name: Offset,
        ty: &Type<'_>,
        held: Option<Attribute<'_>>,
        variable: Option<Offset>,
        site: Site,
    ) -> Written {
        let (graph, empty) = (self.file.graph, self.empty);
        let dims = sizes(graph, ty, site)?;
        let unfit = || refusal(site, "this constant has a value that cannot be written", None);
        if let (true, &[rank]) = (ty.view(graph.tables).is_shape(), &dims[..]) {
            let words: Option<Vec<u64>> = match held {
                None => Some(Vec::new()),
                Some(Attribute::Tensor(held)) => {
                    Some(contents(graph, held, site)?.words().take(limits::LIST_LENGTH).collect())
                }
                Some(Attribute::Integers(run)) => {
                    graph.integers(run).iter().map(|size| Some(size.int()? as u64)).collect()
                }
                Some(_) => None,
            };
            let data = self.buffer.words(&words.ok_or_else(unfit)?);
            self.shapes.push(self.buffer.table(|table| {
                table.set(schema::shape::NAME, name);
                table.set(schema::shape::RANK, rank);
                table.set(schema::shape::DATA, data);
            }));
            return Ok(());
        }
        let (entry, dims) = (type_entry(graph, ty.element, site)?, self.buffer.vector(&dims));
        let held = match held {
            None => None,
            Some(Attribute::Tensor(held)) => Some(held),
            Some(_) => return Err(unfit()),
        };
        let data =
            held.map(|held| self.tail.add(held.constant, contents(graph, held, site)?, site));
        let data = data.transpose()?;
        let scales = held.map(|held| graph.scales(&graph[held.ty])).filter(|it| !it.is_empty());
        let scales = scales.map(|scales| self.tail.add_bytes(scales));
        self.tensors.push(self.buffer.table(|table| {
            use schema::tensor::*;
            table.set(NAME, name);
            table.set(SHAPE, dims);
            table.set(TYPE, entry.code);
            table.set(VARIABLE_NAME, variable.unwrap_or(empty));
            match data {
                Some(data) => data.set(table, [DATA, OFFSET, SIZE]),
                None => table.set(DATA, empty),
            }
            if entry.scale_code != 0 {
                table.set(SCALE_TYPE, entry.scale_code);
                table.set(BLOCK_SHAPE, graph.tables[entry.ty].block);
            }
            scales.inspect(|scales| scales.set(table, [SCALE_DATA, SCALE_OFFSET, SCALE_SIZE]));
            if variable.is_some() {
                table.set(VARIABLE, true);
            }
        }));
        Ok(())
    }
}

/// The schema has -1 for `?`, but neither Vela nor the reference model runs such a file. So only
/// one that was read with a `?` is written with it.
fn sizes(graph: &Graph<'_>, ty: &Type<'_>, site: Site) -> Written<Vec<i32>> {
    let unknown = |what: &str| {
        let message = format!("a .tosa file is written with static shapes, and this has {what}");
        let help = "give the inputs their shapes with --input, or write MLIR text";
        refusal(site, message, Some(help))
    };
    let size = |size: &Num| match size.int() {
        Some(size) => i32::try_from(size).ok().filter(|size| *size >= 0).ok_or_else(|| {
            refusal(site, format!("a .tosa file cannot hold the size {size}"), None)
        }),
        None if graph.version().is_some() => Ok(-1),
        None => Err(unknown("a `?`")),
    };
    ty.dims.as_deref().ok_or_else(|| unknown("an unranked tensor"))?.iter().map(size).collect()
}
