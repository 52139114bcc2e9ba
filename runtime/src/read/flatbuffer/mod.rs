//! Reads `.tosa` files: FlatBuffers of Arm's schema.
//!
//! A file is a list of blocks. A block declares its tensors by name, and its operators name their
//! operands, their results and the blocks that are their graphs. Those blocks are read without
//! recursion: the block that needs one waits on a stack until that has been read.

mod attributes;
mod block;
mod blocks;
mod header;
mod layouts;
mod locator;
pub mod old_schemas;
mod operator;
pub mod schema;
mod tensors;

use block::OpenBlock;
use blocks::Blocks;
use layouts::Layouts;
use locator::{Locator, Place};
use schema::{Access, Budget, Table};
use tensors::Tensors;
use tosa_tables::tables::Tables;

use super::{Document, Read, Source};
use crate::graph::{Builder, ScopeKind};
use crate::report::diagnostic::Diagnostic;

pub fn is_flatbuffer(bytes: &[u8]) -> bool {
    super::table::identifier(bytes) == Some(b"TOSA")
}

/// What all blocks of a file share.
struct Reader<'a, 'b> {
    budget: &'b Budget,
    builder: Builder<'a>,
    blocks: Blocks<'a, 'b>,
    tensors: Tensors<'a, 'b>,
    locator: Locator<'a>,
}

pub fn read<'a>(tables: &'static Tables, source: Source<'a>) -> Read<'a, Document<'a>> {
    let Source { bytes: file, share, .. } = source;
    let budget = &Budget::for_part(schema::FORMAT, file, share);
    let (builder, tensors) = (Builder::new(tables), Tensors::new(file, budget));
    let (blocks, locator) = Default::default();
    let mut reader = Reader { budget, builder, blocks, tensors, locator };
    // Each use is an offset.
    reader.builder.expect_at_most(file.len() / 4, share);
    let graph = reader.read_file(file).and_then(|()| reader.builder.finish());
    Document::new(graph, Box::new(reader.locator))
}

impl<'a> Reader<'a, '_> {
    fn read_file(&mut self, file: &'a [u8]) -> Access<()> {
        let root = Table::root(file, self.budget)?;
        header::read(root, &mut self.builder)?;
        self.blocks = Blocks::list(root, self.budget)?;
        self.locator.block_names = self.blocks.names();
        old_schemas::refuse_old_draft(root, &self.blocks, self.builder.tables)?;
        let layouts = Layouts::new(self.builder.tables);
        for index in self.blocks.entry_points() {
            if self.blocks.is_unread(index) {
                self.read_graph(index, &layouts)?;
            }
        }
        for index in self.blocks.unread() {
            let site = self.locator.add(Place::of_block(index));
            let message = "no operator runs this block, so it is not judged".to_owned();
            self.builder.report(Diagnostic::structure("unused-block", "", site, message).warning());
        }
        Ok(())
    }

    /// Reads a block, and all that it runs.
    fn read_graph(&mut self, index: usize, layouts: &Layouts) -> Access<()> {
        let mut open = vec![OpenBlock::begin(self, index, ScopeKind::Function)?];
        while let Some((block, outer)) = open.split_last_mut() {
            match block.resume(self, layouts, outer)? {
                Some(nested) => open.push(OpenBlock::begin(self, nested, ScopeKind::Nested)?),
                None => _ = open.pop(),
            }
        }
        Ok(())
    }
}
