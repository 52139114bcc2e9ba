//! The sorts of value in the rule language, and the conversions between them.

use std::fmt;

use super::Compiled;
use crate::model::{EnumId, Expr};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Number,
    Truth,
    List,
    Type,
    Enum(EnumId),
    Operand(Form),
    Operands,
    Graph,
    Text,
}

/// What an operand stands for where its values are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Nothing: rules ask for its shape or its values by name.
    Tensor,
    /// A list, as a shape or a list attribute does.
    Vector,
    /// A number, as a tensor of shape `[1]` does.
    Scalar,
}

pub struct Typed {
    pub expr: Expr,
    pub sort: Sort,
}

impl Sort {
    pub fn of(self, expr: Expr) -> Typed {
        Typed { expr, sort: self }
    }

    /// The method that converts this sort to `wanted`; `Some(None)` if none is needed.
    fn conversion(self, wanted: Self) -> Option<Option<&'static str>> {
        match (self, wanted) {
            (Self::Operand(_), Self::Operand(_)) => Some(None),
            (Self::Operand(Form::Scalar), Self::Number) => Some(Some("value")),
            (Self::Operand(Form::Vector), Self::List) => Some(Some("values")),
            (Self::Enum(_), Self::Number) => Some(Some("number")),
            _ => (self == wanted).then_some(None),
        }
    }

    pub(super) fn converts_to(self, wanted: Self) -> bool {
        self.conversion(wanted).is_some()
    }
}

impl Typed {
    pub(super) fn into_sort(self, wanted: Sort) -> Compiled<Expr> {
        match self.sort.conversion(wanted) {
            Some(Some(method)) => Ok(self.expr.call(method, [])),
            Some(None) => Ok(self.expr),
            None if self.sort == Sort::Operand(Form::Tensor) && wanted == Sort::List => {
                Err("expected a list, found a tensor; its dimensions are `shape(...)`".into())
            }
            None => Err(format!("expected {wanted}, found {}", self.sort).into()),
        }
    }

    /// The expression that prints this value, if it can be printed.
    pub fn shown(self) -> Option<Expr> {
        match self.sort {
            Sort::List => Some(self.expr.call("show", [])),
            Sort::Operand(Form::Vector) => Some(self.expr.call("values", []).call("show", [])),
            Sort::Operand(Form::Scalar) => Some(self.expr.call("value", [])),
            Sort::Graph => None,
            _ => Some(self.expr),
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Truth => "a condition",
            Self::List => "a list",
            Self::Type => "a type",
            Self::Enum(_) => "an enum",
            Self::Operand(_) => "a tensor",
            Self::Operands => "a tensor list",
            Self::Graph => "a graph",
            Self::Text => "a name",
        })
    }
}
