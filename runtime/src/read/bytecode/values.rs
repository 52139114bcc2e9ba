//! The values that an operation can see, by their numbers.
//!
//! A region reserves a slot for each value that it defines, after those of the regions around it, and
//! fills them in order. The numbers start afresh in a region that uses nothing from outside.

use std::ops::Range;

use super::file::checked;
use super::stream::Stream;
use super::types::Types;
use crate::graph::{Builder, Built, TypeRef, ValueId};
use crate::read::mlir::dialects;

/// What a value is called in messages. The file has no names.
pub const UNNAMED: &str = "an operand";

#[derive(Default)]
pub struct Values {
    slots: Vec<Slot>,
    region: Region,
    outer: Vec<Region>,
    /// How many slots all regions so far have reserved.
    reserved: usize,
}

#[derive(Default)]
struct Region {
    /// The slot of the value that has the number 0.
    base: usize,
    first: usize,
    /// The slots that it has yet to fill.
    undefined: Range<usize>,
    /// Where its present block starts in the file.
    block_start: usize,
}

#[derive(Clone, Copy)]
enum Slot {
    Undefined,
    /// It is used before its definition, last by the operation at this position.
    Declared(ValueId, usize),
    Defined(ValueId),
    /// With the index of its type, which is decoded only if the value is used.
    Foreign(ValueId, u64),
}

const MISCOUNTED: &str = "the values of a region are miscounted";

impl Values {
    pub fn open_region(&mut self, count: usize, is_isolated: bool, at: &Stream<'_>) -> Built<()> {
        // Each value takes a byte of the file at least.
        self.reserved += count;
        if self.reserved > at.file_size() {
            return Err(at.damaged(MISCOUNTED));
        }
        let first = self.slots.len();
        self.slots.resize(first + count, Slot::Undefined);
        let base = if is_isolated { first } else { self.region.base };
        let region = Region { base, first, undefined: first..first + count, block_start: 0 };
        self.outer.push(std::mem::replace(&mut self.region, region));
        Ok(())
    }

    pub fn begin_block(&mut self, start: usize) {
        self.region.block_start = start;
    }

    pub fn close_region(&mut self, at: &Stream<'_>) -> Built<()> {
        let closed = std::mem::replace(&mut self.region, self.outer.pop().unwrap_or_default());
        self.slots.truncate(closed.first);
        if closed.undefined.is_empty() { Ok(()) } else { Err(at.damaged(MISCOUNTED)) }
    }

    /// The value that the operation at `position` uses. One that is not defined yet is declared.
    #[inline(always)]
    pub fn resolve<'a>(
        &mut self,
        number: u64,
        position: usize,
        types: &mut Types<'a, '_>,
        builder: &mut Builder<'a>,
    ) -> Built<ValueId> {
        let visible = &mut self.slots[self.region.base..];
        let slot = &mut visible[checked(number, visible.len(), "value")?];
        let declared = match *slot {
            Slot::Defined(value) => return Ok(value),
            Slot::Foreign(value, ty) => {
                *slot = Slot::Defined(value);
                let ty = types.get(ty, builder)?;
                builder.assume_type(value, ty);
                return Ok(value);
            }
            Slot::Declared(value, _) => value,
            Slot::Undefined => builder.declare(TypeRef::UNSTATED),
        };
        *slot = Slot::Declared(declared, position);
        Ok(declared)
    }

    /// Defines the region's next value.
    #[inline(always)]
    pub fn define(&mut self, ty: TypeRef, builder: &mut Builder<'_>) -> Built<ValueId> {
        let Region { undefined, block_start, .. } = &mut self.region;
        let slot = &mut self.slots[checked(undefined.start as u64, undefined.end, "value")?];
        undefined.start += 1;
        let value = match *slot {
            Slot::Declared(value, position) => {
                dialects::note_early_use(builder, value, position > *block_start);
                builder.define(value, ty, &UNNAMED)
            }
            _ => builder.fresh(ty),
        };
        *slot = Slot::Defined(value);
        Ok(value)
    }

    /// The same for one that may be of no concern to TOSA, by the index of its type.
    pub fn define_foreign<'a>(
        &mut self,
        ty: u64,
        types: &mut Types<'a, '_>,
        builder: &mut Builder<'a>,
    ) -> Built<ValueId> {
        let index = self.region.undefined.start;
        if let Some(Slot::Declared(..)) = self.slots.get(index) {
            return self.define(types.get(ty, builder)?, builder);
        }
        let value = self.define(TypeRef::UNSTATED, builder)?;
        self.slots[index] = Slot::Foreign(value, ty);
        Ok(value)
    }
}
