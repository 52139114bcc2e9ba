//! What is said of an operation, beside the verdict.

use core::fmt::{self, Display, Formatter, Write};

use crate::Kind;
use crate::any::Missing;
use crate::validate::Check;

/// A rule that an operation breaks, or one that could not be decided. It displays as its message,
/// which is written only when asked for.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub(super) kind: Kind,
    pub(super) check: Check,
    pub(super) is_broken: bool,
    pub(super) message: &'a dyn Display,
    pub(super) help: Option<&'a dyn Display>,
    pub(super) missing: Option<Missing>,
}

impl<'a> Problem<'a> {
    /// Whether the rule is broken. If not, something that it needs is unknown.
    pub fn is_broken(self) -> bool {
        self.is_broken
    }

    /// What it is about.
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// The id of the rule, as in a finding of `tosa-check`.
    pub fn id(self) -> RuleId {
        RuleId(self.check)
    }

    /// What to do about it.
    pub fn help(self) -> Option<impl Display + use<'a>> {
        self.help
    }

    /// The least that the target must gain, if a version, a profile or an extension mends it.
    pub fn missing(self) -> Option<Missing> {
        self.missing
    }
}

impl Display for Problem<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl fmt::Debug for Problem<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Problem({}, {}: {self})", self.kind, self.check)
    }
}

/// The id of a rule, such as `stride-positive` or `shape-of-output`. It displays as that text, and
/// compares with it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RuleId(Check);

impl PartialEq<&str> for RuleId {
    fn eq(&self, text: &&str) -> bool {
        struct Rest<'a>(&'a str);
        impl Write for Rest<'_> {
            fn write_str(&mut self, part: &str) -> fmt::Result {
                self.0.strip_prefix(part).map(|rest| self.0 = rest).ok_or(fmt::Error)
            }
        }
        let mut rest = Rest(text);
        write!(rest, "{self}").is_ok() && rest.0.is_empty()
    }
}

impl Display for RuleId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for RuleId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "RuleId({self})")
    }
}
