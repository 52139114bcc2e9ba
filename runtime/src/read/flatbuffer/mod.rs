//! Reads `.tosa` files: FlatBuffers of Arm's schema.

mod attributes;
mod block;
mod locator;
mod schema;
mod tensors;
mod wiring;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use locator::{Locator, Place};
use schema::{Access, Budget, Table, Text};
use tosa_tables::raw::{Tables, VersionId};

use super::{DefaultTarget, Model, Read, Unreadable};
use crate::draft::{Draft, Site};
use crate::graph::{Graph, RegionId, TypeRef};
use crate::location::Nowhere;

/// The identifier follows the root's offset, which tells a FlatBuffer from text that has the word there.
pub fn is_flatbuffer(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"TOSA")
        && bytes[..4].iter().any(|byte| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace())
}

struct Reader<'a, 'b> {
    file: &'a [u8],
    budget: &'b Budget,
    graph: Graph<'a>,
    blocks: Vec<NamedBlock<'a, 'b>>,
    /// The index of the block that each name of a block or of a region stands for.
    block_names: HashMap<Text<'a>, usize>,
    /// Each block as it was read at a depth of nesting; a block may be used more than once.
    regions: HashMap<(usize, usize), RegionId>,
    /// The type with which each variable was last listed, and in which block.
    variables: HashMap<Text<'a>, (TypeRef, Text<'a>)>,
    /// Each type once, by its hash: a model has few, and many tensors of each.
    types: HashTable<TypeRef>,
    hasher: DefaultHashBuilder,
    /// One for each operator of the format.
    layouts: Vec<attributes::Layout>,
    places: Vec<Place<'a>>,
}

struct NamedBlock<'a, 'b> {
    name: Text<'a>,
    table: Table<'a, 'b>,
    state: BlockState,
}

#[derive(Clone, Copy, PartialEq)]
enum BlockState {
    Unread,
    Open,
    Read,
}

pub fn read<'a>(tables: &'static Tables, file: &'a [u8]) -> Read<'a, Model<'a>> {
    let budget = Budget::for_file(file);
    let mut reader = Reader {
        file,
        budget: &budget,
        graph: Graph::new(tables),
        blocks: Vec::new(),
        block_names: HashMap::new(),
        regions: HashMap::new(),
        variables: HashMap::new(),
        types: HashTable::new(),
        hasher: DefaultHashBuilder::default(),
        layouts: attributes::layouts(tables),
        places: Vec::new(),
    };
    match reader.file() {
        Ok(version) => Ok(Model {
            graph: reader.graph,
            default_target: DefaultTarget::Version(version),
            locator: Box::new(Locator::new(reader.places)),
        }),
        Err(cause) => Err(Box::new(Unreadable(
            Draft::unreadable(None, format!("this .tosa file cannot be read: {cause}")),
            Box::new(Nowhere),
        ))),
    }
}

impl<'a> Reader<'a, '_> {
    fn file(&mut self) -> Access<VersionId> {
        let root = Table::root(self.file, self.budget)?;
        let version = self.version(root)?;
        require_whole_header(root)?;
        for region in root.tables(schema::graph::REGIONS)? {
            let (region, first) = (region?, self.blocks.len());
            for table in region.tables(schema::region::BLOCKS)? {
                let (table, index) = (table?, self.blocks.len());
                let name = table.text(schema::block::NAME)?;
                self.block_names.entry(name).or_insert(index);
                self.blocks.push(NamedBlock { name, table, state: BlockState::Unread });
            }
            let name = region.text(schema::region::NAME)?;
            if first < self.blocks.len() {
                self.block_names.entry(name).or_insert(first);
            }
        }
        // The main block reaches its graphs. Any block left over is an entry point too.
        for index in
            self.block_names.get(&Text(b"main")).copied().into_iter().chain(0..self.blocks.len())
        {
            if self.blocks[index].state == BlockState::Unread {
                self.block(index, 0)?;
            }
        }
        Ok(version)
    }

    fn version(&self, root: Table<'a, '_>) -> Access<VersionId> {
        let table = root.table(schema::graph::VERSION)?.ok_or("it states no version")?;
        let [major, minor] =
            [schema::version::MAJOR, schema::version::MINOR].map(|field| table.get::<i32>(field));
        let (major, minor) = (major?.unwrap_or(-1), minor?.unwrap_or(-1));
        let (tables, name) = (self.graph.tables, format!("{major}.{minor}"));
        tables.version_ids().find(|id| tables[*id].name == name).ok_or_else(|| Box::from(match major {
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
