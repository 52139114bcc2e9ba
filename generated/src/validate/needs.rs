//! Reports what the target does not offer and another might.

use core::fmt::Display;

use super::{Cause, Check, Kind, Problem, device};
use crate::any;
use crate::rules::Reporter;
use crate::tables::{Alternative, Missing, Tables, Target};
use crate::text::{lazy, write_joined};

/// Something of an operation that needs more than the target has.
#[derive(Clone, Copy)]
pub struct Need<'a> {
    /// `None` if the kind follows from what is missing.
    pub kind: Option<Kind>,
    pub check: Check,
    /// What needs it, as the subject of "needs".
    pub subject: &'a dyn Display,
    /// How to do without it.
    pub help: Option<&'static str>,
}

impl<'a> Need<'a> {
    #[inline]
    pub fn new(check: Check, subject: &'a dyn Display) -> Self {
        Self { kind: None, check, subject, help: None }
    }

    /// Reports the need unless the target has `alternative`.
    #[inline]
    pub fn demand(self, alternative: Alternative, reporter: &mut Reporter<'_>) {
        if !alternative.is_on(reporter.target) {
            self.report([alternative].into_iter(), reporter);
        }
    }

    /// Any one of `alternatives` would do, and the target has none.
    #[cold]
    pub fn report(
        self,
        alternatives: impl Iterator<Item = Alternative> + Clone,
        reporter: &mut Reporter<'_>,
    ) {
        let (tables, target) = (reporter.tables, reporter.target);
        let missing = tables.least_missing(alternatives.clone(), target);
        let idle = missing.and_then(|missing| idle_feature(alternatives.clone(), missing, target));
        let first = alternatives.clone().next();
        let visit = |each: &mut dyn FnMut(Alternative)| alternatives.clone().for_each(each);
        self.report_least(Least { missing, idle, first }, &visit, reporter);
    }

    /// The part of [`report`](Self::report) that is not generic.
    fn report_least(
        mut self,
        Least { missing, idle, first }: Least,
        alternatives: super::Alternatives<'_>,
        reporter: &mut Reporter<'_>,
    ) {
        let (tables, target, subject) = (reporter.tables, reporter.target, self.subject);
        let mut lacking = missing.into_iter().flat_map(|missing| tables.members(missing.features));
        self.help = self.help.or_else(|| lacking.find_map(|(_, feature)| feature.help));
        if self.kind.is_none() && tables.device_of(target).is_some() {
            return device::refuse_need(self, missing, reporter);
        }
        let message = lazy(|f| match (missing, first) {
            (Some(missing), _) => write!(f, "{subject} needs {}", missing.display(tables)),
            // What an overlay took away keeps its name, though no target can have it.
            (None, Some(Alternative { features, .. })) => {
                let lacking = Missing { version: None, features }.display(tables);
                write!(f, "{subject} needs {lacking}, which these tables lack")
            }
            (None, None) => {
                write!(f, "{subject} needs something that no target of these tables has")
            }
        });
        let kind = self.kind.or(missing.map(|it| it.kind(tables))).unwrap_or(Kind::Extension);
        let cause =
            missing.map_or(Cause::Own, |ids| Cause::TargetLacks(any::Missing { tables, ids }));
        let problem = Problem {
            cause,
            alternatives: Some(alternatives),
            ..Problem::new(kind, self.check, &message)
        };
        match idle.map(|index| explain_idle(tables, target, index)) {
            Some(help) => reporter.tell(problem.with_help(Some(&help))),
            None => reporter.tell(problem.with_help(missing.and(self.help.as_ref()))),
        }
    }
}

/// What the alternatives of a need come to.
struct Least {
    missing: Option<Missing>,
    /// The index of an extension that the target names in vain.
    idle: Option<usize>,
    first: Option<Alternative>,
}

/// A needed extension that the target names, and that would count once `missing` were added.
fn idle_feature(
    mut alternatives: impl Iterator<Item = Alternative>,
    missing: Missing,
    target: &Target,
) -> Option<usize> {
    let (idle, gained) =
        (target.named.without(target.effective), target.named.union(missing.features));
    let found = alternatives.find(|it| gained.contains(it.features) && it.features.overlaps(idle));
    found?.features.indices().find(|index| idle.has(*index))
}

fn explain_idle(tables: &Tables, target: &Target, feature: usize) -> impl Display {
    let info = &tables.features[feature];
    lazy(move |f| {
        write!(f, "the target names {}, which counts only ", info.name)?;
        if info.since > target.version {
            return write!(f, "from TOSA {}", tables[info.since].name);
        }
        f.write_str("beside ")?;
        write_joined(f, tables.feature_names(info.owners), " or ")
    })
}
