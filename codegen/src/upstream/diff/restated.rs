//! A demand may move: from a shape into a rule, or from one rule into another. Alone, each half of
//! the move looks like a change of verdicts.

use super::change::{Change, Difference, Impact, Subject};
use super::implication::{Opaque, follows};
use super::{Released, Side};
use crate::model::{Expression, Rule};
use crate::upstream::common::Version;

/// Takes from `change` the marks that the rest of its operator shows to be undeserved.
pub fn acquit(change: &mut Change, old: &Side, new: &Side, released: Released) {
    let (Some(operator), name) = (&change.key.operator, change.key.name.as_str()) else { return };
    let Some(before) = old.spec.operators.get(operator) else { return };
    match (change.key.subject, &change.difference) {
        (Subject::Rule, Difference::Added(_)) => {
            let Some(added) = rules(new, operator).find(|one| one.rule.id == name) else { return };
            let known = rules(old, operator).filter(|rule| rule.holds_wherever(&added));
            let facts = Vec::from_iter(known.map(Scoped::condition).chain(before.facts()));
            if follows_from(&added.rule.require, &facts) {
                change.impact = Impact { released: false, breaking: false };
            }
        }
        (Subject::Argument, Difference::Changed { property, .. })
            if property == "rank" && !change.impact.breaking =>
        {
            let keeps = |rule: &Scoped<'_>| {
                rule.unless.is_none()
                    && rule.since.is_none()
                    && rule.until.is_none_or(|until| Some(until) >= released.0)
            };
            let facts = Vec::from_iter(rules(new, operator).filter(keeps).map(Scoped::condition));
            let demand = before.argument(name).and_then(|argument| argument.rank_condition());
            if demand.is_some_and(|demand| follows_from(&demand.into(), &facts)) {
                change.impact.released = false;
            }
        }
        _ => {}
    }
}

fn follows_from(goal: &Expression, facts: &[Expression]) -> bool {
    let canonical = |expression: &Expression| Some(expression.tree()?.canonical());
    let facts = Vec::from_iter(facts.iter().filter_map(canonical));
    canonical(goal).is_some_and(|goal| follows(&goal, &facts, &Opaque))
}

/// A rule, and the targets on which it holds.
struct Scoped<'a> {
    rule: &'a Rule,
    since: Option<Version>,
    until: Option<Version>,
    unless: Option<&'a String>,
}

impl Scoped<'_> {
    fn holds_wherever(&self, other: &Self) -> bool {
        self.since <= other.since
            && self.until.is_none_or(|until| other.until.is_some_and(|other| other <= until))
            && (self.unless.is_none() || self.unless == other.unless)
    }

    fn condition(self) -> Expression {
        self.rule.require.clone()
    }
}

fn rules<'a>(side: &'a Side, operator: &'a str) -> impl Iterator<Item = Scoped<'a>> {
    side.model.iter().flat_map(move |model| {
        let operators = model.operators.iter().filter(move |one| one.name == operator);
        operators.flat_map(|operator| &operator.rules).map(|rule| Scoped {
            rule,
            since: rule.since.map(|id| model.number(id)),
            until: rule.until.map(|id| model.number(id)),
            unless: rule.unless.map(|id| &model[id].name),
        })
    })
}
