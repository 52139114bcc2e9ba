//! What holds for every tensor argument: its rank, its extent, its size and its constness.

use super::{Check, Element, Fault, Kind, Side, State, Value};
use crate::raw::rules::{Num, Place};
use crate::raw::{ArgumentType, Arity, Constness, Rank, TypeInfo, Way};

impl State<'_> {
    pub(super) fn check_arguments(&mut self, side: Side) {
        let (arguments, values) = side.of(self.operator, self.operation);
        for (index, argument) in arguments.iter().enumerate() {
            let range = side.range(arguments, index, values.len());
            for (item, position) in range.enumerate() {
                let place = Place {
                    item: (argument.arity != Arity::One).then_some(item as u32),
                    result: (side == Side::Outputs).then_some(position as u32),
                    ..Place::new(argument.name)
                };
                let value = &values[position];
                if !self.check_value(place, value, argument.type_of_item(item), argument.rank) {
                    self.faulty.sides[side as usize] |= 1 << index;
                }
                if value.elements.is_none() {
                    self.check_constness(place, argument.constness);
                }
            }
        }
    }

    /// Returns whether rules can make sense of the value.
    #[inline]
    pub(super) fn check_value(
        &mut self,
        place: Place,
        value: &Value<'_>,
        ty: ArgumentType,
        rank: Rank,
    ) -> bool {
        if !self.check_element(place, value.element, ty) {
            return false;
        }
        let Element::Known(element) = value.element else { return true };
        let Some(dims) = value.dims else {
            if let (Some(result), Rank::Exactly(rank)) = (place.result, rank) {
                self.judge.observer.rank(result as usize, rank);
            }
            // Not through the judge: an unknown rank explains no later fault.
            self.judge.observer.fault(Fault {
                kind: Kind::Shape,
                check: Check::Unranked,
                message: &format_args!("{place} is unranked, which no version of TOSA allows"),
                help: None,
            });
            return true;
        };
        if ty != ArgumentType::Shape {
            self.check_extent(place, value, dims, &self.judge.tables[element]);
        }
        self.check_rank(place, value, dims.len(), rank)
    }

    #[inline]
    fn check_rank(&mut self, place: Place, value: &Value<'_>, actual: usize, rank: Rank) -> bool {
        let tables = self.judge.tables;
        let (bound, limit) = match rank {
            Rank::Exactly(exact) if actual != exact => ("", exact),
            Rank::Between(min, _) | Rank::UpToLevel { min, .. } if actual < min => {
                ("at least ", min)
            }
            Rank::Between(_, max) if actual > max => ("at most ", max),
            Rank::UpToLevel { below_max, .. } => {
                let level = &tables[self.judge.target.level];
                let max = level.max_rank - below_max;
                if actual as i64 > max {
                    let message = format_args!(
                        "{place} has rank {actual}; level {} allows at most {max} (MAX_RANK)",
                        level.name
                    );
                    self.judge.fault(Kind::Level, Check::Rank, &message);
                }
                return true;
            }
            _ => return true,
        };
        let shown = value.display(tables);
        let message =
            format_args!("{place} ({shown}) has rank {actual}, but must have rank {bound}{limit}");
        self.judge.fault(Kind::Shape, Check::Rank, &message);
        false
    }

    #[inline]
    fn check_extent(&mut self, place: Place, value: &Value<'_>, dims: &[Num], element: &TypeInfo) {
        let step = |bytes: u64, size: &Num| {
            bytes.checked_mul(size.int().filter(|size| *size >= 1)? as u64)
        };
        let bytes = dims.iter().try_fold(u64::from(element.bits.div_ceil(8)), step);
        let log2_limit = self.judge.tables[self.judge.target.level].max_log2_size;
        if element.block > 1 || bytes.is_none_or(|bytes| bytes >> log2_limit != 0) {
            self.check_unusual_extent(place, value, dims, element);
        }
    }

    #[cold]
    fn check_unusual_extent(
        &mut self,
        place: Place,
        value: &Value<'_>,
        dims: &[Num],
        element: &TypeInfo,
    ) {
        let tables = self.judge.tables;
        let shown = value.display(tables);
        // An unknown dimension counts as 1, the least that it can be.
        let (mut bytes, mut is_dynamic) = (u64::from(element.bits.div_ceil(8)), false);
        for size in dims {
            match *size {
                Num::Int(size @ 1..) => bytes = bytes.saturating_mul(size as u64),
                Num::Int(size) => {
                    let message = format_args!(
                        "{place} ({shown}) has a dimension of {size}; each must be at least 1"
                    );
                    return self.judge.fault(Kind::Shape, Check::Extent, &message);
                }
                _ => is_dynamic = true,
            }
        }
        let level = &tables[self.judge.target.level];
        if bytes >> level.max_log2_size != 0 {
            let (name, log2) = (level.name, level.max_log2_size);
            let message = format_args!(
                "{place} ({shown}) is too large; level {name} allows less than 2^{log2} bytes (MAX_LOG2_SIZE)"
            );
            self.judge.fault(Kind::Level, Check::TensorSize, &message);
        } else if is_dynamic {
            self.judge.observer.skipped(Check::TensorSize);
        }
        if is_dynamic && !tables[self.judge.target.version].dynamic_shapes {
            self.judge.observer.unmet(super::Demand {
                kind: Some(Kind::Shape),
                check: Check::DynamicShape,
                subject: &format_args!("the dynamic shape of {place} ({shown})"),
                ways: &mut tables
                    .version_ids()
                    .filter(|id| tables[*id].dynamic_shapes)
                    .map(Way::version),
            });
        }
        if element.block > 1 {
            let (block, last) =
                (i64::from(element.block), dims.last().copied().unwrap_or(Num::Int(1)));
            let message = format_args!(
                "the last dimension of {place} ({shown}) must hold whole blocks of {block} values"
            );
            self.judge.settle(Kind::Shape, Check::WholeBlocks, (last % block).is(0), &message);
        }
    }

    #[inline]
    fn check_constness(&mut self, place: Place, constness: Constness) {
        match constness {
            Constness::Required => {
                let message = format_args!("{place} must be a compile-time constant");
                self.judge.fault(Kind::Constant, Check::Constant, &message);
            }
            Constness::RequiredUnless(features) => {
                let subject = format_args!("{place} that is not a compile-time constant");
                self.judge.demand(
                    Way::features(features),
                    Some(Kind::Constant),
                    Check::Constant,
                    &subject,
                );
            }
            Constness::Free | Constness::Attribute(_) | Constness::Folded => {}
        }
    }
}
