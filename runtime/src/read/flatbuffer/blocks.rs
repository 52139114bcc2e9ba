//! The blocks of a file: which one a name refers to, and which have been read.

use std::ops::Index;

use hashbrown::HashMap;

use super::schema::{self, Access, Budget, Table, Text};
use crate::graph::ScopeId;

#[derive(Default)]
pub struct Blocks<'a, 'b> {
    blocks: Vec<Block<'a, 'b>>,
    /// The index of each region's first block.
    region_names: HashMap<Text<'a>, usize>,
    /// The index of each block, by its region and its name.
    block_names: HashMap<(usize, Text<'a>), usize>,
    /// Each block as it was read at a depth of nesting; a block may be used more than once.
    graphs: HashMap<(usize, u32), ScopeId>,
}

pub struct Block<'a, 'b> {
    pub name: Text<'a>,
    pub table: Table<'a, 'b>,
    region: usize,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unread,
    Open,
    Read,
}

impl<'a, 'b> Blocks<'a, 'b> {
    pub fn list(root: Table<'a, 'b>, budget: &Budget) -> Access<Self> {
        let mut all = Self::default();
        for (region, table) in root.tables(schema::graph::REGIONS)?.enumerate() {
            let (table, first) = (table?, all.blocks.len());
            let blocks = table.tables(schema::region::BLOCKS)?;
            budget.spend_on_entries(blocks.len())?;
            for table in blocks {
                let (table, index) = (table?, all.blocks.len());
                let name = table.text(schema::block::NAME)?;
                all.block_names.entry((region, name)).or_insert(index);
                all.blocks.push(Block { name, region, table, state: State::Unread });
            }
            let name = table.text(schema::region::NAME)?;
            if first < all.blocks.len() {
                all.region_names.entry(name).or_insert(first);
            }
        }
        Ok(all)
    }

    pub fn tables(&self) -> impl Iterator<Item = Table<'a, 'b>> {
        self.blocks.iter().map(|block| block.table)
    }

    pub fn names(&self) -> Vec<Text<'a>> {
        self.blocks.iter().map(|block| block.name).collect()
    }

    /// The main block, then the first of each region. One that no earlier one runs is a graph of its own.
    pub fn entry_points(&self) -> Vec<usize> {
        let main = Text(b"main");
        let main = self.block_names.get(&(0, main)).or(self.region_names.get(&main)).copied();
        let is_first = |at: &usize| *at == 0 || self[at - 1].region != self[*at].region;
        main.into_iter().chain((0..self.blocks.len()).filter(is_first)).collect()
    }

    pub fn is_unread(&self, index: usize) -> bool {
        self[index].state == State::Unread
    }

    pub fn unread(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks.len()).filter(|index| self.is_unread(*index))
    }

    pub fn open(&mut self, index: usize) {
        self.blocks[index].state = State::Open;
    }

    pub fn close(&mut self, index: usize, nesting: u32, graph: ScopeId) {
        self.blocks[index].state = State::Read;
        self.graphs.insert((index, nesting), graph);
    }

    /// What the block has become at this depth, if it has been read there.
    pub fn graph(&self, index: usize, nesting: u32) -> Option<ScopeId> {
        self.graphs.get(&(index, nesting)).copied()
    }

    /// The block that `name` refers to, among the graphs `all` of an operator in the block `user`.
    /// As in the reference model, they are the names of regions if all are, and else those of blocks
    /// in the operator's own region. The error says what is wrong with the name.
    pub fn find(
        &self,
        name: Text<'a>,
        all: &[Text<'a>],
        user: usize,
    ) -> Result<usize, &'static str> {
        let found = match all.iter().all(|name| self.region_names.contains_key(name)) {
            true => self.region_names.get(&name),
            false => self.block_names.get(&(self[user].region, name)),
        };
        match found {
            Some(&index) if self[index].state == State::Open => {
                Err("which is the block that holds it, or one around that")
            }
            Some(&index) => Ok(index),
            None if self.region_names.contains_key(&name) => {
                Err("which is a region, while another of its graphs is not")
            }
            None => Err("and there is no such region, nor such a block in this one"),
        }
    }
}

impl<'a, 'b> Index<usize> for Blocks<'a, 'b> {
    type Output = Block<'a, 'b>;

    fn index(&self, index: usize) -> &Self::Output {
        &self.blocks[index]
    }
}
