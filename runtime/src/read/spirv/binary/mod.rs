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

use constants::Constant;
use graphs::OpenGraph;
use hashbrown::{HashMap, HashSet};
use locator::Locator;
use operations::InstructionSet;
use tosa_tables::tables::{SpirvFormat, Tables};
use types::Declared;
use words::Words;

use crate::graph::{Builder, Built};
use crate::limits;
use crate::read::{Document, Read, cannot_read, refusal};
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

struct Reader<'a, 'b> {
    builder: Builder<'a>,
    format: &'static SpirvFormat,
    bindings: &'b Bindings<'a>,
    /// The byte at which the present instruction starts.
    offset: usize,
    /// Every id is less.
    bound: u32,
    defined: HashSet<u32>,
    types: HashMap<u32, Declared<'a>>,
    constants: HashMap<u32, Constant<'a>>,
    graph_constants: HashSet<u32>,
    sets: HashMap<u32, InstructionSet>,
    names: HashMap<u32, Cow<'a, [u8]>>,
    /// The variables of each entry point whose graph is yet to come.
    interfaces: HashMap<u32, Words<'a>>,
    graph: Option<OpenGraph<'a>>,
    locator: Locator<'a>,
    /// Constants and types are shared, so a small module could describe any number of elements
    /// and of values. This many more of each may be made.
    spare_elements: usize,
    spare_values: usize,
}

/// A module of a container may hold only what is not judged.
pub fn read<'a>(
    tables: &'static Tables,
    module: &'a [u8],
    bindings: Option<&Bindings<'a>>,
) -> Read<'a, Document<'a>> {
    let Some(format) = &tables.spirv else {
        let help = "add `formats/spirv.toml` to the specification";
        return Err(refusal("this is a SPIR-V module, which these tables do not describe", help));
    };
    let unbound = Bindings::default();
    let mut reader = Reader {
        builder: Builder::new(tables),
        format,
        bindings: bindings.unwrap_or(&unbound),
        offset: 0,
        bound: 0,
        defined: HashSet::new(),
        types: HashMap::new(),
        constants: HashMap::new(),
        graph_constants: HashSet::new(),
        sets: HashMap::new(),
        names: HashMap::new(),
        interfaces: HashMap::new(),
        graph: None,
        locator: Locator::default(),
        spare_elements: module.len().saturating_mul(limits::INLINE_ELEMENTS_PER_BYTE),
        spare_values: module.len() + limits::SPARE_MEMBERS,
    };
    let graph = reader.module(module).and_then(|()| reader.builder.finish());
    let locator = Box::new(reader.locator);
    match graph {
        Ok(graph) if bindings.is_some() && !graph.foreign().is_empty() => {
            Ok(Document { graph, locator })
        }
        graph => Document::new(graph, locator),
    }
}

impl<'a> Reader<'a, '_> {
    fn module(&mut self, bytes: &'a [u8]) -> Built<()> {
        let words =
            Words::of_module(bytes).ok_or_else(|| self.damaged("it has no magic number"))?;
        let ([_, version, _, bound, _], mut rest) = self.take(words)?;
        if let [_, major, minor, _] = version.to_be_bytes()
            && major != 1
        {
            return Err(self.damaged(format_args!("version {major}.{minor} is not known here")));
        }
        self.bound = bound;
        loop {
            self.offset = 4 * (words.len() - rest.len());
            let Some(first) = rest.get(0) else { break };
            let instruction;
            (instruction, rest) =
                rest.split_at(first as usize >> 16).ok_or_else(|| self.short())?;
            let ([_], operands) = self.take(instruction)?;
            self.instruction(first as u16, operands)?;
        }
        match self.interfaces.keys().min() {
            _ if self.graph.is_some() || self.offset < bytes.len() => Err(self.short()),
            Some(graph) => Err(self.damaged(format_args!("it ends without the graph %{graph}"))),
            None => Ok(()),
        }
    }

    fn instruction(&mut self, opcode: u16, operands: Words<'a>) -> Built<()> {
        use opcodes::*;
        match opcode {
            NOP | LINE | NO_LINE => Ok(()),
            EXT_INST | EXT_INST_WITH_FORWARD_REFS => self.extended_instruction(operands),
            GRAPH_INPUT => self.in_graph(operands, Self::input),
            GRAPH_SET_OUTPUT => self.in_graph(operands, Self::output),
            GRAPH_END => self.end_graph(),
            COMPOSITE_EXTRACT if self.graph.is_some() => self.in_graph(operands, Self::extract),
            _ if self.graph.is_some() => {
                Err(self.damaged(format_args!("a graph may not hold the instruction {opcode}")))
            }
            NAME | STRING | EXT_INST_IMPORT | GRAPH_ENTRY_POINT => self.text(opcode, operands),
            ENTRY_POINT => {
                let site = self.locator.add_place(None, None, None);
                self.builder.foreign_operation(SHADER.as_bytes(), site);
                Ok(())
            }
            TYPE_BOOL..=TYPE_FLOAT | TYPE_ARRAY..=TYPE_STRUCT | TYPE_TENSOR | TYPE_GRAPH => {
                self.declare_type(opcode, operands)
            }
            UNDEF
            | CONSTANT_TRUE..=CONSTANT_COMPOSITE
            | CONSTANT_NULL
            | SPEC_CONSTANT_TRUE..=SPEC_CONSTANT_OP
            | CONSTANT_REPLICATE
            | SPEC_CONSTANT_REPLICATE
            | GRAPH_CONSTANT => self.declare_constant(opcode, operands),
            GRAPH => self.begin_graph(operands),
            _ => Ok(()),
        }
    }

    /// An id and a string.
    fn text(&mut self, opcode: u16, operands: Words<'a>) -> Built<()> {
        let ([id], rest) = self.take(operands)?;
        let (text, rest) = rest.string().ok_or_else(|| self.damaged("a string does not end"))?;
        match opcode {
            opcodes::NAME => {
                self.names.insert(id, text);
            }
            opcodes::GRAPH_ENTRY_POINT => {
                self.locator.texts.insert(id, text);
                if !self.defined.contains(&id) {
                    self.interfaces.insert(id, rest);
                }
            }
            opcodes::STRING => {
                self.define(id)?;
                self.locator.texts.insert(id, text);
            }
            _ => {
                self.define(id)?;
                self.sets.insert(id, InstructionSet::called(self.format, &text));
            }
        }
        Ok(())
    }

    /// The first operands, and the rest.
    #[inline]
    fn take<const N: usize>(&self, words: Words<'a>) -> Built<([u32; N], Words<'a>)> {
        let (first, rest) = words.split_at(N).ok_or_else(|| self.short())?;
        Ok((std::array::from_fn(|index| first.get(index).unwrap_or(0)), rest))
    }

    fn define(&mut self, id: u32) -> Built<()> {
        if id == 0 || id >= self.bound {
            Err(self.damaged(format_args!("%{id} is not among the ids that the header allows")))
        } else if !self.defined.insert(id) {
            Err(self.damaged(format_args!("%{id} is defined twice")))
        } else {
            Ok(())
        }
    }

    fn spend_on_values(&mut self, count: usize) -> Built<()> {
        let cause = "it uses its signatures and structures more often than it has room for";
        let left = self.spare_values.checked_sub(count).ok_or_else(|| self.damaged(cause))?;
        self.spare_values = left;
        Ok(())
    }

    #[cold]
    fn short(&self) -> Box<Diagnostic> {
        self.damaged("it is cut short")
    }

    #[cold]
    fn damaged(&self, cause: impl Display) -> Box<Diagnostic> {
        cannot_read("SPIR-V module", format_args!("at byte {}, {cause}", self.offset))
    }
}
