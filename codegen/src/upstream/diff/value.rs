//! The value of a property, which knows what a change to it does to a model.

use std::fmt;

use super::change::Impact;
use super::implication::{Opaque, follows};
use super::label::Label;
use crate::model::{Expression, Rank};
use crate::upstream::common::{Names, Shape, Version, includes};

/// What a change does to the set of models that pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// No verdict changes by this alone.
    Neutral,
    Widens,
    /// Fewer models pass, or that cannot be ruled out.
    Narrows,
}

impl Effect {
    pub fn impact(self, is_released: bool) -> Impact {
        Impact { released: is_released && self != Self::Neutral, breaking: self == Self::Narrows }
    }
}

/// The name of a thing, and those under which it can still be read.
#[derive(Clone, PartialEq, Eq)]
pub struct Called {
    pub name: String,
    pub formerly: Names,
}

pub enum Value {
    /// It decides no verdict.
    Note(Label),
    /// A greater leniency allows all that a lesser one does.
    Graded {
        text: Label,
        leniency: i128,
    },
    /// What a model must meet.
    Condition(Expression),
    /// Any one of these will do.
    Choices(Names),
    Called(Called),
    /// Only the order of the names that both sides have counts.
    Order(Vec<String>),
    /// Which variable stands for a type is a matter of the rows.
    Type {
        text: String,
        is_variable: bool,
    },
    Rank(Option<Rank>),
    /// What an XML can tell of a shape.
    Shape(Shape),
    /// A shape as the TOML writes it, and what can be told of it.
    Pattern(Option<Label>, Shape),
}

impl Value {
    pub fn note(text: impl Into<Label>) -> Self {
        Self::Note(text.into())
    }

    pub fn graded(text: impl Into<Label>, leniency: impl Into<i128>) -> Self {
        Self::Graded { text: text.into(), leniency: leniency.into() }
    }

    /// Any change may break a model.
    pub fn exact(text: impl Into<Label>) -> Self {
        Self::graded(text, 0)
    }

    /// A condition, which it is lenient to do without.
    pub fn demand(text: Option<impl Into<Label>>) -> Self {
        text.map_or(Self::graded("none", 1), Self::exact)
    }

    /// An allowance, which it is lenient to have.
    pub fn allowance(text: Option<impl Into<Label>>) -> Self {
        text.map_or(Self::graded("none", -1), Self::exact)
    }

    /// The version from which something is allowed, or up to which it is forbidden.
    pub fn allowed_from(version: Version) -> Self {
        Self::graded(version, -ordinal(version))
    }

    /// The version from which something is forbidden.
    pub fn forbidden_from(version: Version) -> Self {
        Self::graded(version, ordinal(version))
    }

    /// `None` if `new` means the same.
    pub fn effect_of(&self, new: &Self) -> Option<Effect> {
        let widens = |it_does| if it_does { Effect::Widens } else { Effect::Narrows };
        match (self, new) {
            (Self::Note(old), Self::Note(new)) => (old != new).then_some(Effect::Neutral),
            (
                Self::Graded { text: old, leniency: from },
                Self::Graded { text: new, leniency: to },
            ) => (old != new).then_some(widens(to > from)),
            (Self::Condition(old), Self::Condition(new)) => {
                (old != new).then(|| match (implies(old, new), implies(new, old)) {
                    (true, true) => Effect::Neutral,
                    (is_laxer, _) => widens(is_laxer),
                })
            }
            (Self::Choices(old), Self::Choices(new)) => {
                (old != new).then_some(widens(new.is_superset(old)))
            }
            (Self::Called(old), Self::Called(new)) => {
                let mut names = old.formerly.iter().chain([&old.name]);
                let stay = names.all(|name| *name == new.name || new.formerly.contains(name));
                (old != new).then_some(if stay { Effect::Neutral } else { Effect::Narrows })
            }
            (Self::Order(old), Self::Order(new)) => {
                let kept = old.iter().filter(|name| new.contains(name));
                kept.ne(new.iter().filter(|name| old.contains(name))).then_some(Effect::Narrows)
            }
            (
                Self::Type { text: old, is_variable: was },
                Self::Type { text: new, is_variable: is },
            ) => {
                (old != new).then_some(if *was && *is { Effect::Neutral } else { Effect::Narrows })
            }
            (Self::Rank(old), Self::Rank(new)) => (old != new)
                .then_some(widens(old.zip(*new).is_some_and(|(old, new)| includes(new, old)))),
            (Self::Shape(old), Self::Shape(new)) => {
                old.contradicts(new).then_some(widens(new.is_laxer_than(old)))
            }
            (Self::Pattern(old, before), Self::Pattern(new, after)) => {
                (old != new).then_some(widens(after.is_laxer_than(before)))
            }
            _ => Some(Effect::Narrows),
        }
    }
}

fn implies(fact: &Expression, goal: &Expression) -> bool {
    let trees = fact.tree().zip(goal.tree());
    trees.is_some_and(|(fact, goal)| follows(&goal.canonical(), &[fact.canonical()], &Opaque))
}

fn ordinal(version: Version) -> i128 {
    (i128::from(version.major) << 32) + i128::from(version.minor)
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(text) | Self::Graded { text, .. } => f.write_str(text.as_str()),
            Self::Condition(condition) => condition.fmt(f),
            Self::Choices(names) => f.write_str(&listed(names)),
            Self::Called(Called { name, formerly }) if formerly.is_empty() => f.write_str(name),
            Self::Called(Called { name, formerly }) => {
                write!(f, "{name}, formerly {}", listed(formerly))
            }
            Self::Order(names) => f.write_str(&listed(names)),
            Self::Type { text, .. } => f.write_str(text),
            Self::Shape(shape) => shape.fmt(f),
            Self::Pattern(text, _) => f.write_str(&listed(text.as_ref().map(Label::as_str))),
            Self::Rank(None) => f.write_str("no tensor"),
            Self::Rank(Some(rank)) => match *rank {
                Rank::Exactly(rank) => write!(f, "{rank}"),
                Rank::Between(min, max) => write!(f, "{min} to {max}"),
                Rank::UpToLevel { min, below_max: 0 } => write!(f, "{min} to MAX_RANK"),
                Rank::UpToLevel { min, below_max } => write!(f, "{min} to MAX_RANK - {below_max}"),
                Rank::Any => f.write_str("any"),
            },
        }
    }
}

/// As in `a, b`, or `none`.
pub fn listed(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}
