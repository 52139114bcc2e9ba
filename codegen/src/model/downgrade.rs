//! One checked way to write an operation with older operators.

use super::{ArgumentType, Expr, Expression, Local, Model, Operator, TypeId};

pub struct Downgrade {
    pub id: String,
    pub when: Option<Formula>,
    pub steps: Vec<DowngradeStep>,
}

pub struct DowngradeStep {
    /// The name of its result.
    pub name: String,
    /// An index into the model's operators.
    pub operator: usize,
    pub when: Option<Formula>,
    pub inputs: Vec<StepInput>,
    /// Each with its index among the operator's attributes.
    pub attributes: Vec<(usize, StepAttribute)>,
    pub result: StepResult,
    pub shape: Option<Formula>,
}

#[derive(Clone, Copy)]
pub enum StepInput {
    /// An input of the operation that is rewritten.
    Input(usize),
    /// The result of an earlier step.
    Step(usize),
}

pub enum StepAttribute {
    /// A list, and how many bits MLIR gives each item.
    List(Formula, u8),
    Fill(i64),
}

#[derive(Clone, Copy)]
pub enum StepResult {
    Output,
    Of(TypeId),
    LikeInput,
    /// The element type of this input of the operation that is rewritten, or of its output.
    OfInput(usize),
    OfOutput,
}

impl StepResult {
    /// The element type or the type variable that the step names.
    pub fn type_name<'a>(self, model: &'a Model, rewritten: &'a Operator) -> Option<&'a str> {
        let argument = match self {
            Self::Output | Self::LikeInput => return None,
            Self::Of(id) => return Some(&model[id].name),
            Self::OfInput(index) => &rewritten.inputs[index],
            Self::OfOutput => &rewritten.outputs[0],
        };
        let ArgumentType::Variable(index) = argument.ty else { return None };
        Some(&rewritten.variables[index].name)
    }
}

/// An expression that stands alone: it comes with the symbols that it needs.
#[derive(Clone)]
pub struct Formula {
    /// As written.
    pub text: Expression,
    pub lets: Vec<(Local, Expr)>,
    pub value: Expr,
}
