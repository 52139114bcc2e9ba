//! What the validator reports.

use core::fmt::{self, Display, Formatter, Write};

use super::{Check, Kind};
use crate::any::Missing;
use crate::rules::Num;
use crate::tables::Alternative;

/// A rule that an operation breaks, or one that could not be decided. It displays as its message,
/// which is written only when asked for.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    #[doc(hidden)]
    pub severity: Severity,
    #[doc(hidden)]
    pub kind: Kind,
    #[doc(hidden)]
    pub check: Check,
    #[doc(hidden)]
    pub cause: Cause<&'a str>,
    #[doc(hidden)]
    pub message: &'a dyn Display,
    #[doc(hidden)]
    pub help: Option<&'a dyn Display>,
    /// Present if the operation is right in itself, and another target might take it.
    #[doc(hidden)]
    pub alternatives: Option<Alternatives<'a>>,
}

/// Visits each addition to the target that would mend a problem.
pub type Alternatives<'a> = &'a dyn Fn(&mut dyn FnMut(Alternative));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
    /// A check that could not be made.
    Skipped,
}

/// What problems have in common when one change mends them all, whatever their messages say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause<Name> {
    /// Only problems with the same message share it.
    Own,
    /// The target lacks this, which any number of operators may need.
    TargetLacks(Missing),
    /// The same of a device, to which nothing can be added.
    DeviceLacks(Missing),
    /// A fault of one tensor, which those computed from it inherit in other shapes.
    Inherited(Check),
    /// An element type that TOSA lacks, and so no argument may have.
    ForeignType(Name),
    /// A check was skipped because it asks about neighbours, and the operation stands alone.
    NoGraph,
}

impl<Name> Cause<Name> {
    pub fn map<Other>(self, convert: impl FnOnce(Name) -> Other) -> Cause<Other> {
        match self {
            Self::Own => Cause::Own,
            Self::TargetLacks(missing) => Cause::TargetLacks(missing),
            Self::DeviceLacks(missing) => Cause::DeviceLacks(missing),
            Self::Inherited(check) => Cause::Inherited(check),
            Self::ForeignType(name) => Cause::ForeignType(convert(name)),
            Self::NoGraph => Cause::NoGraph,
        }
    }

    /// What the target must gain.
    pub fn missing(&self) -> Option<Missing> {
        if let Self::TargetLacks(missing) = self { Some(*missing) } else { None }
    }
}

impl<'a> Problem<'a> {
    /// An error that no version, profile or extension mends.
    #[doc(hidden)]
    pub fn new(kind: Kind, check: Check, message: &'a dyn Display) -> Self {
        let cause = check.inherited(kind).map_or(Cause::Own, |_| Cause::Inherited(check));
        let severity = Severity::Error;
        Self { severity, kind, check, cause, message, help: None, alternatives: None }
    }

    #[doc(hidden)]
    pub fn with_help(self, help: Option<&'a impl Display>) -> Self {
        Self { help: help.map(|help| help as &dyn Display), ..self }
    }

    /// Whether it is an error on every target of this version and level.
    #[doc(hidden)]
    pub fn is_fault(self) -> bool {
        self.is_broken() && self.alternatives.is_none()
    }

    /// Whether the rule is broken. If not, something that it needs is unknown, or it only warns.
    pub fn is_broken(self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether a device takes the operation, though it publishes a limit against it.
    pub fn is_warning(self) -> bool {
        self.severity == Severity::Warning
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
        self.cause.missing()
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

/// Takes what the validator finds out about one operation.
pub trait Observer {
    fn problem(&mut self, _problem: Problem<'_>) {}

    /// Whether a later version should be sought for what a rule with `until` refuses.
    fn wants_later_versions(&self) -> bool {
        true
    }

    /// An unranked result must have this rank.
    fn rank(&mut self, _result: usize, _rank: usize) {}

    /// An unknown dimension of a result must have this size.
    fn dimension(&mut self, _result: usize, _axis: usize, _size: i64) {}

    /// The next element of a result that is a shape value.
    fn element(&mut self, _result: usize, _value: Num) {}
}

/// Takes the problems and nothing else.
impl<F: FnMut(Problem<'_>)> Observer for F {
    fn problem(&mut self, problem: Problem<'_>) {
        self(problem);
    }
}
