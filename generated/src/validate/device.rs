//! What the target's device lacks of an operation that is valid TOSA.

use core::fmt::Display;

use super::{Check, Demand, Fault, Kind};
use crate::rules::{Facts, Reporter};
use crate::tables::{Pattern, Tuple};

/// Runs last, and only on an operation that has no fault.
pub(super) fn check(facts: &Facts<'_>, reporter: &mut Reporter<'_>) {
    let restrictions = || facts.operator.restrictions_on(facts.target);
    if restrictions().any(|restriction| restriction.gap.is_some()) {
        check_row(facts, reporter);
    }
    restrictions().for_each(|restriction| (restriction.rules)(facts, reporter));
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
        && let Some((row, device)) = rows.next().zip(tables.device_of(target))
    {
        let (subject, device) = (operator.describe(tables, pattern), device.name);
        let message = format_args!("{subject} is valid TOSA, but {device} lacks it");
        reporter.refuse_for_device(
            Check::Types,
            &message,
            operator.help_for_gap(target, row.tuple),
        );
    }
}

impl Reporter<'_> {
    /// The operation has not `failed`: it is valid, so every other check goes on.
    fn refuse_for_device(&mut self, check: Check, message: &dyn Display, help: Option<&str>) {
        let help = help.as_ref().map(|help| help as &dyn Display);
        self.observer.fault(Fault { kind: Kind::Device, check, message, help });
    }

    #[cold]
    pub(crate) fn refuse_device_rule(&mut self, id: &'static str, message: &dyn Display) {
        let device = self.tables.device_of(self.target).map_or("the device", |info| info.name);
        let rule = self.operator.device_rules(self.target).find(|rule| rule.id == id);
        let message = format_args!("valid TOSA, but not for {device}: {message}");
        self.refuse_for_device(Check::Rule(id), &message, rule.and_then(|rule| rule.help));
    }

    /// Nothing can be added to a device, so what it does not offer is a fault and not a need.
    #[cold]
    pub(crate) fn unmet(&mut self, demand: Demand<'_>) {
        let (tables, Demand { check, subject, help, .. }) = (self.tables, &demand);
        let (Some(device), None) = (tables.device_of(self.target), demand.kind) else {
            return self.observer.unmet(demand);
        };
        let (check, subject, help, device) = (*check, *subject, *help, device.name);
        match tables.least_missing(demand.alternatives, self.target) {
            Some(missing) => {
                let missing = missing.display(tables);
                let message =
                    format_args!("{subject} needs {missing}: valid TOSA, but {device} lacks it");
                self.refuse_for_device(check, &message, help);
            }
            None => self.refuse_for_device(
                check,
                &format_args!("{subject} needs what {device} lacks"),
                help,
            ),
        }
    }
}
