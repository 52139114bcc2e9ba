//! The table from the names of one region to their values.
//!
//! Names mostly end in a counter, and are used soon after they are defined. So names that differ
//! only in a last digit share one entry: the table is a tenth the size, and the entries in use stay
//! in the cache however large the region is.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::graph::ValueId;
use crate::read::is_same;

/// One for each last digit, and one for a name that has none.
const SLOTS: usize = 11;

/// A name, hashed once for all the regions in which it is looked up.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    stem: &'a [u8],
    slot: usize,
    hash: u32,
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn new(name: &'a [u8], hasher: &DefaultHashBuilder) -> Self {
        let (stem, slot) = match name {
            [stem @ .., digit @ b'0'..=b'9'] => (stem, usize::from(digit - b'0')),
            _ => (name, SLOTS - 1),
        };
        let mut hasher = hasher.build_hasher();
        hasher.write(stem);
        Self { stem, slot, hash: hasher.finish() as u32 }
    }
}

#[derive(Default)]
pub struct Names<'a> {
    /// Half of a hash, which spares a look at the family when the table grows, and the family's index.
    index: HashTable<(u32, u32)>,
    families: Vec<Family<'a>>,
}

struct Family<'a> {
    stem: &'a [u8],
    firsts: [ValueId; SLOTS],
    /// How many values each name stands for; 0 if it is not defined.
    counts: [u16; SLOTS],
}

impl<'a> Names<'a> {
    /// The error is the value that has the name already.
    #[inline]
    pub fn define(&mut self, key: Key<'a>, first: ValueId, count: u16) -> Result<(), ValueId> {
        let Key { stem, slot, hash } = key;
        let index = self.family(hash, stem).unwrap_or_else(|| {
            self.index.insert_unique(
                widen(hash),
                (hash, self.families.len() as u32),
                |(hash, _)| widen(*hash),
            );
            self.families.push(Family { stem, firsts: [first; SLOTS], counts: [0; SLOTS] });
            self.families.len() - 1
        });
        let family = &mut self.families[index];
        if family.counts[slot] > 0 {
            return Err(family.firsts[slot]);
        }
        (family.firsts[slot], family.counts[slot]) = (first, count);
        Ok(())
    }

    /// The first of the values that a name stands for, and how many there are.
    #[inline(always)]
    pub fn find(&self, Key { stem, slot, hash }: Key<'_>) -> Option<(ValueId, u32)> {
        let family = &self.families[self.family(hash, stem)?];
        (family.counts[slot] > 0).then(|| (family.firsts[slot], family.counts[slot].into()))
    }

    #[inline(always)]
    fn family(&self, hash: u32, stem: &[u8]) -> Option<usize> {
        let is_it = |(other, index): &(u32, u32)| {
            *other == hash && is_same(self.families[*index as usize].stem, stem)
        };
        self.index.find(widen(hash), is_it).map(|(_, index)| *index as usize)
    }
}

/// The table takes its position from the low bits and its tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
