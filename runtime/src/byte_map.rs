//! A map whose keys are names or other short texts of a file.
//!
//! The keys of a large model lie far apart, so reading one is a cache miss. The table therefore keeps
//! half of each hash: it reads only a key that is almost sure to match, and none when it grows.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::read::is_same;

pub struct ByteMap<'a, T> {
    /// Half of a hash, and the index of its entry.
    index: HashTable<(u32, u32)>,
    entries: Vec<(&'a [u8], T)>,
    hasher: DefaultHashBuilder,
}

impl<'a, T> ByteMap<'a, T> {
    pub fn with_capacity(count: usize) -> Self {
        let (index, entries) = (HashTable::with_capacity(count), Vec::with_capacity(count));
        Self { index, entries, hasher: DefaultHashBuilder::default() }
    }

    #[inline(always)]
    pub fn get(&self, key: &[u8]) -> Option<&T> {
        self.find(self.hash(key), key)
    }

    /// Returns false, and changes nothing, if the key is taken.
    #[inline]
    pub fn insert(&mut self, key: &'a [u8], value: T) -> bool {
        let hash = self.hash(key);
        let is_new = self.find(hash, key).is_none();
        if is_new {
            let entry = (hash, self.entries.len() as u32);
            self.index.insert_unique(widen(hash), entry, |(hash, _)| widen(*hash));
            self.entries.push((key, value));
        }
        is_new
    }

    #[inline(always)]
    fn find(&self, hash: u32, key: &[u8]) -> Option<&T> {
        let entry = |index: u32| &self.entries[index as usize];
        let is_it = |&(own, index): &(u32, u32)| own == hash && is_same(entry(index).0, key);
        self.index.find(widen(hash), is_it).map(|(_, index)| &entry(*index).1)
    }

    #[inline(always)]
    fn hash(&self, key: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        hasher.finish() as u32
    }
}

impl<T> Default for ByteMap<'_, T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// A table takes its position from the low bits of a hash, and its tag from the high ones.
pub fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
