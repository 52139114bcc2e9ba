//! Reads `.tosa` files: FlatBuffers of Arm's schema.

mod attributes;
mod block;
mod declarations;
mod locator;
mod schema;
mod tensors;

use std::mem::replace;

use hashbrown::HashMap;
use locator::{Locator, Place};
use schema::{Access, Budget, Table, Text, unreadable};
use tosa_tables::Kind;
use tosa_tables::tables::{Tables, VersionId};

use super::{Document, Read};
use crate::graph::{Builder, ScopeId, ScopeKind, TypeRef};
use crate::report::diagnostic::{Diagnostic, Site};

pub fn is_flatbuffer(bytes: &[u8]) -> bool {
    super::table::identifier(bytes) == Some(b"TOSA")
}

struct Reader<'a, 'b> {
    file: &'a [u8],
    budget: &'b Budget,
    builder: Builder<'a>,
    blocks: Vec<NamedBlock<'a, 'b>>,
    /// The index of each region's first block.
    region_names: HashMap<Text<'a>, usize>,
    /// The index of each block, by its region and its name.
    block_names: HashMap<(usize, Text<'a>), usize>,
    /// Each block as it was read at a depth of nesting; a block may be used more than once.
    graphs: HashMap<(usize, u32), ScopeId>,
    /// The type with which each variable was last listed, and in which block.
    variables: HashMap<Text<'a>, (TypeRef, Text<'a>)>,
    /// One for each operator of the format.
    layouts: Vec<attributes::Layout>,
    places: Vec<Place<'a>>,
}

struct NamedBlock<'a, 'b> {
    name: Text<'a>,
    region: usize,
    table: Table<'a, 'b>,
    state: BlockState,
}

#[derive(Clone, Copy, PartialEq)]
enum BlockState {
    Unread,
    Open,
    Read,
}

pub fn read<'a>(tables: &'static Tables, file: &'a [u8]) -> Read<'a, Document<'a>> {
    let budget = Budget::for_file(schema::FORMAT, file);
    let mut reader = Reader {
        file,
        budget: &budget,
        builder: Builder::new(tables),
        blocks: Vec::new(),
        region_names: HashMap::new(),
        block_names: HashMap::new(),
        graphs: HashMap::new(),
        variables: HashMap::new(),
        layouts: attributes::layouts(tables),
        places: Vec::new(),
    };
    // Each use is an offset.
    reader.builder.expect_at_most(file.len() / 4);
    let graph = reader.file().and_then(|()| reader.builder.finish());
    Document::new(graph, Box::new(Locator::new(reader.places)))
}

impl<'a> Reader<'a, '_> {
    fn file(&mut self) -> Access<()> {
        let root = Table::root(self.file, self.budget)?;
        let version = self.version(root)?;
        self.builder.mark_version(version);
        require_whole_header(root)?;
        self.compatibility(root)?;
        for (region, table) in root.tables(schema::graph::REGIONS)?.enumerate() {
            let (table, first) = (table?, self.blocks.len());
            let blocks = table.tables(schema::region::BLOCKS)?;
            self.budget.spend_on_entries(blocks.len())?;
            for table in blocks {
                let (table, index) = (table?, self.blocks.len());
                let name = table.text(schema::block::NAME)?;
                self.block_names.entry((region, name)).or_insert(index);
                self.blocks.push(NamedBlock { name, region, table, state: BlockState::Unread });
            }
            let name = table.text(schema::region::NAME)?;
            if first < self.blocks.len() {
                self.region_names.entry(name).or_insert(first);
            }
        }
        self.entry_points()
    }

    /// The main block reaches its graphs. A region that is then left over is a graph of its own.
    fn entry_points(&mut self) -> Access<()> {
        let main = Text(b"main");
        let main = self.block_names.get(&(0, main)).or(self.region_names.get(&main)).copied();
        let regions = self.blocks.chunk_by(|a, b| a.region == b.region);
        let firsts = regions.scan(0, |next, blocks| Some(replace(next, *next + blocks.len())));
        for index in Vec::from_iter(main.into_iter().chain(firsts)) {
            if self.blocks[index].state == BlockState::Unread {
                self.block(index, ScopeKind::Function)?;
            }
        }
        for index in 0..self.blocks.len() {
            if let NamedBlock { name, state: BlockState::Unread, .. } = self.blocks[index] {
                let site = self.add_place(Place { block: name, ..Place::default() });
                let message = "no operator runs this block, so it is not judged".to_owned();
                self.builder
                    .report(Diagnostic::structure("unused-block", "", site, message).warning());
            }
        }
        Ok(())
    }

    fn compatibility(&mut self, root: Table<'a, '_>) -> Access<()> {
        let Some(table) = root.table(schema::graph::COMPATIBILITY)? else { return Ok(()) };
        let unknown =
            table.scalar::<u64>(schema::compatibility::FEATURES)? & !schema::KNOWN_FEATURES;
        if unknown != 0 {
            let message = format!(
                "the file needs compatibility feature {}, which is not known here, so part of it may be misread",
                unknown.trailing_zeros()
            );
            let diagnostic =
                Diagnostic::new(Kind::Version, "compatibility", "", Site::default(), message);
            let help = "it is from a later release of Arm's tools; update tosa-check";
            self.builder.report(Diagnostic { site: None, ..diagnostic }.help(help).warning());
        }
        Ok(())
    }

    fn version(&self, root: Table<'a, '_>) -> Access<VersionId> {
        let table = root
            .table(schema::graph::VERSION)?
            .ok_or_else(|| unreadable("it states no version"))?;
        let [major, minor] =
            [schema::version::MAJOR, schema::version::MINOR].map(|field| table.get::<i32>(field));
        let (major, minor) = (major?.unwrap_or(-1), minor?.unwrap_or(-1));
        let (tables, name) = (self.builder.tables, format!("{major}.{minor}"));
        tables.version_ids().find(|id| tables[*id].name == name).ok_or_else(|| unreadable(match major {
            0 => format!(
                "it is for TOSA {name}, from before TOSA 1.0; export it again with current tools"
            ),
            _ => format!(
                "it is for TOSA {name}, and the newest known here is {}",
                tables[tables.newest_version()].name
            ),
        }))
    }

    fn add_place(&mut self, place: Place<'a>) -> Site {
        self.places.push(place);
        Site { start: self.places.len() - 1, end: 0 }
    }
}

/// Nothing here is used, but these fields lie at the very end, and a file cut short must not pass.
fn require_whole_header(root: Table<'_, '_>) -> Access<()> {
    use schema::{compatibility, graph, software, version};
    if let Some(table) = root.table(graph::VERSION)? {
        table.scalar::<i32>(version::PATCH)?;
        table.scalar::<bool>(version::DRAFT)?;
    }
    let reader = root
        .table(graph::COMPATIBILITY)?
        .map(|table| table.table(compatibility::READER))
        .transpose()?;
    for table in root.table(graph::SOFTWARE)?.into_iter().chain(reader.flatten()) {
        for field in [software::MAJOR, software::MINOR, software::MICRO] {
            table.scalar::<i32>(field)?;
        }
        table.text(software::MODIFIER)?;
    }
    Ok(())
}
