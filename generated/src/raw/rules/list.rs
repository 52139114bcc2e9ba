//! Lists that are computed an item at a time, so that nothing is allocated.

use core::fmt::{self, Display, Formatter};

use super::{Num, Truth, Undefined};
use crate::raw::{lazy, write_joined};

/// A longer list is not walked, and what depends on the walk is unknown. Only the values of a
/// tensor get this long, and rules read those through their cached summary.
const LONGEST_WALK: i64 = 1 << 16;
const LONGEST_SHOWN: usize = 16;

/// Numbers or operands in order. The length may be unknown.
pub trait Sequence: Copy {
    type Item: Copy;

    fn length(self) -> Num;

    /// The item at an index below the length, or at any index if the length is unknown.
    fn item(self, index: usize) -> Self::Item;

    #[inline]
    fn items(self) -> Result<impl Iterator<Item = Self::Item>, Num> {
        match self.length() {
            Num::Int(length @ 0..=LONGEST_WALK) => {
                Ok((0..length as usize).map(move |i| self.item(i)))
            }
            undefined @ Num::Undefined(_) => Err(undefined),
            _ => Err(Num::Unknown),
        }
    }

    #[inline]
    fn all(self, test: impl Fn(Self::Item) -> Truth) -> Truth {
        match self.items() {
            Ok(items) => items.fold(Truth::True, |so_far, item| so_far.and(|| test(item))),
            Err(length) => length.is(length),
        }
    }

    #[inline]
    fn any(self, test: impl Fn(Self::Item) -> Truth) -> Truth {
        !self.all(|item| !test(item))
    }

    #[inline]
    fn map(self, apply: impl Fn(Self::Item) -> Num + Copy) -> impl List {
        computed(self.length(), move |index| apply(self.item(index)))
    }

    fn count(self, test: impl Fn(Self::Item) -> Truth + Copy) -> Num {
        self.map(move |item| test(item).choose(|| Num::Int(1), || Num::Int(0))).sum()
    }
}

/// `index` as a position in a sequence of this length, or the value that indexing there has.
#[inline]
pub(super) fn position(index: Num, length: Num) -> Result<usize, Num> {
    match (index, length) {
        (Num::Undefined(why), _) | (_, Num::Undefined(why)) => Err(Num::Undefined(why)),
        (Num::Int(index), Num::Int(length)) if index >= length => {
            Err(Num::Undefined(Undefined::OutOfRange))
        }
        (Num::Int(index), _) => {
            usize::try_from(index).map_err(|_| Num::Undefined(Undefined::OutOfRange))
        }
        _ => Err(Num::Unknown),
    }
}

pub trait List: Sequence<Item = Num> {
    #[inline]
    fn at(self, index: impl Into<Num>) -> Num {
        position(index.into(), self.length()).map_or_else(|value| value, |index| self.item(index))
    }

    #[inline]
    fn last(self) -> Num {
        self.at(self.length() - 1)
    }

    #[inline]
    fn fold(self, start: Num, step: impl Fn(Num, Num) -> Num) -> Num {
        self.items().map_or_else(|length| length, |items| items.fold(start, step))
    }

    fn sum(self) -> Num {
        self.fold(Num::Int(0), |a, b| a + b)
    }

    fn product(self) -> Num {
        self.fold(Num::Int(1), |a, b| a * b)
    }

    /// The first item that is known.
    fn common(self) -> Num {
        self.fold(Num::Unknown, Num::or)
    }

    fn all_equal(self) -> Truth {
        let common = self.common();
        self.length().at_most(1).or(|| self.all(|item| item.is(common)))
    }

    /// Whether the list is `0..length` in some order.
    fn is_permutation(self) -> Truth {
        Num::Int(0).until(self.length()).all(|wanted| self.any(|item| item.is(wanted)))
    }

    #[inline]
    fn is(self, other: impl List) -> Truth {
        self.length().is(other.length()).and(|| match self.items() {
            Ok(items) => items.enumerate().fold(Truth::True, |so_far, (index, item)| {
                so_far.and(|| item.is(other.item(index)))
            }),
            Err(_) => Truth::Unknown,
        })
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
        computed(length, move |index| self.at(start + Num::count(index)))
    }

    #[inline]
    fn skip(self, start: impl Into<Num>) -> impl List {
        self.slice(start, self.length())
    }

    #[inline]
    fn concat(self, other: impl List) -> impl List {
        let first = self.length();
        computed(first + other.length(), move |index| {
            let rest = Num::count(index) - first;
            rest.below(0).choose(|| self.item(index), || other.at(rest))
        })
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
        computed(self.length().least(other.length()), Num::count)
            .all(|index| index.int().map_or(Truth::Unknown, |index| pair(index as usize)))
    }

    fn show(self) -> impl Display {
        lazy(move |f| write_list(f, self))
    }
}

impl<T: Sequence<Item = Num>> List for T {}

pub(super) fn write_list(f: &mut Formatter<'_>, list: impl Sequence<Item: Display>) -> fmt::Result {
    let Ok(mut items) = list.items() else { return f.write_str("?") };
    f.write_str("[")?;
    write_joined(f, items.by_ref().take(LONGEST_SHOWN), ", ")?;
    f.write_str(if items.next().is_some() { ", ...]" } else { "]" })
}

#[inline]
fn agreed(a: Num, b: Num) -> Num {
    match (a, b) {
        (Num::Int(a), Num::Int(b)) if a != b => Num::Undefined(Undefined::Mismatch),
        (_, Num::Undefined(_)) => b,
        _ => a.or(b),
    }
}

#[inline]
pub(super) fn computed(length: Num, item: impl Fn(usize) -> Num + Copy) -> impl List {
    #[derive(Clone, Copy)]
    struct Computed<F>(Num, F);
    impl<F: Fn(usize) -> Num + Copy> Sequence for Computed<F> {
        type Item = Num;

        #[inline]
        fn length(self) -> Num {
            self.0
        }

        #[inline]
        fn item(self, index: usize) -> Num {
            self.1(index)
        }
    }
    Computed(length, item)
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
