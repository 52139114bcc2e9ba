//! Rules as straight-line steps over typed expressions. The emitter writes a plan as Rust and the
//! runtime's loader evaluates it, both as calls of `tosa_tables::rules`.

use std::collections::BTreeSet;

use super::{Expr, FeatureId, Local, RuleKind, VersionId};

#[derive(Clone)]
pub enum Step {
    /// A name may be bound again, with what a later argument knows of it.
    Let {
        local: Local,
        value: Expr,
    },
    /// One dimension of an operand must be `expected`.
    Dimension {
        operand: Expr,
        axis: usize,
        expected: Expr,
        origin: Message,
    },
    /// The whole shape of an operand must be `expected`.
    Shape {
        operand: Expr,
        expected: Expr,
        origin: Message,
    },
    /// A shape result is `value`.
    Fold {
        operand: Expr,
        value: Expr,
    },
    Require(Require),
}

#[derive(Clone)]
pub struct Require {
    pub id: String,
    pub kind: RuleKind,
    pub holds: Expr,
    pub message: Message,
    pub unless: Option<FeatureId>,
    pub since: Option<VersionId>,
    pub until: Option<VersionId>,
}

pub type Message = Vec<Part>;

#[derive(Clone)]
pub enum Part {
    Text(String),
    List(Expr),
    /// Of any other sort but a graph.
    Value(Expr),
}

impl Step {
    /// Each step of a plan, and whether it asks about another operation, itself or through a name.
    pub fn with_neighbour_marks(plan: &[Self]) -> Vec<(&Self, bool)> {
        let mut marked_names = BTreeSet::new();
        let marks = plan.iter().map(|step| {
            let value = match step {
                Self::Let { value, .. } | Self::Require(Require { holds: value, .. }) => value,
                _ => return (step, false),
            };
            let mut asks = value.asks_neighbours();
            value.for_each_local(&mut |name| asks |= marked_names.contains(name));
            if let (Self::Let { local, .. }, true) = (step, asks) {
                marked_names.insert(&*local.name);
            }
            (step, asks)
        });
        marks.collect()
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        let (mut expressions, message): (Vec<&Expr>, &[Part]) = match self {
            Self::Let { value, .. } => (vec![value], &[]),
            Self::Dimension { operand, expected, origin, .. }
            | Self::Shape { operand, expected, origin } => (vec![operand, expected], origin),
            Self::Fold { operand, value } => (vec![operand, value], &[]),
            Self::Require(require) => (vec![&require.holds], &require.message),
        };
        expressions.extend(message.iter().filter_map(|part| match part {
            Part::Value(value) | Part::List(value) => Some(value),
            Part::Text(_) => None,
        }));
        expressions
    }
}
