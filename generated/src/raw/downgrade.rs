//! Ways to write an operation with older operators. `tosa-compliance` carries them out.

use core::panic::RefUnwindSafe;

use super::rules::{Facts, List, Num, Truth};
use super::{Operator, TypeId};

pub struct Downgrade {
    pub id: &'static str,
    pub when: Option<Condition>,
    /// The last gives the operation's result, and takes over its attributes of the same names.
    pub steps: &'static [DowngradeStep],
}

pub struct DowngradeStep {
    /// In loaded tables this is a copy of the entry, without its downgrades.
    pub operator: &'static Operator,
    /// If this is false, the step's first input stands for its result.
    pub when: Option<Condition>,
    pub inputs: &'static [StepInput],
    /// Each with its index among the operator's attributes.
    pub attributes: &'static [(usize, StepAttribute)],
    pub result: StepResult,
    /// The shape of the result, where the operator's equations cannot give it.
    pub shape: Option<ListFormula>,
}

#[derive(Clone, Copy)]
pub enum StepInput {
    /// An input of the operation that is rewritten.
    Input(usize),
    /// The result of an earlier step.
    Step(usize),
}

#[derive(Clone, Copy)]
pub enum StepAttribute {
    /// A list, and how many bits MLIR gives each item.
    List(ListFormula, u8),
    /// A tensor of the result's type in which every element is this.
    Fill(i64),
}

#[derive(Clone, Copy)]
pub enum StepResult {
    /// The result of the operation that is rewritten.
    Output,
    /// A new value of this element type.
    Of(TypeId),
    /// A new value with the element type of the step's first input.
    LikeInput,
}

/// An expression over the operation that is rewritten.
#[derive(Clone, Copy)]
pub struct Formula<F> {
    /// As the specification has it.
    pub text: &'static str,
    pub evaluate: F,
}

pub type Condition = Formula<&'static (dyn Fn(&Facts<'_>) -> Truth + Sync + RefUnwindSafe)>;

/// Hands each item to the closure.
pub type ListFormula =
    Formula<&'static (dyn Fn(&Facts<'_>, &mut dyn FnMut(Num)) + Sync + RefUnwindSafe)>;

/// A list of unknown length gives one item, which is no integer.
pub fn give_items(list: impl List, give: &mut dyn FnMut(Num)) {
    match list.items() {
        Ok(items) => items.for_each(give),
        Err(unknown) => give(unknown),
    }
}
