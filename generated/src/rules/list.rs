//! Lists that are computed an item at a time, so that nothing is allocated.

use super::sequence::{computed, of_kind, position};
use super::{ListKind, Num, Sequence, Truth, Undefined};

/// The test of a permutation allocates nothing, and so passes over the list many times.
const LONGEST_PERMUTATION: i64 = 1 << 17;

pub trait List: Sequence<Item = Num> {
    #[inline(always)]
    fn at(self, index: impl Into<Num>) -> Num {
        let index = index.into();
        // A negative index becomes one that no list has.
        let quick = index.int().and_then(|index| self.quick_item(index as usize));
        quick.unwrap_or_else(|| self.checked_item(index).unwrap_or_else(|value| value))
    }

    #[inline]
    fn last(self) -> Num {
        self.at(self.length() - 1)
    }

    fn sum(self) -> Num {
        if self.is_run() {
            return self.item(0) * self.length();
        }
        fold(self.items(), Num::Int(0), |a, b| a + b)
    }

    #[inline]
    fn product(self) -> Num {
        // After 64 equal factors a product has overflowed, or only its sign still changes.
        let length = if self.is_run() { self.length() % 2 + 64 } else { self.length() };
        fold(
            of_kind(length, |index| self.item(index), || self.kind()).items(),
            Num::Int(1),
            |a, b| a * b,
        )
    }

    fn least(self) -> Num {
        let walk = || fold(self.samples(), self.at(0), Num::least);
        self.extremes().map_or_else(walk, |(least, _)| least)
    }

    fn greatest(self) -> Num {
        let walk = || fold(self.samples(), self.at(0), Num::greatest);
        self.extremes().map_or_else(walk, |(_, greatest)| greatest)
    }

    /// The first item that is known.
    fn common(self) -> Num {
        fold(self.samples(), Num::Unknown, Num::or)
    }

    fn all_equal(self) -> Truth {
        let common = self.common();
        self.length().at_most(1).or(|| self.all(|item| item.is(common)))
    }

    /// Whether the list is `0..length` in some order.
    fn is_permutation(self) -> Truth {
        let length = match self.length() {
            Num::Int(length @ ..=LONGEST_PERMUTATION) => length,
            Num::Int(_) if self.is_run() && self.item(0) != Num::Unknown => return Truth::False,
            Num::Int(_) => return Truth::Undefined(Undefined::TooLong),
            open => return open.is(open),
        };
        let has_each_from = |first: i64| {
            let bit = |item: Num| {
                u32::try_from((item - first).int()?).ok().and_then(|bit| 1u128.checked_shl(bit))
            };
            let seen = self.items().into_iter().flatten().filter_map(bit).fold(0, |a, b| a | b);
            i64::from(seen.trailing_ones()) >= (length - first).min(128)
        };
        // Where a number is lacking, an unknown item may be it. No known item is below itself.
        Truth::from((0..length).step_by(128).all(has_each_from))
            .or(|| self.any(|item| item.below(item)))
    }

    #[inline]
    fn is(self, other: impl List) -> Truth {
        let kind = || if self.is_run() { other.kind() } else { self.kind() };
        let pair = |index: usize| self.item(index).is(other.item(index));
        match self.length().is(other.length()) {
            undefined @ Truth::Undefined(_) => undefined,
            same_length => same_length.and(|| all_at(self.length(), pair, kind)),
        }
    }

    /// This list, with what it leaves unknown taken from `other`.
    #[inline]
    fn or(self, other: impl List) -> impl List {
        let fill =
            move |index: usize| other.at(Num::count(index)).int().map_or(Num::Unknown, Num::Int);
        computed(self.length().or(other.length()), move |index| self.item(index).or(fill(index)))
    }

    fn without(self, index: impl Into<Num>) -> impl List {
        let index = index.into();
        let length = self.length_if_holds(index) - 1;
        computed(length, move |i| {
            Num::count(i).below(index).choose(|| self.item(i), || self.item(i + 1))
        })
    }

    fn with(self, index: impl Into<Num>, value: impl Into<Num>) -> impl List {
        let (index, value) = (index.into(), value.into());
        let length = self.length_if_holds(index);
        computed(length, move |i| Num::count(i).is(index).choose(|| value, || self.item(i)))
    }

    /// The items from `start` up to `end`.
    #[inline]
    fn slice(self, start: impl Into<Num>, end: impl Into<Num>) -> impl List {
        let (start, end) = (start.into(), end.into());
        let is_outside = start.below(0).or(|| end.below(start)).or(|| end.above(self.length()));
        let length = match is_outside {
            Truth::True => Num::Undefined(Undefined::OutOfRange),
            Truth::Undefined(why) => Num::Undefined(why),
            Truth::False | Truth::Unknown => end - start,
        };
        of_kind(length, move |index| self.at(start + Num::count(index)), move || self.kind())
    }

    #[inline]
    fn skip(self, start: impl Into<Num>) -> impl List {
        self.slice(start, self.length())
    }

    #[inline]
    fn concat(self, other: impl List) -> impl List {
        let first = self.length();
        let item = move |index: usize| {
            let rest = Num::count(index) - first;
            rest.below(0).choose(|| self.item(index), || other.at(rest))
        };
        computed(first + other.length(), item)
    }

    fn length_if_holds(self, index: Num) -> Num {
        match position(index, self.length()) {
            Err(undefined @ Num::Undefined(_)) => undefined,
            _ => self.length(),
        }
    }

    #[inline]
    fn broadcast(self, other: impl List) -> impl List {
        let length = agreed(self.length(), other.length());
        computed(length, move |index| match (self.item(index), other.item(index)) {
            (Num::Int(1), size) | (size, Num::Int(1)) => size,
            (a, b) => agreed(a, b),
        })
    }

    /// Whether the dimensions that both shapes have are equal or 1.
    #[inline]
    fn broadcasts_with(self, other: impl List) -> Truth {
        let pair = move |index: usize| {
            let (a, b) = (self.item(index), other.item(index));
            a.is(b).or(|| a.is(1)).or(|| b.is(1))
        };
        all_at(self.length().least(other.length()), pair, || ListKind::Computed)
    }
}

impl<T: Sequence<Item = Num>> List for T {}

#[inline]
fn fold(
    items: Result<impl Iterator<Item = Num>, Num>,
    start: Num,
    step: impl Fn(Num, Num) -> Num,
) -> Num {
    items.map_or_else(|length| length, |items| items.fold(start, step))
}

/// Whether `test` holds at each index below `length`.
#[inline]
fn all_at(length: Num, test: impl Fn(usize) -> Truth, kind: impl Fn() -> ListKind + Copy) -> Truth {
    of_kind(length, Num::count, kind)
        .all(|index| index.int().map_or(Truth::Unknown, |index| test(index as usize)))
}

#[inline]
fn agreed(a: Num, b: Num) -> Num {
    match (a, b) {
        (Num::Int(a), Num::Int(b)) if a != b => Num::Undefined(Undefined::Mismatch),
        (_, Num::Undefined(_)) => b,
        _ => a.or(b),
    }
}

/// A list written out as `[a, b]`.
pub fn list<const N: usize>(items: [Num; N]) -> impl List {
    computed(Num::count(N), move |index| Some(&items[..]).item(index))
}

/// Dimensions, or `None` for an unranked tensor's.
impl Sequence for Option<&[Num]> {
    type Item = Num;

    #[inline]
    fn length(self) -> Num {
        self.map_or(Num::Unknown, |items| Num::count(items.len()))
    }

    #[inline]
    fn item(self, index: usize) -> Num {
        self.and_then(|items| items.get(index)).copied().unwrap_or(Num::Unknown)
    }
}
