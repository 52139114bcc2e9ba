//! The rows of every operator in one hash table that holds no pointer.
//!
//! It answers only whether a target has a tuple. A program that asks nothing else links this and
//! none of the operators, with their rules, messages and rewrites, and the loader has nothing to
//! relocate. rustc computes it from the rows, so the two cannot differ.
//!
//! There is one entry for each way to enable a row, and the few different sets of features are kept
//! once. The slots are probed in turn from the hash of the operator and the tuple. That hash leaves
//! out the derived columns, so a tuple is found with or without them.

use super::index::{derived_mask, hash};
use super::{Alternative, Devices, Features, Operator, Target, Tuple, VersionId};

#[derive(Clone, Copy)]
struct Entry {
    tuple: Tuple,
    lacked_by: Devices,
    /// An index of the sets of features.
    features: u16,
    operator: u8,
    since: VersionId,
}

/// The lengths of a [`Lookup`]'s arrays.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub entries: usize,
    pub slots: usize,
    pub feature_sets: usize,
}

pub(crate) struct Lookup<
    const OPERATORS: usize,
    const ENTRIES: usize,
    const SLOTS: usize,
    const FEATURE_SETS: usize,
> {
    /// For each operator, the mask of its derived columns.
    derived: [u64; OPERATORS],
    entries: [Entry; ENTRIES],
    /// An entry's index and one. Zero ends a search.
    slots: [u16; SLOTS],
    feature_sets: [Features; FEATURE_SETS],
}

impl<const OPERATORS: usize, const ENTRIES: usize, const SLOTS: usize, const FEATURE_SETS: usize>
    Lookup<OPERATORS, ENTRIES, SLOTS, FEATURE_SETS>
{
    /// The lengths must be the [`Sizes`] of `operators`.
    pub const fn of(operators: &[&Operator]) -> Self {
        assert!(
            OPERATORS <= 1 << u8::BITS && ENTRIES < 1 << u16::BITS,
            "widen the fields of Entry"
        );
        let (tuple, lacked_by, since) = (Tuple::EMPTY, Devices::NONE, VersionId::FIRST);
        let mut lookup = Self {
            derived: [0; OPERATORS],
            entries: [Entry { tuple, lacked_by, features: 0, operator: 0, since }; ENTRIES],
            slots: [0; SLOTS],
            feature_sets: [Features::NONE; FEATURE_SETS],
        };
        let (mut ways, mut sets, mut count) = (Ways::new(operators), Interner::new(), 0);
        while let Some(Way { operator, row, features }) = ways.next() {
            let (derived, set) =
                (derived_mask(operators[operator].derived_columns), sets.index(features));
            (lookup.derived[operator], lookup.feature_sets[set]) = (derived, features);
            let (tuple, lacked_by, since) = (row.tuple, row.lacked_by, row.since);
            lookup.entries[count] =
                Entry { tuple, lacked_by, features: set as u16, operator: operator as u8, since };
            count += 1;
            let mut place = start(operator, tuple, derived);
            while lookup.slots[place % SLOTS] != 0 {
                place += 1;
            }
            lookup.slots[place % SLOTS] = count as u16;
        }
        lookup
    }

    #[inline]
    pub fn allows(&self, operator: usize, tuple: Tuple, target: &Target) -> bool {
        let derived = self.derived[operator];
        let slots = (start(operator, tuple, derived)..).map(|place| self.slots[place % SLOTS]);
        let mut entries =
            slots.map_while(|slot| self.entries.get(usize::from(slot).checked_sub(1)?));
        entries.any(|entry| {
            let features = || self.feature_sets[usize::from(entry.features)];
            (entry.tuple == tuple || entry.tuple.bits() | derived == tuple.bits())
                && usize::from(entry.operator) == operator
                && Alternative { since: entry.since, features: features() }.is_on(target)
                && !entry.lacked_by.overlaps(target.device)
        })
    }
}

#[inline]
const fn start(operator: usize, tuple: Tuple, derived: u64) -> usize {
    hash((tuple.bits() | derived) ^ operator as u64)
}

impl Sizes {
    pub const fn of(operators: &[&Operator]) -> Self {
        let (mut ways, mut sets, mut entries) = (Ways::new(operators), Interner::new(), 0usize);
        while let Some(way) = ways.next() {
            sets.index(way.features);
            entries += 1;
        }
        // At least a third of the slots stay empty, so that a search ends soon.
        Self {
            entries,
            slots: (entries + entries / 2 + 1).next_power_of_two(),
            feature_sets: sets.count,
        }
    }
}

/// One way to enable one row.
struct Way {
    operator: usize,
    row: &'static super::Row,
    features: Features,
}

/// An iterator of every [`Way`], for constant functions.
struct Ways<'a> {
    operators: &'a [&'a Operator],
    operator: usize,
    row: usize,
    way: usize,
}

impl<'a> Ways<'a> {
    const fn new(operators: &'a [&'a Operator]) -> Self {
        Self { operators, operator: 0, row: 0, way: 0 }
    }

    const fn next(&mut self) -> Option<Way> {
        while self.operator < self.operators.len() {
            let rows = self.operators[self.operator].rows;
            if self.row == rows.len() {
                (self.operator, self.row) = (self.operator + 1, 0);
            } else if self.way == rows[self.row].any_of.len() {
                (self.row, self.way) = (self.row + 1, 0);
            } else {
                let row = &rows[self.row];
                self.way += 1;
                return Some(Way {
                    operator: self.operator,
                    row,
                    features: row.any_of[self.way - 1],
                });
            }
        }
        None
    }
}

/// Numbers each different set of features, in the order in which they come.
struct Interner {
    slots: [Option<(u128, usize)>; Self::SLOTS],
    count: usize,
}

impl Interner {
    const SLOTS: usize = 4096;

    const fn new() -> Self {
        Self { slots: [None; Self::SLOTS], count: 0 }
    }

    const fn index(&mut self, features: Features) -> usize {
        let bits = features.bits();
        let mut place = hash((bits ^ bits >> 64) as u64);
        while let Some((known, index)) = self.slots[place % Self::SLOTS] {
            if known == bits {
                return index;
            }
            place += 1;
        }
        assert!(self.count + 1 < Self::SLOTS, "give Interner more slots");
        self.slots[place % Self::SLOTS] = Some((bits, self.count));
        self.count += 1;
        self.count - 1
    }
}
