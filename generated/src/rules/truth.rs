//! Truth values that may be unknown.

use core::{fmt, ops};

use super::sequence::computed;
use super::{List, Num, Undefined};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    True,
    False,
    Unknown,
    Undefined(Undefined),
}

impl From<bool> for Truth {
    #[inline]
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

impl From<Option<bool>> for Truth {
    #[inline]
    fn from(value: Option<bool>) -> Self {
        value.map_or(Self::Unknown, Self::from)
    }
}

impl ops::Not for Truth {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            open => open,
        }
    }
}

impl Truth {
    /// False if either side is false, even when the other is unknown.
    #[inline]
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::False) {
            return self;
        }
        match (self, other()) {
            (_, Self::False) => Self::False,
            (Self::True, other) => other,
            (Self::Unknown, other @ Self::Undefined(_)) => other,
            _ => self,
        }
    }

    /// [`and`](Self::and) over many. It stops at the first that is false, or out of budget.
    #[inline(always)]
    pub(super) fn all(truths: impl Iterator<Item = Self>) -> Self {
        let mut so_far = Self::True;
        for truth in truths {
            match truth {
                Self::True => {}
                Self::False | Self::Undefined(Undefined::TooCostly) => return truth,
                open => so_far = so_far.and(|| open),
            }
        }
        so_far
    }

    /// True if either side is true. An unknown side may be a guard, so it hides an undefined one.
    #[inline]
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::True) {
            return self;
        }
        match (self, other()) {
            (_, Self::True) => Self::True,
            (Self::False, other) => other,
            _ => self,
        }
    }

    #[inline]
    pub fn is(self, other: Self) -> Self {
        match other {
            Self::Undefined(_) if self == Self::Unknown => other,
            _ => self.decide(|| other, || !other),
        }
    }

    /// `if` over truth values.
    #[inline]
    pub fn decide(self, then: impl FnOnce() -> Self, otherwise: impl FnOnce() -> Self) -> Self {
        match self {
            Self::True => then(),
            Self::False => otherwise(),
            open => open,
        }
    }

    /// `if` over numbers.
    #[inline]
    pub fn choose(self, then: impl FnOnce() -> Num, otherwise: impl FnOnce() -> Num) -> Num {
        match self {
            Self::True => then(),
            Self::False => otherwise(),
            Self::Unknown => Num::Unknown,
            Self::Undefined(why) => Num::Undefined(why),
        }
    }

    /// `if` over lists.
    #[inline]
    pub fn pick(self, then: impl List, otherwise: impl List) -> impl List {
        computed(self.choose(|| then.length(), || otherwise.length()), move |index| {
            self.choose(|| then.item(index), || otherwise.item(index))
        })
    }
}

impl fmt::Display for Truth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::True => "true",
            Self::False => "false",
            Self::Unknown | Self::Undefined(_) => "?",
        })
    }
}
