//! Clears the marks "breaking" and "released" from changes that no model can tell.
//!
//! Items are compared one by one, and by that measure any edit of an expression may break a model.
//! But a demand may only have moved, from a shape into a rule or from one rule into another; a
//! symbol may have been renamed; and what reads a new input may mean what it did while that input
//! has its default. So each such change is put to two questions, with both sides in one [`View`]:
//!
//! - Does every model that passed the old side meet the new demand? Then it is not breaking.
//! - In the released versions, does each side's demand follow from the other side's demands? Then
//!   it is no change to them.

use super::change::{Change, Difference, Subject};
use super::implication::follows;
use super::inventory::limit_name;
use super::label::Label;
use super::view::View;
use super::{Released, Side};
use crate::language::{BinaryOp, Expression, Node, Syntax};
use crate::model::{Constness, Shape};
use crate::upstream::common::Version;

pub fn refine(change: &mut Change, old: &Side, new: &Side, released: Released) {
    let Some(name) = &change.key.operator else { return };
    let effect_up_to = |newest| {
        let [old, new] = View::pair(old, new, name, newest)?;
        Comparison { change, old: &old, new: &new, newest }.effect()
    };
    let is_harmless = change.impact.breaking && effect_up_to(None).is_some_and(|it| it.keeps_all);
    let is_same = change.impact.released
        && effect_up_to(released.0).is_some_and(|it| it.keeps_all && it.admits_none);
    change.impact.breaking &= !is_harmless;
    change.impact.released &= !is_same;
}

/// What is seen to hold of a change.
struct Effect {
    /// No model that passed now fails by it.
    keeps_all: bool,
    /// No model that failed now passes by it.
    admits_none: bool,
}

impl Effect {
    fn none_if(is_same: bool) -> Self {
        Self { keeps_all: is_same, admits_none: is_same }
    }
}

struct Comparison<'a> {
    change: &'a Change,
    old: &'a View<'a>,
    new: &'a View<'a>,
    /// The last version that counts.
    newest: Option<Version>,
}

impl Comparison<'_> {
    /// `None` for a change that stands by itself.
    fn effect(&self) -> Option<Effect> {
        let (old, new, name) = (self.old, self.new, self.change.key.name.as_str());
        let property = match &self.change.difference {
            Difference::Changed { property, .. } => Some(&**property),
            _ => None,
        };
        Some(match (self.change.key.subject, property) {
            (Subject::Rule, None | Some("require")) | (Subject::Limit, None) => Effect {
                keeps_all: self.demand_in(new).is_none_or(|it| self.follows(&it, new, old)),
                admits_none: self.demand_in(old).is_none_or(|it| self.follows(&it, old, new)),
            },
            // It is written out wherever it is used, and judged there.
            (Subject::Equation, None) => Effect::none_if(old.inlines(name) || new.inlines(name)),
            (Subject::Equation, Some("value")) => {
                let value = |view: &View<'_>| {
                    view.read(view.operator.equations.iter().find(|it| it.0 == name)?.1.tree()?)
                };
                Effect::none_if(value(old)? == value(new)?)
            }
            (Subject::Argument, Some("value")) => {
                let value = |view: &View<'_>| match &view
                    .operator
                    .outputs
                    .iter()
                    .find(|it| it.name == name)?
                    .constness
                {
                    Constness::Folded(value) => view.read(value.tree()?),
                    _ => None,
                };
                Effect::none_if(value(old)? == value(new)?)
            }
            (Subject::Argument, Some("holds")) => {
                let [before, after] = [old, new].map(|view| view.common.argument(name));
                let (before, after) = (&before?.holds, &after?.holds);
                let is_renamed =
                    |(a, b): (&String, &String)| a == b || old.inlines(a) && new.inlines(b);
                Effect::none_if(
                    before.len() == after.len() && before.iter().zip(after).all(is_renamed),
                )
            }
            (Subject::Argument, Some("shape")) => {
                let (before, after) = (sizes(old, name)?, sizes(new, name)?);
                let allows = |lax: &[Size], strict: &[Size]| {
                    lax.len() == strict.len()
                        && lax.iter().zip(strict).all(|(a, b)| a == b || *a == (b.0, None))
                };
                Effect { keeps_all: allows(&after, &before), admits_none: allows(&before, &after) }
            }
            (Subject::Argument, Some("rank")) if !self.change.impact.breaking => {
                let condition = Expression::from(old.common.argument(name)?.rank_condition()?);
                let demand = Demand::always(condition.tree()?.clone());
                Effect { keeps_all: true, admits_none: self.follows(&demand, old, new) }
            }
            _ => return None,
        })
    }

    /// The rule or limit that has changed, if this side has it.
    fn demand_in<'v>(&self, view: &View<'v>) -> Option<Demand<'v>> {
        let key = &self.change.key;
        demands(view).find(|demand| demand.key.as_ref() == Some(&(key.subject, key.name.clone())))
    }

    /// Whether `goal`, which `own` demands, follows from what `other` does.
    fn follows(&self, goal: &Demand<'_>, own: &View<'_>, other: &View<'_>) -> bool {
        let until = goal.until.into_iter().chain(self.newest).min();
        let holds_there = |fact: &Demand<'_>| {
            fact.since <= goal.since
                && fact.until.is_none_or(|last| until.is_some_and(|until| until <= last))
                && (fact.unless.is_none() || fact.unless == goal.unless)
        };
        let facts = demands(other).filter(holds_there);
        let facts = Vec::from_iter(facts.filter_map(|fact| other.read(&fact.condition)));
        own.read(&goal.condition).is_some_and(|goal| follows(&goal, &facts, &[own, other]))
    }
}

/// A condition, and the targets on which it holds.
struct Demand<'a> {
    /// `None` for what the ranks and shapes of the arguments imply.
    key: Option<(Subject, Label)>,
    condition: Node,
    since: Option<Version>,
    until: Option<Version>,
    unless: Option<&'a String>,
}

impl Demand<'_> {
    fn always(condition: Node) -> Self {
        Self { key: None, condition, since: None, until: None, unless: None }
    }
}

fn demands<'a>(view: &View<'a>) -> impl Iterator<Item = Demand<'a>> {
    let (model, operator) = (view.model, view.operator);
    let rules = operator.rules.iter().filter_map(move |rule| {
        Some(Demand {
            key: Some((Subject::Rule, Label::from(&rule.id))),
            condition: rule.require.tree()?.clone(),
            since: rule.since.map(|id| model.number(id)),
            until: rule.until.map(|id| model.number(id)),
            unless: rule.unless.map(|id| &model[id].name),
        })
    });
    let limits = view.common.limits.iter().filter_map(|limit| {
        let max = Syntax::Name(limit.max.clone()).into();
        let demand = Demand::always(Node::binary(BinaryOp::AtMost, limit.of.tree()?.clone(), max));
        Some(Demand { key: Some((Subject::Limit, limit_name(&limit.of, &limit.max))), ..demand })
    });
    let implied = view.common.facts().into_iter();
    rules.chain(limits).chain(implied.filter_map(|fact| fact.tree().cloned().map(Demand::always)))
}

/// An axis, or none for the whole shape, and what it must be unless it is free.
type Size = (Option<usize>, Option<Node>);

/// What the one shape of an argument demands.
fn sizes(view: &View<'_>, argument: &str) -> Option<Vec<Size>> {
    let (_, [shape]) = view.shapes().find(|(name, _)| *name == argument)? else { return None };
    let demand = |axis: Option<usize>, size: &Expression| {
        let size = view.read(size.tree()?)?;
        let is_free = size.as_name() == Some("_") || size == View::place(argument, axis);
        Some((axis, (!is_free).then_some(size)))
    };
    match shape {
        Shape::Dimensions(sizes) => {
            sizes.iter().enumerate().map(|(axis, size)| demand(Some(axis), size)).collect()
        }
        Shape::Whole(list) => Some(vec![demand(None, list)?]),
    }
}
