//! Building text without allocating.

use core::fmt::{self, Display, Formatter};

/// Text that is written only if somebody asks for it.
pub fn lazy(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    struct Lazy<F>(F);
    impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Lazy<F> {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            self.0(f)
        }
    }
    Lazy(write)
}

pub fn write_joined(
    f: &mut Formatter<'_>,
    items: impl IntoIterator<Item = impl Display>,
    separator: &str,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        write!(f, "{}{item}", if index == 0 { "" } else { separator })
    })
}

/// `1 operand`, `2 operands`.
pub fn counted(count: usize, noun: &str) -> impl Display {
    lazy(move |f| write!(f, "{count} {noun}{}", if count == 1 { "" } else { "s" }))
}
