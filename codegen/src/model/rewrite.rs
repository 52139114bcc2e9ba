//! What `tosa-check fix` knows of an operator. `tosa_tables::tables::Rewriting` explains each part.

use super::{Devices, Expr, Expression, Local, TypeId};

#[derive(Default)]
pub struct Rewriting {
    pub movement: Option<Movement>,
    pub range: Option<(Formulas, Formula)>,
    pub costs: Vec<Cost>,
    pub rewrites: Vec<Rewrite>,
}

pub struct Rewrite {
    pub id: String,
    pub summary: String,
    pub devices: Devices,
    pub cures: Vec<String>,
    pub once: bool,
    pub ignored_inputs: Vec<usize>,
    pub neighbours: Vec<Neighbour>,
    pub choices: Vec<Formula>,
    pub ranges: Vec<Formula>,
    pub when: Option<Formula>,
    pub steps: Vec<RewriteStep>,
    pub formulas: Formulas,
    /// Its neighbours, choices, ranges and equations: how each is introduced, and its expression.
    pub definitions: Vec<(String, Expression)>,
    /// A target, and MLIR text that fails it.
    pub example: Option<(String, String)>,
}

pub struct Neighbour {
    pub operator: String,
    pub at: Source,
}

pub struct RewriteStep {
    pub operator: String,
    pub each: Option<usize>,
    pub only: Option<Formula>,
    pub when: Option<Formula>,
    pub inputs: Vec<StepInput>,
    pub items: Option<Formula>,
    pub attributes: Vec<(usize, StepAttribute)>,
    pub ty: StepType,
    pub shape: Option<Formula>,
    pub defines: Option<Source>,
    pub written: WrittenStep,
}

/// A step as its file has it, for the exports and for `diff`.
pub struct WrittenStep {
    pub name: String,
    pub inputs: Vec<Expression>,
    pub attributes: Vec<(String, Expression)>,
    /// Its other keys but `op`.
    pub keys: Vec<(&'static str, Expression)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Input(usize, usize),
    Output(usize, usize),
    Step(usize, usize),
}

pub enum StepInput {
    Tensor(Source),
    Shape(Formula),
    Scalar(Formula, StepType, Option<Source>),
}

pub enum StepAttribute {
    Formula(Formula),
    Name(String),
    Type(StepType),
    Copy(usize, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepType {
    Of(TypeId),
    Like(Source),
    FirstOperand,
}

pub struct Movement {
    pub from: usize,
    pub axes: Option<Formula>,
    pub start: Option<Formula>,
    pub step: Option<Formula>,
    pub wraps: bool,
    pub fill: Option<usize>,
    pub along: Option<Formula>,
    pub indices: Option<usize>,
    pub formulas: Formulas,
}

pub struct Cost {
    pub devices: Devices,
    pub multiplications: Option<Formula>,
    pub steps: Option<Formula>,
    pub formulas: Formulas,
}

/// One of the `values` of some [`Formulas`].
#[derive(Clone)]
pub struct Formula {
    pub index: usize,
    pub text: Expression,
}

/// Expressions that share their names.
#[derive(Default)]
pub struct Formulas {
    /// In the order in which they are bound.
    pub names: Vec<(Local, Binding)>,
    pub values: Vec<(Answer, Expr)>,
}

pub enum Binding {
    Expr(Expr),
    /// The matched operation at this index.
    Operation(usize),
    /// The present number of the choice or the range at this index.
    Number(usize),
}

/// The sort of a formula.
#[derive(Clone, Copy, Debug)]
pub enum Answer {
    Number,
    Truth,
    List,
}

impl Rewrite {
    /// A line for each definition, for the condition and for each step. `spell` writes an expression.
    pub fn lines(&self, spell: fn(&Expression) -> String) -> Vec<String> {
        let definitions =
            self.definitions.iter().map(|(head, value)| format!("{head} {}", spell(value)));
        let when = self.when.iter().map(|when| format!("when {}", spell(&when.text)));
        definitions.chain(when).chain(self.steps.iter().map(|step| step.line(spell))).collect()
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let steps = self.steps.iter().flat_map(|RewriteStep { written, .. }| {
            let values = written.attributes.iter().map(|(_, value)| value);
            written.inputs.iter().chain(values).chain(written.keys.iter().map(|(_, value)| value))
        });
        let definitions = self.definitions.iter().map(|(_, value)| value);
        definitions.chain(self.when.iter().map(|when| &when.text)).chain(steps)
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expression> {
        let steps =
            self.steps.iter_mut().flat_map(|step| &mut step.written.keys).map(|(_, value)| value);
        let definitions = self.definitions.iter_mut().map(|(_, value)| value);
        definitions.chain(self.when.iter_mut().map(|when| &mut when.text)).chain(steps)
    }
}

impl RewriteStep {
    /// As in `wide = cast(A), type fp32, when A_t != fp32`.
    pub fn line(&self, spell: fn(&Expression) -> String) -> String {
        let WrittenStep { name, inputs, attributes, keys } = &self.written;
        let attributes =
            attributes.iter().map(|(name, value)| format!("{name} = {}", spell(value)));
        let arguments = Vec::from_iter(inputs.iter().map(spell).chain(attributes)).join(", ");
        let keys = keys.iter().map(|(key, value)| format!(", {key} {}", spell(value)));
        format!("{name} = {}({arguments}){}", self.operator, String::from_iter(keys))
    }
}
