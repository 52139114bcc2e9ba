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
mod fragments;
mod functions;
mod graphs;
mod literals;
mod locator;
pub(super) mod meaning;
mod mentions;
mod names;
mod operations;
mod repeats;
mod resources;
mod skip;
pub mod spans;
pub(super) mod spirv;
mod types;
mod values;

use std::rc::Rc;
use std::sync::Arc;

use cursor::Cursor;
pub(super) use fragments::Fragment;
use hashbrown::HashMap;
use locator::Locator;
pub use locator::{ADVICE as LOCATION_ADVICE, origin_in};
pub use mentions::{ElementText, Mentions, Span, Spelling, Statement};
use tosa_tables::tables::Tables;

use super::{Document, Read, Source, prefetch};
use crate::graph::{Attribute, Builder, TypeRef};
use crate::report::location::Locate;

struct Reader<'a, 'm> {
    cursor: Cursor<'a>,
    builder: &'m mut Builder<'a>,
    regions: values::Regions<'a>,
    aliases: Aliases<'a>,
    /// Each type by its text. A model has few, and repeats them on every line.
    types: HashMap<&'a [u8], TypeRef>,
    repeats: repeats::Repeats<'a>,
    resources: resources::Resources<'a>,
    /// Whether the operation being read has an attribute that TOSA 1.0 removed.
    has_retired_attribute: bool,
    /// Stacks shared by the operations that are being read, innermost last.
    result_names: Vec<blocks::ResultName<'a>>,
    stated_types: Vec<types::Stated>,
    mentions: Option<&'m mut Mentions<'a>>,
}

/// A long definition may be named any number of times, so each is read once, by where it starts.
#[derive(Default)]
struct Aliases<'a> {
    /// Where the value of each `#alias` and `!alias` starts.
    definitions: HashMap<&'a [u8], usize>,
    /// How many are being followed.
    depth: usize,
    attributes: HashMap<usize, Attribute<'a>>,
    /// Several types, and how many of them come before an arrow.
    signatures: HashMap<usize, (Rc<[TypeRef]>, usize)>,
    targets: HashMap<usize, (Arc<str>, usize)>,
}

impl<'a, 'm> Reader<'a, 'm> {
    fn new(text: &'a [u8], builder: &'m mut Builder<'a>) -> Self {
        Self {
            cursor: Cursor::new(text),
            builder,
            regions: values::Regions::default(),
            aliases: Aliases::default(),
            types: HashMap::new(),
            repeats: repeats::Repeats::default(),
            resources: resources::Resources::default(),
            has_retired_attribute: false,
            result_names: Vec::new(),
            stated_types: Vec::new(),
            mentions: None,
        }
    }
}

pub fn read<'a>(
    tables: &'static Tables,
    source: Source<'a>,
    mentions: Option<&mut Mentions<'a>>,
) -> Read<'a, Document<'a>> {
    let mut builder = Builder::new(tables);
    builder.allow_wildcards();
    // The shortest use is `%a,`.
    builder.expect_at_most(source.bytes.len() / 3);
    let mut reader = Reader::new(source.bytes, &mut builder);
    reader.mentions = mentions.map(|mentions| &mut *mentions);
    let outcome = prefetch::ahead_of(source.bytes, || reader.file());
    let locator = Box::new(Locator::new(source, reader.aliases.definitions));
    Document::new(outcome.and_then(|()| builder.finish()), locator)
}

/// Tells the lines and columns of `text`, without reading it.
pub fn locator(text: &[u8]) -> Box<dyn Locate + '_> {
    Box::new(Locator::new(Source::whole(text), HashMap::new()))
}

/// Whether there are only comments and white space.
pub fn is_blank(text: &[u8]) -> bool {
    Cursor::new(text).at_end()
}

/// A name from the file, for a message.
pub(super) fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    const LONGEST: usize = 120;
    String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)])
}
