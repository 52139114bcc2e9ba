//! Compiles the expressions of `[[downgrades]]`, which may use every symbol of the operator.

use std::collections::{BTreeMap, BTreeSet};

use super::Planner;
use crate::language::Sort;
use crate::model::{Formula, Step};
use crate::syntax::{Downgrade, Item, Text};

/// By the position of their text. One that has a mistake is absent.
pub type Formulas = BTreeMap<usize, Formula>;

impl Planner<'_> {
    pub(super) fn formulas(&mut self) -> Formulas {
        let expressions = self.file.downgrades.iter().flat_map(expressions);
        expressions
            .filter_map(|(text, sort)| Some((text.span().start, self.formula(&text, sort)?)))
            .collect()
    }

    fn formula(&mut self, text: &Text, sort: Sort) -> Option<Formula> {
        let value = self.expression(text, Some(sort))?.expr;
        let (mut needed, mut lets) = (BTreeSet::new(), Vec::new());
        value.for_each_local(&mut |name| _ = needed.insert(name));
        for step in self.steps.iter().rev() {
            if let Step::Let { local, value } = step
                && needed.remove(local.name.as_str())
            {
                value.for_each_local(&mut |name| _ = needed.insert(name));
                lets.push((local.clone(), value.clone()));
            }
        }
        lets.reverse();
        Some(Formula { text: text.to_string(), lets, value })
    }
}

fn expressions(downgrade: &Downgrade) -> impl Iterator<Item = (Text, Sort)> {
    let steps = downgrade.steps.values();
    let conditions = downgrade.when.iter().chain(steps.clone().flat_map(|step| &step.when));
    let lists = steps.flat_map(|step| {
        let written = step.attributes.values();
        let lists = written.filter(|value| matches!(value.get_ref(), Item::Text(_)));
        lists.filter_map(Item::text).chain(step.shape.clone())
    });
    conditions.map(|text| (text.clone(), Sort::Truth)).chain(lists.map(|text| (text, Sort::List)))
}
