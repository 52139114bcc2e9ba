//! What changes from one version or draft to the next: rules that end, and operators that leave.

use core::fmt::Display;

use super::needs::Need;
use super::{Check, Kind, Observer, Problem, Validator};
use crate::rules::Reporter;
use crate::tables::{Alternative, Legacy, RuleInfo, VersionId};

/// Reports a rule that does not hold: as a need if `lifted_by` or a later version would mend it.
#[cold]
pub(crate) fn refuse_rule(
    id: &'static str,
    kind: Kind,
    lifted_by: Option<Alternative>,
    message: &dyn Display,
    reporter: &mut Reporter<'_>,
) {
    let (check, rule) = (Check::Rule(id), reporter.operator.rule(id));
    let later = rule.and_then(|rule| first_version_without(rule, reporter));
    let later = later.map(Alternative::version);
    if lifted_by.or(later).is_none() {
        return reporter.fault(kind, check, message);
    }
    // Only a rule with `unless` has a message that is the subject of "needs".
    let link = if lifted_by.is_some() { "" } else { "; this" };
    let subject = format_args!("{message}{link}");
    let need = Need { help: rule.and_then(|rule| rule.help), ..Need::new(check, &subject) };
    need.report(lifted_by.into_iter().chain(later), reporter);
}

/// The first version after the rule's last that has no objection of its kind. A rule that ends
/// mostly gives way to a laxer one, which the operation may break as well.
fn first_version_without(rule: &RuleInfo, reporter: &Reporter<'_>) -> Option<VersionId> {
    let until = rule.until.filter(|_| reporter.observer.wants_later_versions())?;
    let tables = reporter.tables;
    tables.version_ids().filter(|version| *version > until).find(|version| {
        let target = tables.target(*version, reporter.target.named, reporter.target.level);
        let mut trial = Trial { kind: rule.kind, has_fault: false };
        Validator { tables, target, allow_legacy_rows: true }
            .validate(reporter.operation, &mut trial);
        !trial.has_fault
    })
}

#[cold]
pub(super) fn refuse_withdrawn(reporter: &mut Reporter<'_>) {
    let Some(Legacy { reason, instead, rows }) = reporter.operator.legacy.first() else { return };
    let otherwise = if rows.is_empty() { "" } else { ", or pass --allow-legacy-rows" };
    let message = format_args!("this operator has left the specification: {reason}");
    let help = format_args!("use {instead} instead{otherwise}");
    reporter.fail(Problem::new(Kind::Structure, Check::Withdrawn, &message).with_help(Some(&help)));
}

/// Notes whether an operation has a fault of one kind.
struct Trial {
    kind: Kind,
    has_fault: bool,
}

impl Observer for Trial {
    fn problem(&mut self, problem: Problem<'_>) {
        self.has_fault |= problem.is_fault() && problem.kind == self.kind;
    }

    fn wants_later_versions(&self) -> bool {
        false
    }
}
