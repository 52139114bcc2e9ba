//! Rules compiled to straight-line steps over the machinery of `tosa_tables::raw::rules`.

use super::{FeatureId, RuleKind, TypeId, VersionId};

pub enum Step {
    Let {
        name: String,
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

pub struct Require {
    pub id: String,
    pub kind: RuleKind,
    pub holds: Expr,
    pub message: Message,
    pub unless: Option<FeatureId>,
    pub since: Option<VersionId>,
    pub until: Option<VersionId>,
}

#[derive(Clone)]
pub enum Expr {
    Int(i64),
    Truth(bool),
    /// The name of an enum's value.
    Name(String),
    Type(TypeId),
    Local(String),
    /// A method of `Facts`, with its index if it takes one.
    Fact(&'static str, Option<usize>),
    Array(Vec<Expr>),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Method(Box<Expr>, &'static str, Vec<Expr>),
    Closure(Option<String>, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Expr {
    pub fn call(self, method: &'static str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Method(Box::new(self), method, arguments.into_iter().collect())
    }

    /// Evaluated only if needed.
    pub fn lazy(self) -> Self {
        Self::Closure(None, Box::new(self))
    }

    /// How many methods it calls in a row or on its arguments.
    pub fn calls(&self) -> usize {
        match self {
            Self::Method(receiver, _, arguments) => {
                1 + receiver.calls() + arguments.iter().map(Self::calls).sum::<usize>()
            }
            _ => 0,
        }
    }

    pub fn for_each_local<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match self {
            Self::Local(name) => visit(name),
            Self::Array(items) => items.iter().for_each(|item| item.for_each_local(visit)),
            Self::Not(inner) | Self::Closure(_, inner) => inner.for_each_local(visit),
            Self::Arithmetic(_, left, right) => {
                [left, right].into_iter().for_each(|side| side.for_each_local(visit))
            }
            Self::Method(receiver, _, arguments) => {
                [&**receiver]
                    .into_iter()
                    .chain(arguments)
                    .for_each(|part| part.for_each_local(visit));
            }
            Self::Int(_) | Self::Truth(_) | Self::Name(_) | Self::Type(_) | Self::Fact(..) => {}
        }
    }
}

pub type Message = Vec<Part>;

pub enum Part {
    Text(String),
    Value(Expr),
}

impl Step {
    pub fn expressions(&self) -> Vec<&Expr> {
        let (mut expressions, message): (Vec<&Expr>, &[Part]) = match self {
            Self::Let { value, .. } => (vec![value], &[]),
            Self::Dimension { operand, expected, origin, .. }
            | Self::Shape { operand, expected, origin } => (vec![operand, expected], origin),
            Self::Fold { operand, value } => (vec![operand, value], &[]),
            Self::Require(require) => (vec![&require.holds], &require.message),
        };
        expressions.extend(message.iter().filter_map(|part| match part {
            Part::Value(value) => Some(value),
            Part::Text(_) => None,
        }));
        expressions
    }
}
