//! What changes from one version or draft to the next: rules that end, and operators that leave.

use core::fmt::Display;

use super::{Check, Demand, Fault, Kind, Observer, Validator};
use crate::rules::Reporter;
use crate::tables::{Alternative, Legacy, RuleInfo, VersionId};

impl Reporter<'_> {
    /// Reports a rule that does not hold: as a need if `lifted_by` or a later version would mend it.
    #[cold]
    pub(crate) fn refuse_rule(
        &mut self,
        id: &'static str,
        kind: Kind,
        lifted_by: Option<Alternative>,
        message: &dyn Display,
    ) {
        let (check, rule) = (Check::Rule(id), self.operator.rule(id));
        let later =
            rule.and_then(|rule| self.first_version_without(rule)).map(Alternative::version);
        if lifted_by.or(later).is_none() {
            return self.fault(kind, check, message);
        }
        // Only a rule with `unless` has a message that is the subject of "needs".
        let link = if lifted_by.is_some() { "" } else { "; this" };
        self.unmet(Demand {
            kind: None,
            check,
            subject: &format_args!("{message}{link}"),
            alternatives: &mut lifted_by.into_iter().chain(later),
            help: rule.and_then(|rule| rule.help),
        });
    }

    /// The first version after the rule's last that has no objection of its kind. A rule that ends
    /// mostly gives way to a laxer one, which the operation may break as well.
    fn first_version_without(&self, rule: &RuleInfo) -> Option<VersionId> {
        let until = rule.until.filter(|_| self.observer.wants_later_versions())?;
        let tables = self.tables;
        tables.version_ids().filter(|version| *version > until).find(|version| {
            let target = tables.target(*version, self.target.named, self.target.level);
            let mut trial = Trial { kind: rule.kind, has_fault: false };
            let validator = Validator { tables, target, allow_legacy_rows: true };
            validator.validate(self.operator, self.operation, &mut trial);
            !trial.has_fault
        })
    }

    #[cold]
    pub(super) fn refuse_withdrawn(&mut self) {
        let Some(Legacy { reason, instead, rows }) = self.operator.legacy.first() else { return };
        let otherwise = if rows.is_empty() { "" } else { ", or pass --allow-legacy-rows" };
        self.report(Fault {
            kind: Kind::Structure,
            check: Check::Withdrawn,
            message: &format_args!("this operator has left the specification: {reason}"),
            help: Some(&format_args!("use {instead} instead{otherwise}")),
        });
    }
}

/// Notes whether an operation has a fault of one kind.
struct Trial {
    kind: Kind,
    has_fault: bool,
}

impl Observer for Trial {
    fn fault(&mut self, fault: Fault<'_>) {
        self.has_fault |= fault.kind == self.kind;
    }

    fn unmet(&mut self, _demand: Demand<'_>) {}

    fn wants_later_versions(&self) -> bool {
        false
    }
}
