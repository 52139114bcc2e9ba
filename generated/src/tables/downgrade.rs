//! Ways to write an operation with older operators. `tosa-compliance` carries them out.

use core::panic::RefUnwindSafe;

use super::{Operator, TypeId};
use crate::rules::{Facts, List, Num, Truth};

pub struct Downgrade {
    pub id: &'static str,
    pub when: Option<Condition>,
    /// The last gives the operation's result, and takes over its attributes of the same names.
    pub steps: &'static [DowngradeStep],
}

impl Downgrade {
    /// The first optional input among `given` operands that no step reads and `when` does not name.
    pub fn lost_input(&self, operator: &Operator, given: usize) -> Option<&'static str> {
        let is_read = |index: usize| {
            let mut inputs = self.steps.iter().flat_map(|step| step.inputs);
            inputs.any(|input| matches!(*input, StepInput::Input(read) if read == index))
        };
        let when = self.when.map_or("", |when| when.text);
        let words = when.split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut inputs = operator.inputs.iter().take(given).enumerate();
        let lost = inputs.find(|(index, input)| {
            input.is_optional && !is_read(*index) && words.clone().all(|word| word != input.name)
        });
        lost.map(|(_, input)| input.name)
    }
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
    /// A new value with the element type of this input of the operation that is rewritten.
    OfInput(usize),
    /// Likewise, of its result.
    OfOutput,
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
