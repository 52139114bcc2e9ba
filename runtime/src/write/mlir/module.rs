//! Writes a whole graph as one module.
//!
//! TOSA operations are in the generic form, the only one that both LLVM 22 and LLVM 24 read. Values
//! are numbered as MLIR would, and the names of inputs and outputs go in `tosa.tensor_name`.

use std::io::{self, Write};

use hashbrown::HashMap;
use tosa_tables::validate::Side;

use super::{Context, Printer, commas, write_string, write_type};
use crate::graph::{Attribute, Graph, ScopeId, ValueId};
use crate::limits;
use crate::read::mlir::Spelling;
use crate::report::diagnostic::Site;
use crate::report::location::Locate;
use crate::write::names::UniqueNames;
use crate::write::outline::{MAIN, Outline, Step, nested_graphs};
use crate::write::{Written, refusal};

/// `locator` is that of the file which the graph was read from. `out` should be buffered.
pub fn write(graph: &Graph<'_>, locator: &mut dyn Locate, out: &mut impl Write) -> Written {
    let outline = Outline::of(graph)?;
    refuse_blowup(graph, &outline)?;
    let mut writer = Writer {
        graph,
        outline: &outline,
        locator,
        numbers: vec![Number::Argument(0); graph.values().len()],
        arguments: 0,
        results: 0,
        depth: 1,
        location: Vec::new(),
    };
    out.write_all(b"module {\n")?;
    outline.variables.iter().try_for_each(|id| writer.step(out, Step::Node(*id)))?;
    let mut symbols = UniqueNames::default();
    for &function in &outline.functions {
        let name = symbols.claim(graph[function].name.map_or(MAIN, |name| &graph[name]));
        writer.function(out, function, &name)?;
    }
    Ok(out.write_all(b"}\n")?)
}

struct Writer<'w, 'g> {
    graph: &'g Graph<'g>,
    outline: &'w Outline<'g>,
    locator: &'w mut dyn Locate,
    numbers: Vec<Number>,
    /// How many of each the present function has had.
    arguments: u32,
    results: u32,
    depth: usize,
    /// The buffer for the text of a location.
    location: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Number {
    Argument(u32),
    Result(u32),
    /// One of several results.
    Member(u32, u32),
}

impl Writer<'_, '_> {
    fn function(&mut self, out: &mut impl Write, id: ScopeId, name: &[u8]) -> Written {
        let (graph, scope, outline) = (self.graph, &self.graph[id], self.outline);
        (self.arguments, self.results) = (0, 0);
        out.write_all(b"  func.func @")?;
        let is_plain = name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        match is_plain && !name[0].is_ascii_digit() {
            true => out.write_all(name)?,
            false => write_string(out, name)?,
        }
        out.write_all(b"(")?;
        commas(out, graph.linked(scope.inputs).iter().enumerate(), |out, (position, input)| {
            self.argument(out, *input)?;
            write_tensor_name(out, graph.port_name(id, Side::Inputs, position))
        })?;
        out.write_all(b") -> (")?;
        commas(out, outline.sources(scope.outputs).enumerate(), |out, (position, output)| {
            self.ty(out, graph, output)?;
            write_tensor_name(out, graph.port_name(id, Side::Outputs, position))
        })?;
        out.write_all(b") {\n")?;
        self.body(out, id, "return")?;
        Ok(out.write_all(b"\n")?)
    }

    fn argument(&mut self, out: &mut impl Write, value: ValueId) -> io::Result<()> {
        self.numbers[value.index()] = Number::Argument(self.arguments);
        write!(out, "%arg{}: ", self.arguments)?;
        self.arguments += 1;
        self.ty(out, self.graph, value)
    }

    /// The steps of a graph, the operation that ends it, and the closing brace.
    fn body(&mut self, out: &mut impl Write, id: ScopeId, terminator: &str) -> Written {
        let (graph, outline) = (self.graph, self.outline);
        self.depth += 1;
        outline.steps(id).iter().try_for_each(|step| self.step(out, *step))?;
        self.indent(out)?;
        out.write_all(terminator.as_bytes())?;
        if let outputs @ [_, ..] = graph.linked(graph[id].outputs) {
            out.write_all(b" ")?;
            commas(out, outputs, |out, output| self.name(out, *output))?;
            out.write_all(b" : ")?;
            commas(out, outputs, |out, output| self.ty(out, graph, *output))?;
        }
        out.write_all(b"\n")?;
        self.depth -= 1;
        self.indent(out)?;
        Ok(out.write_all(b"}")?)
    }

    fn step(&mut self, out: &mut impl Write, step: Step) -> Written {
        let graph = self.graph;
        self.indent(out)?;
        match step {
            Step::Node(id) => {
                self.define(out, graph.linked(graph[id].results))?;
                Printer::new(graph, &graph[id]).print(out, Spelling::Generic, self)?;
                self.location(out, graph[id].site)?;
            }
            Step::Constant(operator, value, site) => {
                let (attributes, results) = ([Attribute::Tensor(graph[value])], [value]);
                self.define(out, &results)?;
                let printer = Printer::constant(graph, operator, (&attributes, &results), site);
                printer.print(out, Spelling::Generic, self)?;
            }
        }
        Ok(out.write_all(b"\n")?)
    }

    fn define(&mut self, out: &mut impl Write, results: &[ValueId]) -> io::Result<()> {
        let number = self.results;
        match results {
            [] => return Ok(()),
            [result] => {
                self.numbers[result.index()] = Number::Result(number);
                write!(out, "%{number} = ")?;
            }
            _ => {
                for (result, member) in results.iter().zip(0..) {
                    self.numbers[result.index()] = Number::Member(number, member);
                }
                write!(out, "%{number}:{} = ", results.len())?;
            }
        }
        self.results += 1;
        Ok(())
    }

    fn location(&mut self, out: &mut impl Write, site: Site) -> io::Result<()> {
        self.location.clear();
        self.locator.write_location(site, &mut self.location);
        if !self.location.is_empty() {
            out.write_all(b" ")?;
        }
        out.write_all(&self.location)
    }

    fn indent(&self, out: &mut impl Write) -> io::Result<()> {
        (0..self.depth).try_for_each(|_| out.write_all(b"  "))
    }
}

impl<W: Write> Context<W> for Writer<'_, '_> {
    fn name(&mut self, out: &mut W, value: ValueId) -> io::Result<()> {
        match self.numbers[self.outline.source(value).index()] {
            Number::Argument(number) => write!(out, "%arg{number}"),
            Number::Result(number) => write!(out, "%{number}"),
            Number::Member(number, member) => write!(out, "%{number}#{member}"),
        }
    }

    fn ty(&mut self, out: &mut W, graph: &Graph<'_>, value: ValueId) -> io::Result<()> {
        write_type(out, graph.tables, graph.type_of(self.outline.source(value)))
    }

    fn region(&mut self, out: &mut W, graph: &Graph<'_>, nested: ScopeId) -> Written {
        let inputs = graph[nested].inputs;
        out.write_all(b"{\n")?;
        if inputs.len() > 0 {
            self.indent(out)?;
            out.write_all(b"^bb0(")?;
            commas(out, graph.linked(inputs), |out, input| self.argument(out, *input))?;
            out.write_all(b"):\n")?;
        }
        self.body(out, nested, "tosa.yield")
    }
}

fn write_tensor_name(out: &mut impl Write, name: Option<&[u8]>) -> io::Result<()> {
    let Some(name) = name else { return Ok(()) };
    out.write_all(b" {tosa.tensor_name = ")?;
    write_string(out, name)?;
    out.write_all(b"}")
}

/// Operations of a `.tosa` file may share a graph, which MLIR must repeat for each. Graphs that do
/// so at every depth would make the text grow exponentially.
fn refuse_blowup(graph: &Graph<'_>, outline: &Outline<'_>) -> Written {
    fn size(outline: &Outline<'_>, graph: &Graph<'_>, id: ScopeId, known: &mut Sizes) -> usize {
        if let Some(size) = known.get(&id) {
            return *size;
        }
        let mut total = 1 + outline.steps(id).len();
        for step in outline.steps(id) {
            let Step::Node(node) = step else { continue };
            for nested in nested_graphs(graph, &graph[*node]) {
                total = total.saturating_add(size(outline, graph, nested, known));
            }
        }
        *known.entry(id).or_insert(total)
    }
    type Sizes = HashMap<ScopeId, usize>;

    let (mut known, limit) = (Sizes::new(), limits::SPARE_USES + 8 * graph.values().len());
    match outline.functions.iter().find(|id| size(outline, graph, **id, &mut known) > limit) {
        None => Ok(()),
        Some(id) => {
            let what = "with each shared graph repeated, the number of operations";
            Err(refusal(graph[*id].site, limits::exceeded(what, limit), Some("write a .tosa file")))
        }
    }
}
