//! Numbers that may be unknown, with arithmetic that never wraps or panics.

use core::cmp::Ordering;
use core::{fmt, ops};

use super::budget::MOST_STEPS;
use super::sequence::{computed, of_kind};
use super::{List, ListKind, Truth};

/// Every payload is a 64-bit integer, so that a number travels in two registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Num {
    Int(i64),
    /// The value of a floating-point constant. Rules compare these and do no arithmetic on them.
    Float(FloatBits),
    /// A `?` dimension, or a value that only running the model gives.
    Unknown,
    Undefined(Undefined),
}

#[derive(Clone, Copy, Debug)]
pub struct FloatBits(u64);

impl FloatBits {
    #[inline]
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl PartialEq for FloatBits {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Undefined {
    Overflow,
    DivisionByZero,
    Remainder,
    OutOfRange,
    Mismatch,
    TooLong,
    TooCostly,
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Overflow => "the arithmetic overflows 64 bits",
            Self::DivisionByZero => "it divides by zero",
            Self::Remainder => "the division leaves a remainder",
            Self::OutOfRange => "an index or argument is out of range",
            Self::Mismatch => "the shapes do not broadcast",
            Self::TooLong => "a list is too long to walk",
            Self::TooCostly => {
                return write!(f, "the rules take more than {MOST_STEPS} steps on this operation");
            }
        })
    }
}

impl From<i64> for Num {
    #[inline]
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl Num {
    #[inline]
    pub fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    #[inline]
    pub fn float(value: f64) -> Self {
        Self::Float(FloatBits(value.to_bits()))
    }

    #[inline]
    pub fn int(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value),
            _ => None,
        }
    }

    /// This value, or `other` if it is unknown.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        if matches!(self, Self::Unknown) { other } else { self }
    }

    #[inline]
    fn combine(self, other: Self, apply: impl FnOnce(i64, i64) -> Result<i64, Undefined>) -> Self {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => apply(a, b).map_or_else(Self::Undefined, Self::Int),
            _ => self.without_value(other),
        }
    }

    /// The result of arithmetic on anything but two integers.
    #[cold]
    #[inline(never)]
    fn without_value(self, other: Self) -> Self {
        match (self, other) {
            (Self::Undefined(why), _) | (_, Self::Undefined(why)) => Self::Undefined(why),
            _ => Self::Unknown,
        }
    }

    #[inline]
    fn divide(self, divisor: Self, apply: impl FnOnce(i64, i64) -> Result<i64, Undefined>) -> Self {
        self.combine(divisor, |a, b| match (a, b) {
            (_, 0) => Err(Undefined::DivisionByZero),
            (i64::MIN, -1) => Err(Undefined::Overflow),
            _ => apply(a, b),
        })
    }

    #[inline]
    pub fn exact_div(self, divisor: impl Into<Self>) -> Self {
        self.divide(
            divisor.into(),
            |a, b| if a % b == 0 { Ok(a / b) } else { Err(Undefined::Remainder) },
        )
    }

    pub fn ceil_div(self, divisor: impl Into<Self>) -> Self {
        self.divide(divisor.into(), |a, b| Ok(a / b + i64::from(a % b != 0 && (a < 0) == (b < 0))))
    }

    pub fn abs(self) -> Self {
        match self {
            Self::Float(value) => Self::float(value.get().abs()),
            _ => self.combine(self, |a, _| a.checked_abs().ok_or(Undefined::Overflow)),
        }
    }

    /// The list that has this number `count` times.
    #[inline]
    pub fn repeat(self, count: impl Into<Self>) -> impl List {
        of_kind(count.into().greatest(0), move |_| self, || ListKind::Uniform)
    }

    pub fn pow2(self) -> Self {
        self.combine(self, |exponent, _| match exponent {
            ..0 => Err(Undefined::OutOfRange),
            0..63 => Ok(1 << exponent),
            _ => Err(Undefined::Overflow),
        })
    }

    pub fn log2_floor(self) -> Self {
        self.combine(self, |a, _| a.checked_ilog2().map(i64::from).ok_or(Undefined::OutOfRange))
    }

    pub fn log2_ceil(self) -> Self {
        self.log2_floor() + self.is_power_of_two().choose(|| Self::Int(0), || Self::Int(1))
    }

    pub fn is_power_of_two(self) -> Truth {
        self.combine(self, |a, _| Ok(i64::from(a > 0 && a.count_ones() == 1))).is(1)
    }

    pub fn is_nan(self) -> Truth {
        !self.is(self)
    }

    #[inline]
    pub fn least(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.below(self).choose(|| other, || self)
    }

    #[inline]
    pub fn greatest(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.above(self).choose(|| other, || self)
    }

    /// The list `self..end`.
    #[inline]
    pub fn until(self, end: impl Into<Self>) -> impl List {
        computed((end.into() - self).greatest(0), move |index| self + Self::count(index))
    }

    #[inline]
    fn compare(self, other: Self, holds: impl FnOnce(Ordering) -> bool) -> Truth {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => holds(a.cmp(&b)).into(),
            _ => {
                self.order(other).map_or_else(|open| open, |order| order.is_some_and(holds).into())
            }
        }
    }

    /// Kept out of line, so that comparing two integers is a few instructions wherever it stands.
    #[cold]
    fn order(self, other: Self) -> Result<Option<Ordering>, Truth> {
        Ok(match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Undefined(why), _) | (_, Self::Undefined(why)) => {
                return Err(Truth::Undefined(why));
            }
            (Self::Unknown, _) | (_, Self::Unknown) => return Err(Truth::Unknown),
            (Self::Float(a), Self::Float(b)) => a.get().partial_cmp(&b.get()),
            (Self::Float(a), Self::Int(b)) => a.get().partial_cmp(&(b as f64)),
            (Self::Int(a), Self::Float(b)) => (a as f64).partial_cmp(&b.get()),
        })
    }

    #[inline]
    pub fn is(self, other: impl Into<Self>) -> Truth {
        self.compare(other.into(), Ordering::is_eq)
    }

    #[inline]
    pub fn below(self, other: impl Into<Self>) -> Truth {
        self.compare(other.into(), Ordering::is_lt)
    }

    #[inline]
    pub fn at_most(self, other: impl Into<Self>) -> Truth {
        self.compare(other.into(), Ordering::is_le)
    }

    #[inline]
    pub fn above(self, other: impl Into<Self>) -> Truth {
        self.compare(other.into(), Ordering::is_gt)
    }

    #[inline]
    pub fn at_least(self, other: impl Into<Self>) -> Truth {
        self.compare(other.into(), Ordering::is_ge)
    }
}

macro_rules! arithmetic {
    ($trait:ident, $method:ident, $through:ident, $checked:ident) => {
        impl<T: Into<Num>> ops::$trait<T> for Num {
            type Output = Self;

            #[inline]
            fn $method(self, other: T) -> Self {
                self.$through(other.into(), |a, b| a.$checked(b).ok_or(Undefined::Overflow))
            }
        }
    };
}
arithmetic!(Add, add, combine, checked_add);
arithmetic!(Sub, sub, combine, checked_sub);
arithmetic!(Mul, mul, combine, checked_mul);
arithmetic!(Div, div, divide, checked_div);
arithmetic!(Rem, rem, divide, checked_rem);

impl fmt::Display for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{:?}", value.get()),
            Self::Unknown => f.write_str("?"),
            Self::Undefined(_) => f.write_str("undefined"),
        }
    }
}
