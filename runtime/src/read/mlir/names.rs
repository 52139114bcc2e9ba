//! The table from the names of one region to their values.
//!
//! Names mostly end in a counter, and are used soon after they are defined. So names that differ
//! only in a last digit share one entry: the table is a tenth the size, and the entries in use stay
//! in the cache however large the region is.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::byte_map::widen;
use crate::graph::{ValueId, little_endian};

/// One for each last digit, and one for a name that has none.
const SLOTS: usize = 11;

/// A name, hashed once for all the regions in which it is looked up.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    stem: Stem<'a>,
    slot: usize,
    hash: u32,
}

/// What the names of one family share.
#[derive(Clone, Copy)]
struct Stem<'a> {
    text: &'a [u8],
    /// With its length, this tells one of up to eight bytes from all others.
    word: u64,
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub fn new(name: &'a [u8], hasher: &DefaultHashBuilder) -> Self {
        let (text, slot) = match name {
            [_, stem @ .., digit @ b'0'..=b'9'] => (stem, usize::from(digit - b'0')),
            _ => (name, SLOTS - 1),
        };
        let word = match (text.first_chunk(), text.last_chunk()) {
            _ if text.len() > 8 => long_hash(text, hasher),
            (Some(first), Some(last)) => {
                u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
            }
            _ => little_endian(text),
        };
        Self { stem: Stem { text, word }, slot, hash: hasher.hash_one(word) as u32 }
    }
}

#[inline(never)]
fn long_hash(text: &[u8], hasher: &DefaultHashBuilder) -> u64 {
    hasher.hash_one(text)
}

impl Stem<'_> {
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        (self.word, self.text.len()) == (other.word, other.text.len())
            && (self.text.len() <= 8 || self.text == other.text)
    }
}

#[derive(Default)]
pub struct Names<'a> {
    /// Half of a hash, which spares a look at the family when the table grows, and the family's index.
    index: HashTable<(u32, u32)>,
    families: Vec<Family<'a>>,
}

struct Family<'a> {
    stem: Stem<'a>,
    firsts: [ValueId; SLOTS],
    /// How many values each name stands for; 0 if it is not defined.
    counts: [u16; SLOTS],
}

impl<'a> Names<'a> {
    /// The error is the value that has the name already.
    #[inline(always)]
    pub fn define(&mut self, key: Key<'a>, first: ValueId, count: u16) -> Result<(), ValueId> {
        let index = self.family(key).unwrap_or_else(|| self.add_family(key, first));
        let (family, slot) = (&mut self.families[index], key.slot);
        if family.counts[slot] > 0 {
            return Err(family.firsts[slot]);
        }
        (family.firsts[slot], family.counts[slot]) = (first, count);
        Ok(())
    }

    #[inline(never)]
    fn add_family(&mut self, Key { stem, hash, .. }: Key<'a>, filler: ValueId) -> usize {
        let index = self.families.len();
        self.index.insert_unique(widen(hash), (hash, index as u32), |(hash, _)| widen(*hash));
        self.families.push(Family { stem, firsts: [filler; SLOTS], counts: [0; SLOTS] });
        index
    }

    /// The first of the values that a name stands for, and how many there are.
    #[inline(always)]
    pub fn find(&self, key: Key<'a>) -> Option<(ValueId, u32)> {
        let family = &self.families[self.family(key)?];
        (family.counts[key.slot] > 0)
            .then(|| (family.firsts[key.slot], family.counts[key.slot].into()))
    }

    #[inline(always)]
    fn family(&self, key: Key<'a>) -> Option<usize> {
        let is_it = |(_, index): &(u32, u32)| self.families[*index as usize].stem.is(key.stem);
        self.index.find(widen(key.hash), is_it).map(|(_, index)| *index as usize)
    }
}
