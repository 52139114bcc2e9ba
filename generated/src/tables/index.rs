//! A hash index of an operator's rows. rustc computes it, so a new row is still one line of diff.

use super::{Row, Tuple};

/// A run of rows that have the same tuple. An empty one ends a search.
#[derive(Clone, Copy)]
pub struct Slot {
    start: u16,
    end: u16,
}

impl Slot {
    pub const EMPTY: Self = Self { start: 0, end: 0 };
}

/// A power of two that leaves most slots empty, so that a search mostly ends at its first.
pub const fn slot_count(rows: &[Row]) -> usize {
    (4 * rows.len()).next_power_of_two()
}

/// `rows` are sorted by tuple, and `COUNT` is their [`slot_count`].
pub const fn index<const COUNT: usize>(
    rows: &[Row],
    derived_columns: &[usize],
) -> RowIndex<[Slot; COUNT]> {
    let mut slots = [Slot::EMPTY; COUNT];
    let derived = fill(&mut slots, rows, derived_columns);
    RowIndex { derived, slots }
}

/// Returns the mask of the derived columns.
const fn fill(slots: &mut [Slot], rows: &[Row], derived_columns: &[usize]) -> u64 {
    assert!(rows.len() <= u16::MAX as usize);
    let derived = derived_mask(derived_columns);
    let mut start = 0;
    while start < rows.len() {
        let tuple = rows[start].tuple.bits();
        let mut end = start + 1;
        while end < rows.len() && rows[end].tuple.bits() == tuple {
            end += 1;
        }
        let mut place = hash(tuple | derived);
        while slots[place % slots.len()].end != 0 {
            place += 1;
        }
        slots[place % slots.len()] = Slot { start: start as u16, end: end as u16 };
        start = end;
    }
    derived
}

pub(super) const fn derived_mask(columns: &[usize]) -> u64 {
    match columns {
        [] => 0,
        [column, rest @ ..] => Tuple::mask(*column) | derived_mask(rest),
    }
}

#[inline]
pub(super) const fn hash(key: u64) -> usize {
    // The first types are in the high bits, from where a product alone would not spread them.
    ((key ^ key >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize
}

/// The derived columns are not hashed, so a tuple is found with or without them.
#[derive(Clone, Copy)]
pub struct RowIndex<Slots = &'static [Slot]> {
    derived: u64,
    slots: Slots,
}

impl<const COUNT: usize> RowIndex<[Slot; COUNT]> {
    pub const fn view(&'static self) -> RowIndex {
        RowIndex { derived: self.derived, slots: &self.slots }
    }
}

impl RowIndex {
    /// What [`index`] gives, in [`slot_count`] empty slots that were allocated at run time.
    pub fn fill(slots: &'static mut [Slot], rows: &[Row], derived_columns: &[usize]) -> Self {
        Self { derived: fill(slots, rows, derived_columns), slots }
    }

    /// The rows that have `tuple`, or have it once their derived columns are left out.
    #[inline]
    pub fn find(&self, rows: &'static [Row], tuple: Tuple) -> &'static [Row] {
        let mut place = hash(tuple.bits() | self.derived);
        loop {
            let Slot { start, end } = self.slots[place & (self.slots.len() - 1)];
            let run = &rows[start.into()..end.into()];
            let Some(found) = run.first().map(|row| row.tuple.bits()) else { return run };
            if found == tuple.bits() || found | self.derived == tuple.bits() {
                return run;
            }
            place += 1;
        }
    }
}
