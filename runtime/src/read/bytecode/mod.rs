//! Reads MLIR bytecode, in every version of the format up to that of LLVM 24.
//!
//! Only the encoding is here. What it means is shared with the reader of text, which also reads the
//! attributes and types that a file holds as text.

mod attributes;
mod builtin;
mod constants;
mod file;
mod locations;
mod locator;
mod older;
mod operations;
mod ports;
mod properties;
mod reader;
mod regions;
mod stream;
mod types;
mod values;

use file::File;
use locator::Locator;
use reader::Reader;
use tosa_tables::tables::Tables;

use super::{Document, Read};
use crate::graph::Builder;
use crate::limits::Share;
use crate::report::diagnostic::Diagnostic;
use crate::report::location::Nowhere;

pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(file::MAGIC)
}

pub fn read<'a>(tables: &'static Tables, bytes: &'a [u8]) -> Read<'a, Document<'a>> {
    let file = match File::open(bytes) {
        Ok(file) => file,
        Err(error) => return Document::new(Err(error), Box::new(Nowhere)),
    };
    let mut builder = Builder::new(tables);
    builder.allow_wildcards();
    builder.expect_at_most(bytes.len(), Share::WHOLE);
    let mut reader = Reader::new(&file, &mut builder);
    let outcome = reader.read_file().map_err(|error| {
        Box::new(Diagnostic { site: Some(reader.site).filter(|site| site.start > 0), ..*error })
    });
    let functions = reader.functions;
    Document::new(outcome.and_then(|()| builder.finish()), Box::new(Locator::new(file, functions)))
}
