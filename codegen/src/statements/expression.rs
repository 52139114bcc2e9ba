//! Text in which white space means nothing.

use std::cmp::Ordering;
use std::fmt;

/// Shown as it was written, on one line; compared without its white space.
#[derive(Clone)]
pub struct Expression(String);

impl Expression {
    pub fn new(text: impl fmt::Display) -> Self {
        Self(Vec::from_iter(text.to_string().split_whitespace()).join(" "))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The arguments and symbols that it mentions.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        crate::check::identifiers(&self.0)
    }

    /// The name, if it is nothing else.
    pub fn symbol(&self) -> Option<&str> {
        self.names().next().filter(|name| *name == self.0)
    }

    fn significant(&self) -> impl Iterator<Item = u8> {
        self.0.bytes().filter(|byte| *byte != b' ')
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Ord for Expression {
    fn cmp(&self, other: &Self) -> Ordering {
        self.significant().cmp(other.significant())
    }
}

impl PartialOrd for Expression {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Expression {}
