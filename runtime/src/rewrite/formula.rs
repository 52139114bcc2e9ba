//! Evaluates the expressions of a rewrite, a cost or a movement.

use tosa_tables::rules::{Facts, Num};
use tosa_tables::tables::{Answer, Formula, Formulas, Matched};
use tosa_tables::validate::Validator;

use super::workspace::{Tried, Workspace};
use crate::graph::{NodeId, Viewer};
use crate::limits;

/// What the names in some formulas stand for.
#[derive(Clone)]
pub struct Binding {
    pub formulas: Formulas,
    pub validator: Validator,
    /// The operation, then its neighbours.
    pub nodes: Vec<NodeId>,
    /// The present number of each choice, then of each range.
    pub numbers: Vec<Num>,
}

impl Binding {
    pub fn of(node: NodeId, formulas: Formulas, validator: Validator) -> Self {
        Self { formulas, validator, nodes: vec![node], numbers: Vec::new() }
    }

    /// No condition is one that holds.
    pub fn holds(&self, work: &Workspace<'_>, condition: Option<Formula>) -> Tried<bool> {
        condition.map_or(Ok(true), |condition| Ok(self.integers(work, condition)? == [1]))
    }

    pub fn integers(&self, work: &Workspace<'_>, formula: Formula) -> Tried<Vec<i64>> {
        let items = self.numbers(work, formula)?.into_iter().map(Num::int);
        items.collect::<Option<_>>().ok_or_else(|| format!("`{}` is no integer", formula.text))
    }

    pub fn numbers(&self, work: &Workspace<'_>, formula: Formula) -> Tried<Vec<Num>> {
        let mut items = Vec::new();
        let mut take = |item: Num| {
            items.push(item);
            items.len() <= limits::FORMULA_LENGTH
        };
        let mut is_evaluated = false;
        self.with_facts(work, &[], &mut |operations| {
            let matched = Matched { operations, numbers: &self.numbers };
            (self.formulas)(&matched, formula.index, &mut Answer { take: &mut take });
            is_evaluated = true;
        });
        let text = formula.text;
        match items.iter().find(|item| !matches!(item, Num::Int(_) | Num::Float(_))) {
            _ if items.len() > limits::FORMULA_LENGTH => {
                Err(limits::exceeded(&format!("the length of `{text}`"), limits::FORMULA_LENGTH))
            }
            Some(Num::Undefined(why)) => Err(format!("`{text}` is undefined, as {why}")),
            None if is_evaluated => Ok(items),
            _ => Err(format!("`{text}` is unknown until the model runs")),
        }
    }

    /// The facts of a node last only as long as a call, so those of each are gathered inside those
    /// of the one before.
    fn with_facts(
        &self,
        work: &Workspace<'_>,
        known: &[&Facts<'_>],
        read: &mut dyn FnMut(&[&Facts<'_>]),
    ) {
        let Some(&next) = self.nodes.get(known.len()) else { return read(known) };
        let node = &work.graph[next];
        Viewer::new(&work.graph, &work.folds).with_operation(node, |operation| {
            self.validator.with_facts(operation, |facts| {
                self.with_facts(work, &[known, &[facts]].concat(), read);
            })
        });
    }
}
