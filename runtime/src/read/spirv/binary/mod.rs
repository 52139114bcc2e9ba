//! Reads binary SPIR-V modules, in one pass. What no graph can use is stepped over.

mod constants;
mod graphs;
mod locator;
mod opcodes;
mod operations;
mod types;
mod words;

use std::borrow::Cow;
use std::fmt::{self, Display};

use constants::Constants;
use graphs::OpenGraph;
use hashbrown::{HashMap, HashSet};
use locator::Locator;
use operations::InstructionSet;
use tosa_tables::tables::{SpirvFormat, Tables};
use types::Types;
use words::Words;

use crate::graph::Builder;
use crate::limits;
use crate::read::{Document, Read, Source, cannot_read, refusal};
use crate::report::diagnostic::Diagnostic;

/// What `foreign` calls an entry point that is no graph.
pub const SHADER: &str = "compute shader";

pub fn is_spirv(bytes: &[u8]) -> bool {
    Words::of_module(bytes).is_some()
}

/// What a container says about a module.
#[derive(Default)]
pub struct Bindings<'a> {
    /// The data of graph constants, by their ids.
    pub constants: HashMap<u32, &'a [u8]>,
    /// The graph that is run, and its inputs.
    pub entry_point: &'a [u8],
    pub inputs: Vec<Input<'a>>,
}

/// Either may be empty.
pub struct Input<'a> {
    pub name: &'a [u8],
    /// Little-endian, and negative where a size is unknown.
    pub shape: &'a [[u8; 8]],
}

#[derive(Clone, Copy)]
struct Id(u32);

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// Why a module cannot be read.
enum Fault {
    /// What is wrong with the present instruction.
    Damage(String),
    Refusal(Box<Diagnostic>),
}

impl From<Box<Diagnostic>> for Fault {
    fn from(refusal: Box<Diagnostic>) -> Self {
        Self::Refusal(refusal)
    }
}

type Step<T> = Result<T, Fault>;

#[cold]
fn damage<T>(cause: impl Into<String>) -> Step<T> {
    Err(Fault::Damage(cause.into()))
}

fn cut_short<T>() -> Step<T> {
    damage("it is cut short")
}

/// What has been declared outside the graphs.
struct Module<'a, 'b> {
    builder: Builder<'a>,
    format: &'static SpirvFormat,
    bindings: &'b Bindings<'a>,
    /// The byte at which the present instruction starts.
    offset: usize,
    /// Every id is less.
    bound: u32,
    defined: HashSet<u32>,
    types: Types<'a>,
    constants: Constants<'a>,
    sets: HashMap<u32, InstructionSet>,
    names: HashMap<u32, Cow<'a, [u8]>>,
    /// The variables of each entry point whose graph is yet to come.
    interfaces: HashMap<u32, Words<'a>>,
    locator: Locator<'a>,
    /// Signatures and structures are shared, so a small module could describe any number of values.
    /// This many more may be made.
    spare_values: usize,
}

/// A module of a container may hold only what is not judged.
pub fn read<'a>(
    tables: &'static Tables,
    Source { bytes, share, .. }: Source<'a>,
    bindings: Option<&Bindings<'a>>,
) -> Read<'a, Document<'a>> {
    let Some(format) = &tables.spirv else {
        let help = "add `formats/spirv.toml` to the specification";
        return Err(refusal("this is a SPIR-V module, which these tables do not describe", help));
    };
    let unbound = Bindings::default();
    let spare_bytes = bytes.len().saturating_mul(2) + share.of(limits::SPARE_ELEMENT_BYTES);
    let mut module = Module {
        builder: Builder::new(tables),
        format,
        bindings: bindings.unwrap_or(&unbound),
        offset: 0,
        bound: 0,
        defined: HashSet::new(),
        types: Types::new(format),
        constants: Constants::new(spare_bytes),
        sets: HashMap::new(),
        names: HashMap::new(),
        interfaces: HashMap::new(),
        locator: Locator::default(),
        spare_values: bytes.len() / 4 + share.of(limits::SPARE_MEMBERS),
    };
    let graph = match module.read(bytes) {
        Ok(()) => module.builder.finish(),
        Err(Fault::Damage(cause)) => Err(module.refusal(cause)),
        Err(Fault::Refusal(refusal)) => Err(refusal),
    };
    let locator = Box::new(module.locator);
    match graph {
        Ok(graph) if bindings.is_some() && !graph.foreign().is_empty() => {
            Ok(Document { graph, locator })
        }
        graph => Document::new(graph, locator),
    }
}

impl<'a> Module<'a, '_> {
    fn read(&mut self, bytes: &'a [u8]) -> Step<()> {
        let Some(words) = Words::of_module(bytes) else { return damage("it has no magic number") };
        let ([_, version, _, bound, _], mut rest) = words.take()?;
        if let [_, major @ (0 | 2..), minor, _] = version.to_be_bytes() {
            return damage(format!("version {major}.{minor} is not known here"));
        }
        self.bound = bound;
        let mut graph = None;
        loop {
            self.offset = 4 * (words.len() - rest.len());
            let Some(first) = rest.get(0) else { break };
            let Some((instruction, after)) = rest.split_at(first as usize >> 16) else {
                return cut_short();
            };
            self.instruction(first as u16, instruction.take::<1>()?.1, &mut graph)?;
            rest = after;
        }
        match self.interfaces.keys().min() {
            _ if graph.is_some() || self.offset < bytes.len() => cut_short(),
            Some(graph) => damage(format!("it ends without the graph %{graph}")),
            None => Ok(()),
        }
    }

    fn instruction(
        &mut self,
        opcode: u16,
        operands: Words<'a>,
        open: &mut Option<OpenGraph<'a>>,
    ) -> Step<()> {
        use opcodes::*;
        if let Some(position) = result_position(opcode) {
            self.define(operands.get(position))?;
        }
        match (opcode, open.as_mut()) {
            (NOP | LINE | NO_LINE, _) => Ok(()),
            (EXT_INST | EXT_INST_WITH_FORWARD_REFS, graph) => self.extended(operands, graph),
            (GRAPH_INPUT, Some(graph)) => graph.input(self, operands),
            (GRAPH_SET_OUTPUT, Some(graph)) => graph.output(self, operands),
            (COMPOSITE_EXTRACT, Some(graph)) => graph.extract(self, operands),
            (GRAPH_END, Some(_)) => open.take().map_or(Ok(()), |graph| graph.end(self)),
            (_, Some(_)) => damage(format!("a graph may not hold the instruction {opcode}")),
            (GRAPH_INPUT | GRAPH_SET_OUTPUT | GRAPH_END, None) => damage(OUTSIDE_GRAPH),
            (GRAPH, None) => OpenGraph::begin(self, operands).map(|graph| *open = Some(graph)),
            (NAME | STRING | EXT_INST_IMPORT | GRAPH_ENTRY_POINT, None) => {
                self.text(opcode, operands)
            }
            (ENTRY_POINT, None) => {
                let site = self.locator.add_place(None, None, None);
                self.builder.foreign_operation(SHADER.as_bytes(), site);
                Ok(())
            }
            _ if is_type(opcode) => {
                self.types.declare(opcode, operands, &self.constants, &mut self.builder)
            }
            _ if is_constant(opcode) => self.constant(opcode, operands),
            _ => Ok(()),
        }
    }

    fn extended(&mut self, operands: Words<'a>, graph: Option<&mut OpenGraph<'a>>) -> Step<()> {
        let ([_, _, set, number], rest) = operands.take()?;
        match (self.sets.get(&set), graph) {
            (None, _) => damage(format!("%{set} is no set of instructions")),
            (Some(InstructionSet::Unknown(name)), _) => {
                let refusal = self.refusal(format!("the instructions of {name} are not known"));
                Err(Box::new(refusal.help("update tosa-check")).into())
            }
            (Some(InstructionSet::DebugInfo), _) => {
                self.locator.add_debug_info(number, rest);
                Ok(())
            }
            // A shader is counted as a whole.
            (Some(InstructionSet::NonSemantic), _) | (Some(InstructionSet::Foreign(_)), None) => {
                Ok(())
            }
            (Some(set), Some(graph)) => operations::read(self, graph, set.clone(), operands),
            (Some(_), None) => damage(OUTSIDE_GRAPH),
        }
    }

    fn constant(&mut self, opcode: u16, operands: Words<'a>) -> Step<()> {
        let ([ty, id], rest) = operands.take()?;
        let numbers = self.types.numbers(ty);
        self.constants.declare((opcode, id), numbers, rest, &self.builder)?;
        if opcode != opcodes::GRAPH_CONSTANT || numbers.is_none() {
            return Ok(());
        }
        let ([number], _) = rest.take()?;
        self.builder.set_subject("", self.locator.add_place(None, None, Some(id)));
        let data = self.bindings.constants.get(&number).copied();
        self.constants.bind((id, number), self.types.tensor(ty)?, data, &mut self.builder)
    }

    /// An id and a string.
    fn text(&mut self, opcode: u16, operands: Words<'a>) -> Step<()> {
        let ([id], rest) = operands.take()?;
        let Some((text, rest)) = rest.string() else { return damage("a string does not end") };
        match opcode {
            opcodes::NAME => _ = self.names.insert(id, text),
            opcodes::EXT_INST_IMPORT => {
                self.sets.insert(id, InstructionSet::called(self.format, &text));
            }
            _ => _ = self.locator.texts.insert(id, text),
        }
        if opcode == opcodes::GRAPH_ENTRY_POINT && !self.defined.contains(&id) {
            self.interfaces.insert(id, rest);
        }
        Ok(())
    }

    fn define(&mut self, id: Option<u32>) -> Step<()> {
        match id {
            None => cut_short(),
            Some(id) if id == 0 || id >= self.bound => {
                damage(format!("%{id} is not among the ids that the header allows"))
            }
            Some(id) if !self.defined.insert(id) => damage(format!("%{id} is defined twice")),
            Some(_) => Ok(()),
        }
    }

    fn spend_on_values(&mut self, count: usize) -> Step<()> {
        let Some(left) = self.spare_values.checked_sub(count) else {
            return damage("it uses its signatures and structures more often than it has room for");
        };
        self.spare_values = left;
        Ok(())
    }

    #[cold]
    fn refusal(&self, cause: String) -> Box<Diagnostic> {
        cannot_read("SPIR-V module", format_args!("at byte {}, {cause}", self.offset))
    }
}

const OUTSIDE_GRAPH: &str = "an instruction stands outside its graph";
