//! One number for each index of a constant's axis, such as the sum of each channel's weights.

use super::operand::Source;
use super::sequence::{LONGEST_COMPUTED, ListKind, position};
use super::{List, Num, Operand, Sequence, Undefined};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    /// The sum of the distances from this zero point.
    AbsSum(i64),
    Least,
    Greatest,
}

impl Reduction {
    /// The result for `count` elements that are all `value`.
    #[inline]
    pub fn of_run(self, value: Num, count: usize) -> Num {
        match self {
            Self::Sum => value * Num::count(count),
            Self::AbsSum(zero_point) => (value - zero_point).abs() * Num::count(count),
            Self::Least | Self::Greatest => value,
        }
    }

    /// The result for two sets of elements together.
    #[inline]
    pub fn merge(self, a: Num, b: Num) -> Num {
        match self {
            Self::Sum | Self::AbsSum(_) => a + b,
            Self::Least => a.least(b),
            Self::Greatest => a.greatest(b),
        }
    }
}

/// A reduction of a tensor seen as `[outer, size, inner]`, which keeps the middle axis. No size is 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Along {
    pub reduction: Reduction,
    pub outer: usize,
    pub size: usize,
    pub inner: usize,
}

impl Along {
    /// The result for one index of the axis, from each of its elements in turn.
    pub fn walk(self, index: usize, element: impl Fn(usize) -> Num) -> Num {
        let starts = (0..self.outer).map(|outer| (outer * self.size + index) * self.inner);
        let runs = starts.flat_map(|start| start..start + self.inner);
        runs.map(|at| self.reduction.of_run(element(at), 1))
            .reduce(|a, b| self.reduction.merge(a, b))
            .unwrap_or(Num::Unknown)
    }
}

impl<'a> Operand<'a> {
    pub fn sums(self, axis: impl Into<Num>) -> impl List {
        self.reduce(axis.into(), Ok(Reduction::Sum))
    }

    pub fn abs_sums(self, axis: impl Into<Num>, zero_point: impl Into<Num>) -> impl List {
        // Adding makes a float unknown.
        let zero_point = zero_point.into() + 0;
        self.reduce(axis.into(), zero_point.int().map(Reduction::AbsSum).ok_or(zero_point))
    }

    pub fn minima(self, axis: impl Into<Num>) -> impl List {
        self.reduce(axis.into(), Ok(Reduction::Least))
    }

    pub fn maxima(self, axis: impl Into<Num>) -> impl List {
        self.reduce(axis.into(), Ok(Reduction::Greatest))
    }

    /// An error is the value of every item.
    fn along(self, axis: Num, reduction: Reduction) -> Result<Along, Num> {
        let axis = Num::count(position(axis, self.rank())?);
        let (shape, count) = (self.shape(), self.size());
        let size = |size: Num| match (count, size) {
            (Num::Undefined(_), _) => Err(count),
            (Num::Int(_), Num::Int(size @ 1..)) => {
                usize::try_from(size).map_err(|_| Num::Undefined(Undefined::Overflow))
            }
            _ => Err(Num::Unknown),
        };
        let (outer, inner) = (shape.slice(0, axis).product(), shape.skip(axis + 1).product());
        Ok(Along {
            reduction,
            outer: size(outer)?,
            size: size(self.dim(axis))?,
            inner: size(inner)?,
        })
    }

    fn reduce(self, axis: Num, reduction: Result<Reduction, Num>) -> Reduced<'a> {
        let along = reduction.and_then(|reduction| self.along(axis, reduction));
        let kind = if along.is_ok() { self.kind() } else { ListKind::Uniform };
        Reduced { operand: self, along, length: self.dim(axis), kind }
    }
}

/// The result of a reduction for each index of its axis.
#[derive(Clone, Copy)]
struct Reduced<'a> {
    operand: Operand<'a>,
    /// An error is the value of every item.
    along: Result<Along, Num>,
    length: Num,
    kind: ListKind,
}

impl Sequence for Reduced<'_> {
    type Item = Num;

    fn length(self) -> Num {
        self.length
    }

    fn item(self, index: usize) -> Num {
        let Self { operand, kind, .. } = self;
        match (self.along, operand.source) {
            (Err(value), _) => value,
            (Ok(along), _) if kind == ListKind::Uniform => {
                along.reduction.of_run(operand.element_at(0), along.outer * along.inner)
            }
            (Ok(along), _)
                if kind == ListKind::Computed && along.size as i64 > LONGEST_COMPUTED =>
            {
                Num::Undefined(Undefined::TooLong)
            }
            (Ok(along), Source::Tensor(tensor)) => {
                tensor.elements().map_or(Num::Unknown, |elements| elements.reduced(along, index))
            }
            (Ok(along), _) => along.walk(index, |at| operand.element_at(at)),
        }
    }

    fn kind(self) -> ListKind {
        self.kind
    }

    fn extremes(self) -> Option<(Num, Num)> {
        let Source::Tensor(tensor) = self.operand.source else { return None };
        tensor.elements()?.reduced_extremes(self.along.ok()?)
    }
}
