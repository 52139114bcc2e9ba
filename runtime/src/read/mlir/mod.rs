//! Reads MLIR text: LLVM 21 and 22's spelling, LLVM 24's, and the generic form, in any mixture.
//!
//! There is no token stream. The reader works on bytes, borrows every name, and steps over weights
//! and over other dialects' operations without decoding them. Each layer uses only those below it:
//!
//! | Layer | Reads |
//! |---|---|
//! | [`regions`] | The file, its regions and blocks, and the start of each operation |
//! | [`operations`] | The rest of an operation, with a type for each grammar |
//! | [`parser`] | What those grammars share: operands, results, dictionaries |
//! | [`values`], [`attributes`], [`types`] | One name, attribute or type; each keeps its own tables |
//! | [`cursor`] | Words, strings and brackets |

mod aliases;
mod attributes;
mod brackets;
mod constants;
mod cursor;
pub mod dialects;
mod fragments;
mod literals;
mod locations;
mod locator;
mod mentions;
mod names;
mod older;
mod operations;
mod parser;
mod regions;
mod resources;
pub mod spans;
mod types;
mod values;

use cursor::Cursor;
pub use dialects::is_inert;
pub(super) use fragments::Fragment;
pub use locations::write_location_in;
use locator::Locator;
pub use locator::{ADVICE as LOCATION_ADVICE, origin_in};
pub use mentions::{ElementText, Mentions, Span, Spelling, Statement};
use parser::Parser;
use tosa_tables::tables::Tables;

use super::{Document, Read, Source};
use crate::graph::Builder;
use crate::threads;

pub fn read<'a>(
    tables: &'static Tables,
    source: Source<'a>,
    mentions: Option<&mut Mentions<'a>>,
) -> Read<'a, Document<'a>> {
    let mut builder = Builder::new(tables);
    builder.allow_wildcards();
    // The shortest use is `%a,`.
    builder.expect_at_most(source.bytes.len() / 3, source.share);
    let mut parser = Parser::new(source.bytes, &mut builder, mentions.map(|it| &mut *it));
    let outcome = threads::prefetching(source.bytes, || regions::read_file(&mut parser));
    let locator = Box::new(Locator::new(source, parser.finish()));
    Document::new(outcome.and_then(|()| builder.finish()), locator)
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
