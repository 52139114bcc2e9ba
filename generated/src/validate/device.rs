//! What the target's device lacks of an operation that is valid TOSA. Such an operation has not
//! `failed`, so every other check goes on.

use core::fmt::Display;

use super::needs::Need;
use super::{Cause, Check, Kind, Problem, Severity};
use crate::any;
use crate::rules::{Facts, Reporter};
use crate::tables::{Action, Missing, Pattern, Tuple};

/// Runs last, and only on an operation that has no fault.
pub(super) fn check(facts: &Facts<'_>, reporter: &mut Reporter<'_>) {
    let restrictions = || facts.operator.restrictions_on(facts.target);
    if restrictions().any(|restriction| restriction.gap.is_some()) {
        check_row(facts, reporter);
    }
    if !is_dropped(facts) {
        restrictions().for_each(|restriction| (restriction.rules)(facts, reporter));
    }
}

/// The compiler drops an operation that only forwards its input, and does so before it merges any.
fn is_dropped(facts: &Facts<'_>) -> bool {
    let mut simplifications = facts.operator.simplifications_on(facts.target);
    !facts.operation.neighbours.is_some_and(|graph| graph.is_merged())
        && simplifications.any(|it| matches!(it.action, Action::Forward) && it.holds(&[facts]))
}

fn check_row(facts: &Facts<'_>, reporter: &mut Reporter<'_>) {
    let Facts { tables, target, operator, types, .. } = *facts;
    let columns = 0..operator.column_count;
    let known = columns.clone().filter_map(|column| Some((column, types.get(column)?)));
    let tuple = known.fold(Tuple::EMPTY, |tuple, (column, ty)| tuple.with(column, ty));
    let open = columns.filter(|column| types.get(*column).is_none());
    let pattern = open.fold(Pattern::exact(tuple), Pattern::with_wild);

    let mut rows = operator.rows_matching(pattern).filter(|row| row.is_enabled(target));
    if !rows.clone().any(|row| row.is_on(target))
        && let Some(row) = rows.next()
    {
        let (subject, device) = (operator.describe(tables, pattern), name(reporter));
        let message = format_args!("{subject} is valid TOSA, but {device} lacks it");
        let help = operator.help_for_gap(target, row.tuple);
        reporter.tell(Problem::new(Kind::Device, Check::Types, &message).with_help(help.as_ref()));
    }
}

#[cold]
pub(crate) fn refuse_rule(id: &'static str, message: &dyn Display, reporter: &mut Reporter<'_>) {
    let rule = reporter.operator.device_rules(reporter.target).find(|rule| rule.id == id);
    let (help, device) = (rule.and_then(|rule| rule.help), name(reporter));
    let (severity, verdict) = match rule.is_some_and(|rule| rule.is_warning) {
        true => (Severity::Warning, "doubtful on"),
        false => (Severity::Error, "not for"),
    };
    let message = format_args!("valid TOSA, but {verdict} {device}: {message}");
    let problem = Problem::new(Kind::Device, Check::Rule(id), &message).with_help(help.as_ref());
    reporter.tell(Problem { severity, ..problem });
}

/// Nothing can be added to a device, so what it does not offer is a fault and not a need.
pub(super) fn refuse_need(need: Need<'_>, missing: Option<Missing>, reporter: &mut Reporter<'_>) {
    let (tables, subject, device) = (reporter.tables, need.subject, name(reporter));
    let missing = missing.map(|ids| any::Missing { tables, ids });
    let message = crate::text::lazy(|f| match missing {
        Some(missing) => write!(f, "{subject} needs {missing}: valid TOSA, but {device} lacks it"),
        None => write!(f, "{subject} needs what {device} lacks"),
    });
    let problem = Problem::new(Kind::Device, need.check, &message).with_help(need.help.as_ref());
    reporter.tell(Problem { cause: missing.map_or(Cause::Own, Cause::DeviceLacks), ..problem });
}

fn name(reporter: &Reporter<'_>) -> &'static str {
    reporter.tables.device_of(reporter.target).map_or("the device", |info| info.name)
}
