//! Reads MLIR bytecode, in every version of the format up to that of LLVM 24.
//!
//! Only the encoding is here. What it means is shared with the reader of text, which also reads the
//! attributes and types that a file holds as text.

mod attributes;
mod builtin;
mod constants;
mod file;
mod locator;
mod operations;
mod others;
mod properties;
mod regions;
mod stream;
mod types;

use std::rc::Rc;
use std::sync::Arc;

use file::File;
use hashbrown::HashMap;
use locator::Locator;
use stream::Stream;
use tosa_tables::tables::Tables;

use super::mlir::Fragment;
use super::mlir::meaning::BlobView;
use super::{Document, Read};
use crate::graph::{Attribute, Builder, Built, TypeRef, Value};
use crate::limits;
use crate::report::diagnostic::{Diagnostic, Site};
use crate::report::location::Nowhere;

struct Reader<'a, 'f> {
    file: &'f File<'a>,
    builder: &'f mut Builder<'a>,
    /// That of the present operation.
    site: Site,
    /// How many operations the present function has had.
    operations: usize,
    functions: Vec<(usize, &'a [u8])>,
    values: regions::Values,
    /// How much more may be read of what several things share.
    allowance: usize,

    // What has been decoded, by its index in the file.
    kinds: Vec<Option<Rc<operations::Kind>>>,
    types: Vec<TypeRef>,
    elements: Vec<TypeRef>,
    /// Most attributes are locations and are never decoded, so each has only a place in
    /// `attributes`, or 0.
    attribute_places: Vec<u32>,
    attributes: Vec<Attribute<'a>>,
    resources: HashMap<(u64, BlobView), Value>,
    targets: HashMap<u64, Arc<str>>,
}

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
    builder.expect_at_most(bytes.len());
    let mut reader = Reader::new(&file, &mut builder);
    let outcome = reader.top_level().map_err(|error| {
        Box::new(Diagnostic { site: Some(reader.site).filter(|site| site.start > 0), ..*error })
    });
    let functions = reader.functions;
    Document::new(outcome.and_then(|()| builder.finish()), Box::new(Locator::new(file, functions)))
}

impl<'a, 'f> Reader<'a, 'f> {
    fn new(file: &'f File<'a>, builder: &'f mut Builder<'a>) -> Self {
        Self {
            file,
            builder,
            site: Site::default(),
            operations: 0,
            functions: Vec::new(),
            values: regions::Values::default(),
            allowance: allowance(file),
            kinds: vec![None; file.names.len()],
            types: vec![TypeRef::UNSTATED; file.type_count],
            elements: vec![TypeRef::UNSTATED; file.type_count],
            attribute_places: vec![0; file.attribute_count],
            attributes: vec![Attribute::Absent],
            resources: HashMap::new(),
            targets: HashMap::new(),
        }
    }

    fn top_level(&mut self) -> Built<()> {
        let mut stream = self.file.operations;
        self.block(&mut stream, true)?;
        self.site = Site::default();
        stream.expect_end("the section of operations")?;
        self.note_calls()
    }

    fn fragment(&mut self, mut entry: Stream<'a>) -> Built<Fragment<'a, '_>> {
        Ok(Fragment { text: entry.text()?, builder: self.builder })
    }

    /// Counts work on something that others may share, which a small file could ask for without end.
    fn spend(&mut self, work: usize) -> Built<()> {
        self.allowance = self.allowance.checked_sub(work).ok_or_else(|| {
            let what = "for a file of this size, the use of shared attributes";
            Diagnostic::unreadable(None, limits::exceeded(what, allowance(self.file)))
        })?;
        Ok(())
    }
}

fn allowance(file: &File<'_>) -> usize {
    file.bytes.len().saturating_mul(4).saturating_add(limits::SPARE_USES)
}
