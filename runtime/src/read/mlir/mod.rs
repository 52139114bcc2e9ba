//! Reads MLIR text: LLVM 21 and 22's spelling, LLVM 24's, and the generic form, in any mixture.
//!
//! There is no token stream. The reader works on bytes, borrows every name, and steps over
//! weights and over other dialects' operations without decoding them.

mod attributes;
mod blocks;
mod constants;
mod cursor;
mod custom;
mod foreign;
mod functions;
mod graphs;
mod locator;
mod mentions;
mod names;
mod operations;
pub mod parts;
mod repeats;
mod scopes;
mod spirv;
mod types;

use cursor::{Cursor, Parsed};
use hashbrown::HashMap;
use locator::Locator;
pub use locator::origin_in;
pub use mentions::{Mentions, Span, Spelling, Statement};
use tosa_tables::raw::{Operator, Tables};

use super::{DefaultTarget, Model, Read, Source, Unreadable};
use crate::draft::Site;
use crate::graph::{ConstantId, Graph, TypeRef};

struct Reader<'a, 'm> {
    cursor: Cursor<'a>,
    graph: Graph<'a>,
    scopes: scopes::Scopes<'a>,
    /// Where the value of each `#alias` and `!alias` starts.
    aliases: HashMap<&'a [u8], usize>,
    /// How many aliases are being followed.
    alias_depth: usize,
    /// Each type by its text. A model has few, and repeats them on every line.
    types: HashMap<&'a [u8], TypeRef>,
    /// The first node that had each text after its operands.
    tails: HashMap<&'a [u8], usize>,
    aliased_attributes: HashMap<usize, crate::graph::Attribute<'a>>,
    operators: HashMap<&'static [u8], &'static Operator>,
    /// Constants that wait for a blob at the end of the file, by its name.
    resources: HashMap<&'a [u8], HashMap<TypeRef, ConstantId>>,
    targets: Vec<(String, Site)>,
    /// Whether the operation being read has an attribute that TOSA 1.0 removed.
    has_retired_attribute: bool,
    /// Stacks shared by the operations that are being read, innermost last.
    result_names: Vec<blocks::ResultName<'a>>,
    stated_types: Vec<types::Stated>,
    mentions: Option<&'m mut Mentions<'a>>,
}

pub fn read<'a>(
    tables: &'static Tables,
    source: Source<'a>,
    mentions: Option<&mut Mentions<'a>>,
) -> Read<'a, Model<'a>> {
    let mut reader = Reader {
        cursor: Cursor::new(source.bytes),
        graph: Graph { wildcards: true, ..Graph::new(tables) },
        scopes: scopes::Scopes::default(),
        aliases: HashMap::new(),
        alias_depth: 0,
        types: HashMap::new(),
        tails: HashMap::new(),
        aliased_attributes: HashMap::new(),
        operators: tables
            .operators
            .iter()
            .map(|operator| (operator.name.as_bytes(), *operator))
            .collect(),
        resources: HashMap::new(),
        targets: Vec::new(),
        has_retired_attribute: false,
        result_names: Vec::new(),
        stated_types: Vec::new(),
        mentions,
    };
    let outcome: Parsed<()> = reader.file();
    let locator = Box::new(Locator::new(source, reader.aliases));
    match outcome {
        Ok(()) if reader.targets.is_empty() => {
            Ok(Model { graph: reader.graph, default_target: DefaultTarget::Nothing, locator })
        }
        Ok(()) => Ok(Model {
            graph: reader.graph,
            default_target: DefaultTarget::Declared(reader.targets),
            locator,
        }),
        Err(draft) => Err(Box::new(Unreadable(*draft, locator))),
    }
}

/// Whether there are only comments and white space.
pub fn is_blank(text: &[u8]) -> bool {
    Cursor::new(text).at_end()
}

/// A name from the file, for a message.
fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    const LONGEST: usize = 120;
    String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)])
}
