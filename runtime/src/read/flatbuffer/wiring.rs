//! The tensors and shapes of a block, and what gives each its value.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::schema::{Access, Field, Table, Text};
use super::tensors::Declared;
use crate::graph::Run;

pub struct Wiring<'a> {
    pub declared: Vec<Declared<'a>>,
    pub producers: Vec<Producer>,
    /// Operands and results, as indices into `declared` or as names that are not there.
    pub ends: Vec<Result<usize, Text<'a>>>,
    by_name: HashTable<u32>,
    /// A copy of the names, which in the file lie far apart among the weights.
    names: Vec<u8>,
    name_bounds: Vec<usize>,
    hasher: DefaultHashBuilder,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Producer {
    None,
    /// It is a variable, which has a value at any time.
    Variable,
    /// An input of the block, or an operator that is in the graph already.
    Ready,
    /// The operator with this index among those that wait for their operands.
    Waiting(u32),
}

impl<'a> Wiring<'a> {
    pub fn with_capacity(count: usize) -> Self {
        Self {
            declared: Vec::with_capacity(count),
            producers: Vec::with_capacity(count),
            ends: Vec::new(),
            by_name: HashTable::with_capacity(count),
            names: Vec::new(),
            name_bounds: vec![0],
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Returns false if the name is taken.
    pub fn declare(&mut self, declared: Declared<'a>) -> bool {
        let Self { by_name, names, name_bounds, hasher, .. } = self;
        let name = declared.name.0;
        let is_it = |index: &u32| name_at(names, name_bounds, *index) == name;
        let hash = |index: &u32| hasher.hash_one(name_at(names, name_bounds, *index));
        let Entry::Vacant(slot) = by_name.entry(hasher.hash_one(name), is_it, hash) else {
            return false;
        };
        slot.insert(self.declared.len() as u32);
        names.extend_from_slice(name);
        name_bounds.push(names.len());
        self.producers.push(declared.variable.map_or(Producer::None, |_| Producer::Variable));
        self.declared.push(declared);
        true
    }

    #[inline]
    fn find(&self, Text(name): Text<'_>) -> Option<usize> {
        let is_it = |index: &u32| name_at(&self.names, &self.name_bounds, *index) == name;
        self.by_name.find(self.hasher.hash_one(name), is_it).map(|index| *index as usize)
    }

    /// Adds the names in `field` to the ends.
    pub fn resolve(&mut self, table: Table<'a, '_>, field: Field) -> Access<Run> {
        let start = self.ends.len();
        for name in table.texts(field)? {
            let name = name?;
            self.ends.push(self.find(name).ok_or(name));
        }
        Ok(Run::since(start, &self.ends))
    }

    pub fn known(&self, ends: Run) -> impl Iterator<Item = usize> {
        self.ends[ends.range()].iter().flatten().copied()
    }

    pub fn first_name(&self, ends: Run) -> Option<Text<'a>> {
        let first = self.ends[ends.range()].first()?;
        Some(first.map_or_else(|name| name, |index| self.declared[index].name))
    }

    pub fn are_ready(&self, ends: Run) -> bool {
        self.ends[ends.range()].iter().all(|end| {
            end.is_ok_and(|end| matches!(self.producers[end], Producer::Ready | Producer::Variable))
        })
    }

    /// Gives `ends` their producer, and returns the names of those that had one.
    pub fn produce(&mut self, ends: Run, producer: Producer) -> Vec<Text<'a>> {
        let mut repeated = Vec::new();
        for &end in self.ends[ends.range()].iter().flatten() {
            match self.producers[end] {
                Producer::None => self.producers[end] = producer,
                Producer::Variable => {}
                _ => repeated.push(self.declared[end].name),
            }
        }
        repeated
    }

    /// What is wrong with each of `ends`. Those that are read must also have a value.
    pub fn problems(&self, ends: Run, are_read: bool) -> impl Iterator<Item = String> {
        self.ends[ends.range()].iter().filter_map(move |end| match *end {
            Err(name) => Some(format!("{name} is not among the block's tensors and shapes")),
            Ok(index) if are_read && self.producers[index] == Producer::None => {
                Some(format!("{} is used but never defined", self.declared[index].name))
            }
            Ok(_) => None,
        })
    }
}

#[inline]
fn name_at<'n>(names: &'n [u8], bounds: &[usize], index: u32) -> &'n [u8] {
    &names[bounds[index as usize]..bounds[index as usize + 1]]
}
