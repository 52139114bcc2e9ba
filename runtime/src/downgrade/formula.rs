//! Evaluates a downgrade's expressions over one operation.

use tosa_tables::rules::{Facts, Num, Truth};
use tosa_tables::tables::{Condition, ListFormula};
use tosa_tables::validate::Validator;

use crate::graph::{Folds, Graph, Node, Viewer};

/// One operation, which breaks no rule. An error says which expression has no value.
#[derive(Clone, Copy)]
pub struct Subject {
    pub node: Node,
    pub validator: Validator,
}

impl Subject {
    /// No condition is one that holds.
    pub fn meets(
        self,
        graph: &Graph<'_>,
        folds: &Folds,
        condition: Option<Condition>,
    ) -> Result<bool, String> {
        let Some(condition) = condition else { return Ok(true) };
        match self.with_facts(graph, folds, condition.evaluate) {
            Some(Truth::True) => Ok(true),
            Some(Truth::False) => Ok(false),
            _ => Err(unknown(condition.text)),
        }
    }

    pub fn list(
        self,
        graph: &Graph<'_>,
        folds: &Folds,
        formula: ListFormula,
    ) -> Result<Vec<Num>, String> {
        let mut items = Vec::new();
        self.with_facts(graph, folds, |facts| {
            (formula.evaluate)(facts, &mut |item| items.push(item))
        });
        let is_known = items.iter().all(|item| item.int().is_some());
        if is_known { Ok(items) } else { Err(unknown(formula.text)) }
    }

    fn with_facts<T>(
        self,
        graph: &Graph<'_>,
        folds: &Folds,
        read: impl FnOnce(&Facts<'_>) -> T,
    ) -> Option<T> {
        Viewer::new(graph, folds)
            .with_operation(&self.node, |operation| self.validator.with_facts(operation, read))
    }
}

fn unknown(expression: &str) -> String {
    format!("`{expression}` is unknown until the model runs")
}
