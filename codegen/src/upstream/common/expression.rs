//! Text that is compared by its meaning.

use std::cmp::Ordering;
use std::fmt;

use super::term::Term;

/// Shown as it was written, on one line. Text that is no formula is compared without white space.
#[derive(Clone)]
pub struct Expression {
    text: String,
    meaning: String,
}

impl Expression {
    pub fn new(text: impl fmt::Display) -> Self {
        let text = Vec::from_iter(text.to_string().split_whitespace()).join(" ");
        // Most texts are names or tuples, which have one spelling.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_ =".contains(c);
        let is_formula =
            text.starts_with('0') || text.contains("==") || !text.chars().all(is_plain);
        let term = is_formula.then(|| Term::parse(&text)).flatten();
        Self { meaning: term.map_or_else(|| text.replace(' ', ""), |term| term.to_string()), text }
    }

    /// Text that `write` makes of formulas, each of which it passes through the function it is given.
    pub fn made_of(write: impl Fn(fn(&str) -> String) -> String) -> Self {
        let meaning = write(|formula| Self::new(formula).meaning);
        Self { meaning, ..Self::new(write(str::to_owned)) }
    }

    /// Whether this condition is seen to hold wherever all of `facts` do.
    pub fn follows_from<'a>(&self, facts: impl IntoIterator<Item = &'a Self>) -> bool {
        let facts = Term::all_of(facts.into_iter().filter_map(|fact| Term::parse(&fact.text)));
        Term::parse(&self.text).is_some_and(|term| facts.implies(&term))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The arguments and symbols that it mentions.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        crate::language::identifiers(&self.text)
    }

    /// The name, if it is nothing else.
    pub fn symbol(&self) -> Option<&str> {
        self.names().next().filter(|name| *name == self.text)
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Ord for Expression {
    fn cmp(&self, other: &Self) -> Ordering {
        self.meaning.cmp(&other.meaning)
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
