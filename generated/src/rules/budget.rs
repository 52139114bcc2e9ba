//! Bounds the work of the rules on one operation.
//!
//! One walk of a list is bounded by its length, but a walk inside a closure runs once for each item
//! of the list around it, and those multiply. So every such inner walk pays for its length from a
//! budget before it starts. When the budget is spent the list has no length, and the rule no value.

use core::cell::Cell;

use super::{Facts, ListKind, Num, Sequence, Undefined};

/// How many items the inner walks of one operation's rules may visit.
pub(super) const MOST_STEPS: u64 = 1 << 22;

/// The steps that are left.
pub(crate) struct Budget(Cell<u64>);

impl Budget {
    #[inline]
    pub fn new() -> Self {
        Self(Cell::new(MOST_STEPS))
    }

    fn spend(&self, steps: u64) -> bool {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.is_some()
    }
}

impl Facts<'_> {
    /// `list`, once its walk is paid for.
    #[inline]
    pub fn metered<S: Sequence>(&self, list: S) -> Metered<S> {
        let steps = match list.length() {
            Num::Int(length @ 1..) if !list.is_run() => length as u64,
            _ => 1,
        };
        Metered { list, is_paid: self.budget.spend(steps) }
    }
}

#[derive(Clone, Copy)]
pub struct Metered<S> {
    list: S,
    is_paid: bool,
}

impl<S: Sequence> Sequence for Metered<S> {
    type Item = S::Item;

    #[inline]
    fn length(self) -> Num {
        if self.is_paid { self.list.length() } else { Num::Undefined(Undefined::TooCostly) }
    }

    #[inline]
    fn item(self, index: usize) -> S::Item {
        self.list.item(index)
    }

    fn kind(self) -> ListKind {
        self.list.kind()
    }
}
