//! The sorts of value in the rule language, and the conversions between them.

use std::fmt;

use super::Checked;
use crate::model::{EnumId, Expr, Function, OfEnum, OfTensor, Part};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Number,
    Truth,
    List,
    Type,
    Enum(EnumId),
    Tensor(Form),
    Tensors,
    Graph,
    /// The name of the level, which only a message can use.
    Text,
    /// A neighbour, of the operator with this index.
    Operation(usize),
}

/// What a tensor stands for where its values are wanted.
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

    /// The function that converts this sort to `wanted`; `Some(None)` if none is needed.
    fn conversion(self, wanted: Self) -> Option<Option<Function>> {
        match (self, wanted) {
            (Self::Tensor(_), Self::Tensor(_)) => Some(None),
            (Self::Tensor(Form::Scalar), Self::Number) => Some(Some(OfTensor::Value.into())),
            (Self::Tensor(Form::Vector), Self::List) => Some(Some(OfTensor::Values.into())),
            (Self::Enum(_), Self::Number) => Some(Some(OfEnum::Number.into())),
            _ => (self == wanted).then_some(None),
        }
    }

    pub(super) fn converts_to(self, wanted: Self) -> bool {
        self.conversion(wanted).is_some()
    }
}

impl Typed {
    pub(super) fn into_sort(self, wanted: Sort) -> Checked<Expr> {
        match self.sort.conversion(wanted) {
            Some(Some(function)) => Ok(self.expr.call(function, [])),
            Some(None) => Ok(self.expr),
            None if self.sort == Sort::Tensor(Form::Tensor) && wanted == Sort::List => {
                Err("expected a list, found a tensor; its dimensions are `shape(...)`".into())
            }
            None => Err(format!("expected {wanted}, found {}", self.sort).into()),
        }
    }

    /// The part of a message that shows this value, if it can be shown.
    pub fn shown(self) -> Option<Part> {
        Some(match self.sort {
            Sort::List => Part::List(self.expr),
            Sort::Tensor(Form::Vector) => Part::List(self.expr.call(OfTensor::Values, [])),
            Sort::Tensor(Form::Scalar) => Part::Value(self.expr.call(OfTensor::Value, [])),
            Sort::Graph | Sort::Operation(_) => return None,
            _ => Part::Value(self.expr),
        })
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
            Self::Tensor(_) => "a tensor",
            Self::Tensors => "a tensor list",
            Self::Graph => "a graph",
            Self::Text => "a name",
            Self::Operation(_) => "an operation",
        })
    }
}
