//! The tensors and shapes of a block, by name.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::schema::Text;
use super::tensors::Declared;

pub struct Declarations<'a> {
    declared: Vec<Declared<'a>>,
    by_name: HashTable<u32>,
    /// A copy of the names, which in the file lie far apart among the weights.
    names: Vec<u8>,
    name_bounds: Vec<usize>,
    hasher: DefaultHashBuilder,
}

impl<'a> Declarations<'a> {
    pub fn with_capacity(count: usize) -> Self {
        Self {
            declared: Vec::with_capacity(count),
            by_name: HashTable::with_capacity(count),
            names: Vec::new(),
            name_bounds: vec![0],
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Returns false if the name is taken.
    pub fn add(&mut self, declared: Declared<'a>) -> bool {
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
        self.declared.push(declared);
        true
    }

    #[inline]
    pub fn find(&self, Text(name): Text<'_>) -> Option<&Declared<'a>> {
        let is_it = |index: &u32| name_at(&self.names, &self.name_bounds, *index) == name;
        let index = self.by_name.find(self.hasher.hash_one(name), is_it)?;
        Some(&self.declared[*index as usize])
    }
}

#[inline]
fn name_at<'n>(names: &'n [u8], bounds: &[usize], index: u32) -> &'n [u8] {
    &names[bounds[index as usize]..bounds[index as usize + 1]]
}
