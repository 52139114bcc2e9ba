//! Walking a list of numbers or operands, however long it is.

use core::fmt::{self, Display, Formatter};

use super::{List, Num, Truth, Undefined};
use crate::text::write_joined;

/// A list up to this long is walked whatever its [`ListKind`].
pub(crate) const LONGEST_SHORT: i64 = 1 << 10;
/// A few bytes of a model can state any size, so the walk of a computed list is limited.
pub(super) const LONGEST_COMPUTED: i64 = 1 << 24;
const LONGEST_SHOWN: usize = 16;

/// What a long list costs to walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind {
    /// Its items are all the same, so the first stands for the rest.
    Uniform,
    /// The model holds something for each item.
    Stored,
    /// Each item is computed, so a small model can state a very long list.
    Computed,
}

/// Numbers or operands in order. The length may be unknown.
pub trait Sequence: Copy {
    type Item: Copy;

    fn length(self) -> Num;

    /// The item at an index below the length, or at any index if the length is unknown.
    fn item(self, index: usize) -> Self::Item;

    /// The item at any index, if it is there and can be read in a few instructions.
    #[inline(always)]
    fn quick_item(self, _index: usize) -> Option<Self::Item> {
        None
    }

    /// The item at any index. An error is the value that indexing there has.
    #[inline]
    fn checked_item(self, index: Num) -> Result<Self::Item, Num> {
        position(index, self.length()).map(|index| self.item(index))
    }

    fn kind(self) -> ListKind {
        ListKind::Stored
    }

    /// The least and the greatest item, if they are known without a walk.
    #[inline]
    fn extremes(self) -> Option<(Num, Num)> {
        None
    }

    /// An error is the value of whatever needs them all.
    #[inline]
    fn items(self) -> Result<impl Iterator<Item = Self::Item>, Num> {
        walk(self, self.length())
    }

    /// The items, less repeats that can be left out without a look at them.
    #[inline(always)]
    fn samples(self) -> Result<impl Iterator<Item = Self::Item>, Num> {
        let length = self.length();
        let is_run =
            matches!(length, Num::Int(LONGEST_SHORT..)) && self.kind() == ListKind::Uniform;
        walk(self, if is_run { Num::Int(1) } else { length })
    }

    /// Whether it is long, and its first item stands for the rest.
    #[inline]
    fn is_run(self) -> bool {
        matches!(self.length(), Num::Int(LONGEST_SHORT..)) && self.kind() == ListKind::Uniform
    }

    #[inline]
    fn all(self, test: impl Fn(Self::Item) -> Truth) -> Truth {
        match self.samples() {
            Ok(items) => Truth::all(items.map(test)),
            Err(length) => length.is(length),
        }
    }

    #[inline]
    fn any(self, test: impl Fn(Self::Item) -> Truth) -> Truth {
        !self.all(|item| !test(item))
    }

    #[inline]
    fn map(self, apply: impl Fn(Self::Item) -> Num + Copy) -> impl List {
        of_kind(self.length(), move |index| apply(self.item(index)), move || self.kind())
    }

    fn count(self, test: impl Fn(Self::Item) -> Truth + Copy) -> Num {
        self.map(move |item| test(item).choose(|| Num::Int(1), || Num::Int(0))).sum()
    }

    fn show(self) -> impl Display
    where
        Self::Item: Display,
    {
        crate::text::lazy(move |f| write_list(f, self))
    }
}

#[inline(always)]
fn walk<S: Sequence>(list: S, length: Num) -> Result<impl Iterator<Item = S::Item>, Num> {
    match length {
        Num::Int(length @ 0..) if length <= LONGEST_COMPUTED || list.kind() == ListKind::Stored => {
            Ok((0..length as usize).map(move |index| list.item(index)))
        }
        Num::Int(0..) => Err(Num::Undefined(Undefined::TooLong)),
        Num::Undefined(_) => Err(length),
        _ => Err(Num::Unknown),
    }
}

fn write_list(f: &mut Formatter<'_>, list: impl Sequence<Item: Display>) -> fmt::Result {
    let Num::Int(length @ 0..) = list.length() else { return f.write_str("?") };
    f.write_str("[")?;
    let shown = (0..length).take(LONGEST_SHOWN).map(|index| list.item(index as usize));
    write_joined(f, shown, ", ")?;
    f.write_str(if length > LONGEST_SHOWN as i64 { ", ...]" } else { "]" })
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

#[inline]
pub(crate) fn computed(length: Num, item: impl Fn(usize) -> Num + Copy) -> impl List {
    of_kind(length, item, || ListKind::Computed)
}

/// `kind` is asked only of a long list.
#[inline]
pub fn of_kind(
    length: Num,
    item: impl Fn(usize) -> Num + Copy,
    kind: impl Fn() -> ListKind + Copy,
) -> impl List {
    #[derive(Clone, Copy)]
    struct Computed<F, B>(Num, F, B);
    impl<F: Fn(usize) -> Num + Copy, B: Fn() -> ListKind + Copy> Sequence for Computed<F, B> {
        type Item = Num;

        #[inline]
        fn length(self) -> Num {
            self.0
        }

        #[inline]
        fn item(self, index: usize) -> Num {
            self.1(index)
        }

        fn kind(self) -> ListKind {
            self.2()
        }
    }
    Computed(length, item, kind)
}
