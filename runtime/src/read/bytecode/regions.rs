//! Walks the nesting of operations, regions and blocks, without recursion.
//!
//! A region says how many blocks it has, and a block how many operations. So the walk keeps, for each
//! operation that it is inside, how many of each are still to come.

use super::file::{File, section, since};
use super::operations::{Operation, skip_use_orders};
use super::stream::Stream;
use crate::graph::Built;

pub struct Walk<'a, 'f> {
    file: &'f File<'a>,
    pub stream: Stream<'a>,
    /// How many operations the present block still has.
    operations: u64,
    open: Vec<Open<'a>>,
}

/// An operation whose regions are being walked.
struct Open<'a> {
    regions: u64,
    /// How many blocks the present region has had, and has in all. `None` between regions.
    blocks: Option<(usize, usize)>,
    /// How many operations follow it in its block.
    later_operations: u64,
    /// Where those are, if its regions have a section of their own.
    after: Option<Stream<'a>>,
}

/// What comes where a block has no more operations.
pub enum Boundary {
    /// A region of the innermost open operation starts, which defines so many values.
    Region {
        values: usize,
    },
    Block {
        start: usize,
        is_first: bool,
        argument_types: Vec<u64>,
    },
    RegionEnd,
    /// The innermost open operation has no more regions.
    OperationEnd,
    FileEnd,
}

impl<'a, 'f> Walk<'a, 'f> {
    /// Also returns the block that the top level is.
    pub fn start(file: &'f File<'a>) -> Built<(Self, Boundary)> {
        let mut walk = Self { file, stream: file.operations, operations: 0, open: Vec::new() };
        walk.block(true).map(|block| (walk, block))
    }

    #[inline]
    pub fn has_operation(&self) -> bool {
        self.operations > 0
    }

    /// The next operation of the present block. If it has regions, the walk goes into them.
    #[inline(always)]
    pub fn operation(&mut self) -> Built<Operation<'a>> {
        self.operations -= 1;
        let operation = Operation::read(self.file, &mut self.stream)?;
        if operation.regions > 0 {
            self.enter(operation.regions, operation.is_isolated)?;
        }
        Ok(operation)
    }

    fn enter(&mut self, regions: u64, is_isolated: bool) -> Built<()> {
        let mut after = None;
        if is_isolated && self.file.version >= since::REGION_SECTIONS {
            let (section::OPERATIONS, own) = self.stream.section()? else {
                return Err(self.stream.damaged("some other section stands in place of a region"));
            };
            after = Some(std::mem::replace(&mut self.stream, own));
        }
        let later_operations = std::mem::take(&mut self.operations);
        self.open.push(Open { regions, blocks: None, later_operations, after });
        Ok(())
    }

    pub fn boundary(&mut self) -> Built<Boundary> {
        let Some(open) = self.open.last_mut() else { return Ok(Boundary::FileEnd) };
        match open.blocks {
            Some((done, all)) if done < all => {
                open.blocks = Some((done + 1, all));
                self.block(done == 0)
            }
            Some(_) => {
                open.blocks = None;
                Ok(Boundary::RegionEnd)
            }
            None if open.regions > 0 => {
                let blocks = self.stream.count()?;
                (open.regions, open.blocks) = (open.regions - 1, Some((0, blocks)));
                Ok(Boundary::Region { values: if blocks > 0 { self.stream.count()? } else { 0 } })
            }
            None => {
                self.operations = open.later_operations;
                if let Some(after) = self.open.pop().and_then(|open| open.after) {
                    std::mem::replace(&mut self.stream, after).expect_end("a region")?;
                }
                Ok(Boundary::OperationEnd)
            }
        }
    }

    fn block(&mut self, is_first: bool) -> Built<Boundary> {
        let (stream, version) = (&mut self.stream, self.file.version);
        let (start, mut argument_types) = (stream.position, Vec::new());
        let (operations, has_arguments) = stream.flagged(true)?;
        self.operations = operations;
        if has_arguments {
            let may_lack_location = version >= since::OPTIONAL_LOCATIONS;
            for _ in 0..stream.count()? {
                let (ty, has_location) = stream.flagged(may_lack_location)?;
                stream.skip_numbers((has_location || !may_lack_location).into())?;
                argument_types.push(ty);
            }
            if version >= since::USE_ORDERS && stream.byte()? != 0 {
                skip_use_orders(stream, argument_types.len())?;
            }
        }
        Ok(Boundary::Block { start, is_first, argument_types })
    }
}
