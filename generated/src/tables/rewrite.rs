//! What `tosa-compliance` knows of an operator when it rewrites a model: other ways to write an
//! operation, what it costs, and how it treats values.
//!
//! All the expressions of one entry are compiled into one function, its [`Formulas`], since they
//! share their equations. A [`Formula`] picks one of them.

use core::panic::RefUnwindSafe;

use super::{Devices, TypeId};
use crate::rules::{Facts, List, Num, Truth};

pub struct Rewriting {
    pub movement: Option<Movement>,
    /// The least and the greatest value of an integer result, from those of the inputs.
    pub range: Option<(Formulas, Formula)>,
    pub costs: &'static [Cost],
    pub rewrites: &'static [Rewrite],
}

impl Rewriting {
    pub const NONE: Self = Self { movement: None, range: None, costs: &[], rewrites: &[] };
}

/// One way to write an operation with others that compute the same.
pub struct Rewrite {
    pub id: &'static str,
    pub summary: &'static str,
    /// It is for every target if there are none.
    pub devices: Devices,
    /// The checks that an operation may fail on every target, and still be rewritten.
    pub cures: &'static [&'static str],
    /// It is not applied to its own steps.
    pub once: bool,
    /// Optional inputs that it takes no account of. An operation that has one is not rewritten.
    pub ignored_inputs: &'static [usize],
    pub neighbours: &'static [Neighbour],
    /// Lists of numbers. It is tried with every way of picking one from each.
    pub choices: &'static [Formula],
    /// Lists of numbers, for each of which a step may be repeated.
    pub ranges: &'static [Formula],
    pub when: Option<Formula>,
    pub steps: &'static [Step],
    pub formulas: Formulas,
}

/// An operation that gives or takes a tensor of one that is matched already.
pub struct Neighbour {
    pub operator: &'static str,
    /// It gives an input, and takes an output.
    pub at: Source,
}

pub struct Step {
    pub operator: &'static str,
    /// The range over which it is repeated.
    pub each: Option<usize>,
    /// If this is false, the step has no result.
    pub only: Option<Formula>,
    /// If this is false, its first input stands for its result.
    pub when: Option<Formula>,
    pub inputs: &'static [StepInput],
    /// Which tensors it takes of an input that is a list.
    pub items: Option<Formula>,
    /// Each with its index among the operator's attributes.
    pub attributes: &'static [(usize, StepAttribute)],
    pub ty: StepType,
    /// The shape of the result, where the operator's equations cannot give it.
    pub shape: Option<Formula>,
    /// The output of a matched operation that its result replaces.
    pub defines: Option<Source>,
}

impl Step {
    pub const fn new(operator: &'static str, inputs: &'static [StepInput]) -> Self {
        Self {
            operator,
            each: None,
            only: None,
            when: None,
            inputs,
            items: None,
            attributes: &[],
            ty: StepType::FirstOperand,
            shape: None,
            defines: None,
        }
    }
}

/// Where a step finds a tensor. The first field of an input or an output is 0 for the operation
/// that is rewritten, and counts its neighbours from 1; the second is the index of the argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Input(usize, usize),
    Output(usize, usize),
    /// An earlier step, and which of its results.
    Step(usize, usize),
}

#[derive(Clone, Copy)]
pub enum StepInput {
    Tensor(Source),
    /// A constant shape.
    Shape(Formula),
    /// A constant of one element. It has the rank of the tensor, or without one, rank 1.
    Scalar(Formula, StepType, Option<Source>),
}

#[derive(Clone, Copy)]
pub enum StepAttribute {
    /// A flag, a number, a list or the elements of a tensor, as the attribute's kind says.
    Formula(Formula),
    Name(&'static str),
    Type(StepType),
    /// That of a matched operation, at this index.
    Copy(usize, usize),
}

/// An element type.
#[derive(Clone, Copy)]
pub enum StepType {
    Of(TypeId),
    Like(Source),
    FirstOperand,
}

/// How an operator's result is made of the elements of one input, so that it can be computed from
/// constants. Where the two differ in type, the elements are converted.
///
/// Without `axes`, `start`, `step` and `wraps`, they keep their order. Otherwise index `i` along an
/// axis of the result is `start + i * step` along the input's axis that `axes` names.
pub struct Movement {
    /// The index of the input.
    pub from: usize,
    pub axes: Option<Formula>,
    pub start: Option<Formula>,
    pub step: Option<Formula>,
    /// An index past the end starts again.
    pub wraps: bool,
    /// The input whose element stands for those outside.
    pub fill: Option<usize>,
    /// The axis along which the tensors of a list are joined.
    pub along: Option<Formula>,
    /// The input that lists, for each batch, the rows to take.
    pub indices: Option<usize>,
    pub formulas: Formulas,
}

/// Work that an operation takes, beyond one step for each element of its results.
pub struct Cost {
    /// It holds on every target if there are none.
    pub devices: Devices,
    pub multiplications: Option<Formula>,
    pub steps: Option<Formula>,
    pub formulas: Formulas,
}

#[derive(Clone, Copy)]
pub struct Formula {
    pub index: usize,
    /// As the specification has it.
    pub text: &'static str,
}

impl Formula {
    pub const fn new(index: usize, text: &'static str) -> Self {
        Self { index, text }
    }
}

/// Evaluates the formula that has an index.
pub type Formulas = &'static (dyn Fn(&Matched<'_>, usize, &mut Answer<'_>) + Sync + RefUnwindSafe);

pub fn no_formulas(_: &Matched<'_>, _: usize, _: &mut Answer<'_>) {}

/// What the names in a formula stand for.
pub struct Matched<'a> {
    /// The operation, then its neighbours.
    pub operations: &'a [&'a Facts<'a>],
    /// The present number of each choice, then of each range.
    pub numbers: &'a [Num],
}

/// Takes the value of a formula, as a list of numbers.
pub struct Answer<'a> {
    /// Returns whether it has room for more.
    pub take: &'a mut dyn FnMut(Num) -> bool,
}

impl Answer<'_> {
    pub fn number(&mut self, value: impl Into<Num>) {
        (self.take)(value.into());
    }

    pub fn truth(&mut self, value: Truth) {
        self.number(value.choose(|| Num::Int(1), || Num::Int(0)));
    }

    /// A list of unknown length gives one item, which is no integer.
    pub fn list(&mut self, list: impl List) {
        match list.items() {
            Ok(mut items) => _ = items.all(&mut *self.take),
            Err(unknown) => self.number(unknown),
        }
    }
}
