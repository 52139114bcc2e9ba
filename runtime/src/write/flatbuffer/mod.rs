//! Writes `.tosa` files.
//!
//! Each function and each nested graph is a region with one block, and both have the same name:
//! Arm's tools find a graph by its region's name, and Vela by its block's. The first is `main`.
//!
//! Only the structure is built in memory. The data of the tensors follows it, as a [`Tail`].

mod attributes;
mod block;
mod tail;

use std::io::Write;

use flatbuffers::{FlatBufferBuilder, Push, TableFinishedWIPOffset, WIPOffset};
use hashbrown::HashMap;
use tail::{Placement, Tail};
use tosa_tables::tables::VersionId;

use super::names::UniqueNames;
use super::outline::{MAIN, Outline, Step};
use super::{Written, refusal};
use crate::graph::{Attribute, Graph, ScopeId};
use crate::limits;
use crate::read::flatbuffer::schema::{self, Field};
use crate::report::diagnostic::Site;
use crate::report::location::Locate;

/// Marks the file with `version`. `locator` is that of the file which the graph was read from.
/// `out` should be buffered.
pub fn write(
    graph: &Graph<'_>,
    locator: &mut dyn Locate,
    version: VersionId,
    out: &mut impl Write,
) -> Written {
    write_within(graph, locator, version, out, flatbuffers::FLATBUFFERS_MAX_BUFFER_SIZE - 1)
}

/// If the file would have more than `most_bytes`, its data lies outside the FlatBuffer.
fn write_within(
    graph: &Graph<'_>,
    locator: &mut dyn Locate,
    version: VersionId,
    out: &mut impl Write,
    most_bytes: usize,
) -> Written {
    let outline = Outline::of(graph)?;
    if outline.functions.is_empty() {
        let message =
            "a .tosa file has no place for a variable outside a graph, and there is no graph";
        return Err(refusal(Site::default(), message, None));
    }
    let blocks = Blocks::of(graph, &outline);
    let mut build = |placement| -> Written<_> {
        let (mut buffer, mut tail) = (Buffer::default(), Tail::new(placement));
        let mut regions = Vec::new();
        for &scope in &blocks.order {
            let file = block::File { graph, outline: &outline, blocks: &blocks };
            let block = block::write(file, scope, locator, &mut buffer, &mut tail)?;
            let (name, block) = (buffer.string(&blocks.names[&scope]), buffer.vector(&[block]));
            regions.push(buffer.table(|table| {
                table.set(schema::region::NAME, name);
                table.set(schema::region::BLOCKS, block);
            }));
        }
        buffer.finish(graph, version, &regions);
        Ok((buffer, tail))
    };
    let (mut buffer, mut tail) = build(Placement::Inside)?;
    if buffer.len().saturating_add(tail.len()) > most_bytes {
        // The size of the structure does not depend on where the data starts, so this settles.
        let mut start = 0;
        while buffer.len() != start {
            start = buffer.len();
            (buffer, tail) = build(Placement::Outside { start })?;
        }
    }
    out.write_all(buffer.0.finished_data())?;
    Ok(tail.write(out)?)
}

/// The graphs of the file, and their names.
struct Blocks {
    order: Vec<ScopeId>,
    names: HashMap<ScopeId, Vec<u8>>,
}

impl Blocks {
    fn of(graph: &Graph<'_>, outline: &Outline<'_>) -> Self {
        let (mut unique, mut names) = (UniqueNames::default(), HashMap::new());
        let own_name = |scope: ScopeId| graph[scope].name.map(|name| &*graph[name]);
        let mut order = outline.functions.clone();
        for (position, &function) in order.iter().enumerate() {
            let name = own_name(function).filter(|_| position > 0);
            names.insert(function, unique.claim(name.unwrap_or(MAIN)));
        }
        let mut next = 0;
        while let Some(&scope) = order.get(next) {
            for step in outline.steps(scope) {
                let Step::Node(id) = *step else { continue };
                let node = &graph[id];
                for (attribute, value) in
                    node.operator.attributes.iter().zip(graph.attributes_of(node))
                {
                    if let Attribute::Graph(nested) = *value
                        && !names.contains_key(&nested)
                    {
                        let name = own_name(nested).unwrap_or(attribute.name.as_bytes());
                        names.insert(nested, unique.claim(name));
                        order.push(nested);
                    }
                }
            }
            next += 1;
        }
        Self { order, names }
    }
}

/// Where a table, a vector or a string is in the buffer.
type Offset = WIPOffset<TableFinishedWIPOffset>;

/// A FlatBuffer, which grows from its end to its start. Fields go by their positions, as they do
/// in the reader.
#[derive(Default)]
struct Buffer(FlatBufferBuilder<'static>);

/// A table while it gets its fields.
struct Table<'b>(&'b mut FlatBufferBuilder<'static>);

impl Buffer {
    fn len(&self) -> usize {
        self.0.unfinished_data().len()
    }

    /// The builder panics at 2 GiB, so call this before adding anything that may be long.
    fn make_room(&self, bytes: usize, site: Site) -> Written {
        if self.len().saturating_add(bytes) <= limits::TOSA_STRUCTURE_BYTES {
            return Ok(());
        }
        let limit = format!("{} bytes", limits::TOSA_STRUCTURE_BYTES);
        Err(refusal(site, limits::exceeded("without its weights, the .tosa file", limit), None))
    }

    fn string(&mut self, text: &[u8]) -> Offset {
        Offset::new(self.0.create_byte_string(text).value())
    }

    fn vector<T: Push<Output: 'static>>(&mut self, items: &[T]) -> Offset {
        Offset::new(self.0.create_vector(items).value())
    }

    /// A vector of bytes that is aligned to 8, as the schema demands of numbers.
    fn words(&mut self, words: &[u64]) -> Offset {
        self.0.start_vector::<u64>(words.len());
        words.iter().rev().for_each(|word| _ = self.0.push(*word));
        Offset::new(self.0.end_vector::<u64>(8 * words.len()).value())
    }

    fn table(&mut self, fill: impl FnOnce(&mut Table<'_>)) -> Offset {
        let start = self.0.start_table();
        fill(&mut Table(&mut self.0));
        self.0.end_table(start)
    }

    fn finish(&mut self, graph: &Graph<'_>, version: VersionId, regions: &[Offset]) {
        let info = &graph.tables[version];
        let mut numbers = info.name.split('.').map(|number| number.parse::<i32>().unwrap_or(0));
        let version = self.table(|table| {
            use schema::version::*;
            for field in [MAJOR, MINOR, PATCH] {
                table.set(field, numbers.next().unwrap_or(0));
            }
            table.set(DRAFT, info.draft);
        });
        let regions = self.vector(regions);
        let root = self.table(|table| {
            table.set(schema::graph::VERSION, version);
            table.set(schema::graph::REGIONS, regions);
        });
        // The length is then a multiple of 8, which the tail counts on.
        self.0.push(0u64);
        self.0.finish(root, Some("TOSA"));
    }
}

impl Table<'_> {
    fn set(&mut self, Field(_, position): Field, value: impl Push) {
        self.0.push_slot_always(flatbuffers::field_index_to_field_offset(position as u16), value);
    }

    /// Points `field` at a vector that starts `distance` bytes after the end of the buffer.
    fn set_beyond(&mut self, field: Field, distance: usize) {
        let from_end = self.0.unfinished_data().len().next_multiple_of(4) + 4;
        self.set(field, (from_end + distance) as u32);
    }
}

#[cfg(test)]
mod tests {
    use tosa_tables::TABLES;

    use super::*;
    use crate::read::{Source, read};

    #[test]
    fn data_outside_the_flatbuffer_reads_back_as_it_does_inside() {
        let text = br#"func.func @main() -> (tensor<3xi8>, tensor<2xi16>) {
          %0 = "tosa.const"() <{values = dense<[1, -2, 3]> : tensor<3xi8>}> : () -> tensor<3xi8>
          %1 = "tosa.const"() <{values = dense<258> : tensor<2xi16>}> : () -> tensor<2xi16>
          return %0, %1 : tensor<3xi8>, tensor<2xi16>
        }"#;
        let files = [usize::MAX, 0].map(|most_bytes| {
            let mut document = read(&TABLES, Source::whole(text)).ok().unwrap();
            let (locator, mut file) = (&mut *document.locator, Vec::new());
            let written =
                write_within(&document.graph, locator, VersionId::FIRST, &mut file, most_bytes);
            written.ok().map(|()| file).unwrap()
        });
        assert_ne!(files[0], files[1]);
        for file in &files {
            let graph = read(&TABLES, Source::whole(file)).ok().unwrap().graph;
            let data = graph.values().iter().filter_map(|value| graph.contents(*value));
            assert_eq!(
                Vec::from_iter(data.map(|it| Vec::from_iter(it.words()))),
                [&[1, 254, 3][..], &[0x0102, 0x0102]]
            );
        }
    }
}
