//! The tensors and shapes of a block, by name.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::schema::Text;
use super::tensors::Declared;
use crate::read::is_same;

pub struct Declarations<'a> {
    declared: Vec<Declared<'a>>,
    by_name: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<'a> Declarations<'a> {
    pub fn with_capacity(count: usize) -> Self {
        let (declared, by_name) = (Vec::with_capacity(count), HashTable::with_capacity(count));
        Self { declared, by_name, hasher: DefaultHashBuilder::default() }
    }

    /// Returns false if the name is taken.
    #[inline]
    pub fn add(&mut self, new: Declared<'a>) -> bool {
        let hash = hash_of(&self.hasher, new.name);
        let is_new = self.find_hashed(hash, new.name).is_none();
        if is_new {
            let Self { declared, by_name, hasher } = self;
            let rehash = |index: &u32| hash_of(hasher, declared[*index as usize].name);
            by_name.insert_unique(hash, declared.len() as u32, rehash);
            declared.push(new);
        }
        is_new
    }

    #[inline(always)]
    pub fn find(&self, name: Text<'_>) -> Option<&Declared<'a>> {
        self.find_hashed(hash_of(&self.hasher, name), name)
    }

    #[inline(always)]
    fn find_hashed(&self, hash: u64, name: Text<'_>) -> Option<&Declared<'a>> {
        let is_it = |index: &u32| is_same(self.declared[*index as usize].name.0, name.0);
        self.by_name.find(hash, is_it).map(|index| &self.declared[*index as usize])
    }
}

#[inline(always)]
fn hash_of(state: &DefaultHashBuilder, name: Text<'_>) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(name.0);
    hasher.finish()
}
