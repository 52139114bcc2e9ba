//! Compiles the expressions of `[[downgrades]]`, which may use every symbol of the operator.

use std::collections::BTreeMap;

use super::PlanBuilder;
use crate::language::Sort;
use crate::model::Formula;
use crate::syntax::{Code, Downgrade, Item, OperatorFile};

/// By the position of their text. One that has a mistake is absent.
pub type Formulas = BTreeMap<usize, Formula>;

pub fn compile(plan: &mut PlanBuilder<'_>, file: &OperatorFile) -> Formulas {
    let expressions = file.downgrades.iter().flat_map(expressions);
    expressions
        .filter_map(|(code, sort)| Some((code.span().start, plan.formula(&code, sort)?)))
        .collect()
}

fn expressions(downgrade: &Downgrade) -> impl Iterator<Item = (Code, Sort)> {
    let steps = downgrade.steps.values();
    let conditions = downgrade.when.iter().chain(steps.clone().flat_map(|step| &step.when));
    let lists = steps.flat_map(|step| {
        let written = step.attributes.values();
        let lists = written.filter(|value| matches!(value.get_ref(), Item::Text(_)));
        lists.filter_map(Item::code).chain(step.shape.clone())
    });
    conditions.map(|text| (text.clone(), Sort::Truth)).chain(lists.map(|text| (text, Sort::List)))
}
