//! A tensor's dimensions: each at least 1, static where the version says so, and not too large.

use core::fmt::Display;

use super::{Check, Demand, Element, Kind, Value};
use crate::rules::{ArgumentSlot, Num, Reporter};
use crate::tables::{Alternative, LevelInfo, TypeInfo};

impl Reporter<'_> {
    #[inline]
    pub(super) fn check_extent(
        &mut self,
        place: ArgumentSlot,
        value: &Value<'_>,
        dims: &[Num],
        element: &TypeInfo,
    ) {
        if !is_plain_extent(dims, element, &self.tables[self.target.level]) {
            self.check_unusual_extent(place, value, dims, element);
        }
    }

    #[cold]
    fn check_unusual_extent(
        &mut self,
        place: ArgumentSlot,
        value: &Value<'_>,
        dims: &[Num],
        element: &TypeInfo,
    ) {
        let tables = self.tables;
        let shown = value.display(tables);
        if let Some(size) = dims.iter().filter_map(|size| size.int()).find(|size| *size < 1) {
            let message = format_args!(
                "{place} ({shown}) has a dimension of {size}; each must be at least 1"
            );
            return self.fault(Kind::Shape, Check::Extent, &message);
        }
        let is_dynamic = dims.contains(&Num::Unknown);
        if self.is_too_large(least_bytes(dims, element)) {
            self.refuse_size(place, value);
        } else if is_dynamic {
            self.observer.skipped(Check::TensorSize);
        }
        if is_dynamic {
            self.demand_dynamic_shapes(&format_args!("the dynamic shape of {place} ({shown})"));
        }
        self.check_blocks(place, value, element, dims.last().copied().unwrap_or(Num::Int(1)));
    }

    pub(super) fn demand_dynamic_shapes(&mut self, subject: &dyn Display) {
        let tables = self.tables;
        if !tables[self.target.version].dynamic_shapes {
            let versions = tables.version_ids().filter(|id| tables[*id].dynamic_shapes);
            self.unmet(Demand {
                kind: Some(Kind::Shape),
                check: Check::DynamicShape,
                subject,
                alternatives: &mut versions.map(Alternative::version),
                help: None,
            });
        }
    }

    /// A result that is written with `?` is still bound by the size that its operands give it.
    pub(crate) fn check_inferred(
        &mut self,
        place: ArgumentSlot,
        value: &Value<'_>,
        axis: usize,
        size: i64,
    ) {
        let (Some(result), Element::Known(id), Some(dims)) =
            (place.result, value.element, value.dims)
        else {
            return;
        };
        let element = &self.tables[id];
        let before = match self.inferred_size {
            Some((last, bytes)) if last == result => bytes,
            _ => least_bytes(dims, element),
        };
        let after = before.saturating_mul(size as u64);
        self.inferred_size = Some((result, after));
        if self.is_too_large(after) && !self.is_too_large(before) {
            self.refuse_size(place, value);
        }
        if axis + 1 == dims.len() {
            self.check_blocks(place, value, element, Num::Int(size));
        }
    }

    #[inline]
    fn is_too_large(&self, bytes: u64) -> bool {
        bytes >> self.tables[self.target.level].max_log2_size != 0
    }

    fn refuse_size(&mut self, place: ArgumentSlot, value: &Value<'_>) {
        let (shown, level) = (value.display(self.tables), &self.tables[self.target.level]);
        let (name, log2) = (level.name, level.max_log2_size);
        let message = format_args!(
            "{place} ({shown}) is too large; level {name} allows less than 2^{log2} bytes (MAX_LOG2_SIZE)"
        );
        self.fault(Kind::Level, Check::TensorSize, &message);
    }

    fn check_blocks(
        &mut self,
        place: ArgumentSlot,
        value: &Value<'_>,
        element: &TypeInfo,
        last: Num,
    ) {
        let (shown, block) = (value.display(self.tables), i64::from(element.block));
        if block > 1 {
            let message = format_args!(
                "the last dimension of {place} ({shown}) is {last}, but must hold whole blocks of {block} values"
            );
            self.settle(Kind::Shape, Check::WholeBlocks, (last % block).is(0), &message);
        }
    }
}

/// Whether the sizes are known, positive and within the level, and there are no blocks to fill.
#[inline(always)]
pub(super) fn is_plain_extent(dims: &[Num], element: &TypeInfo, level: &LevelInfo) -> bool {
    let mut bytes = i64::from(element.bits.div_ceil(8));
    for size in dims {
        let Num::Int(size @ 1..) = *size else { return false };
        let Some(more) = bytes.checked_mul(size) else { return false };
        bytes = more;
    }
    element.block <= 1 && bytes >> level.max_log2_size == 0
}

/// An unknown dimension counts as 1, the least that it can be.
fn least_bytes(dims: &[Num], element: &TypeInfo) -> u64 {
    let sizes = dims.iter().filter_map(|size| u64::try_from(size.int()?).ok());
    sizes.fold(element.bits.div_ceil(8).into(), u64::saturating_mul)
}
