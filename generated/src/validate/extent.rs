//! A tensor's dimensions: each at least 1, static where the version says so, and not too large.

use core::fmt::Display;

use super::needs::Need;
use super::{Check, Element, Kind};
use crate::Tensor;
use crate::rules::{ArgumentSlot, List, Num, Numbers, Reporter};
use crate::tables::{Alternative, LevelInfo, TypeInfo};

/// A ranked tensor of a type that TOSA has, in its place.
#[derive(Clone, Copy)]
pub(crate) struct Extent<'a> {
    pub place: ArgumentSlot,
    pub tensor: &'a Tensor<'a>,
    pub dims: Numbers<'a>,
    pub element: &'static TypeInfo,
}

impl<'a> Extent<'a> {
    pub fn of(
        place: ArgumentSlot,
        tensor: &'a Tensor<'a>,
        reporter: &Reporter<'_>,
    ) -> Option<Self> {
        let Element::Known(id) = tensor.element_in(reporter.tables) else { return None };
        Some(Self { place, tensor, dims: tensor.dims?, element: &reporter.tables[id] })
    }

    pub(super) fn check(self, reporter: &mut Reporter<'_>) {
        if plain_rank(&self.dims, self.element, reporter.level).is_some() {
            return;
        }
        let (place, shown) = (self.place, self.tensor.without_data());
        if let Some(size) = self.dims.iter().filter_map(Num::int).find(|size| *size < 1) {
            let message = format_args!(
                "{place} ({shown}) has a dimension of {size}; each must be at least 1"
            );
            return reporter.fault(Kind::Shape, Check::Extent, &message);
        }
        let is_dynamic = self.dims.has_unknown();
        if reporter.level.is_too_large(self.least_bytes()) {
            self.refuse_size(reporter);
        } else if is_dynamic {
            reporter.skip(Check::TensorSize);
        }
        if is_dynamic {
            let subject = format_args!("the dynamic shape of {place} ({shown})");
            demand_dynamic_shapes(&subject, reporter);
        }
        let last = if self.dims.is_empty() { Num::Int(1) } else { Some(self.dims).last() };
        self.check_blocks(last, reporter);
    }

    /// A result that is written with `?` is still bound by the size that its operands give it.
    pub fn check_inferred(self, result: u32, axis: usize, size: i64, reporter: &mut Reporter<'_>) {
        let before = match reporter.inferred_size {
            Some((last, bytes)) if last == result => bytes,
            _ => self.least_bytes(),
        };
        let after = before.saturating_mul(size as u64);
        reporter.inferred_size = Some((result, after));
        if reporter.level.is_too_large(after) && !reporter.level.is_too_large(before) {
            self.refuse_size(reporter);
        }
        if axis + 1 == self.dims.len() {
            self.check_blocks(Num::Int(size), reporter);
        }
    }

    fn least_bytes(self) -> u64 {
        self.element.least_bytes(self.dims.iter())
    }

    fn refuse_size(self, reporter: &mut Reporter<'_>) {
        let (place, shown) = (self.place, self.tensor.without_data());
        let LevelInfo { name, max_log2_size, .. } = reporter.level;
        let message = format_args!(
            "{place} ({shown}) is too large; level {name} allows less than 2^{max_log2_size} bytes (MAX_LOG2_SIZE)"
        );
        reporter.fault(Kind::Level, Check::TensorSize, &message);
    }

    fn check_blocks(self, last: Num, reporter: &mut Reporter<'_>) {
        let (place, shown) = (self.place, self.tensor.without_data());
        let block = i64::from(self.element.block);
        if block > 1 {
            let message = format_args!(
                "the last dimension of {place} ({shown}) is {last}, but must hold whole blocks of {block} values"
            );
            reporter.settle(Kind::Shape, Check::WholeBlocks, (last % block).is(0), &message);
        }
    }
}

pub(super) fn demand_dynamic_shapes(subject: &dyn Display, reporter: &mut Reporter<'_>) {
    let tables = reporter.tables;
    if !tables[reporter.target.version].dynamic_shapes && !reporter.operation.has_late_values {
        let versions = tables.version_ids().filter(|id| tables[*id].dynamic_shapes);
        let need = Need { kind: Some(Kind::Shape), ..Need::new(Check::DynamicShape, subject) };
        need.report(versions.map(Alternative::version), reporter);
    }
}

/// The rank, if it is quick to see that the sizes are known, positive and within the level, and there are no blocks to fill.
#[inline(always)]
pub(super) fn plain_rank(
    dims: &Numbers<'_>,
    element: &TypeInfo,
    level: &LevelInfo,
) -> Option<usize> {
    let times = |bytes: i64, size: Num| match size {
        Num::Int(size @ 1..) => bytes.checked_mul(size),
        _ => None,
    };
    let one = (i64::from(element.bits) + 7) / 8;
    // The choice of slice is made once, and not for each size.
    let (bytes, rank) = match *dims {
        Numbers::Ints(sizes) => {
            (sizes.iter().copied().map(Num::Int).try_fold(one, times)?, sizes.len())
        }
        Numbers::Nums(sizes) => (sizes.iter().copied().try_fold(one, times)?, sizes.len()),
        _ => return None,
    };
    (element.block <= 1 && !level.is_too_large(bytes as u64)).then_some(rank)
}
