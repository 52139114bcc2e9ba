//! Compiles the rules of devices. They may use every symbol of the operator, and hide any.

use std::collections::BTreeMap;

use super::{Planner, without_dead_lets};
use crate::check::SpecChecker;
use crate::check::restrictions::Limits;
use crate::language::{Scope, Sort};
use crate::model::{Expr, Require, RuleKind, Step};
use crate::syntax::{DeviceRule, Entries, OperatorFile, Text};

/// An operator's names, and the steps that bind them.
#[derive(Clone, Default)]
pub struct Symbols {
    scope: Scope,
    list_steps: BTreeMap<String, usize>,
    lets: Vec<Step>,
}

impl Planner<'_> {
    pub(super) fn bound_symbols(&self) -> Symbols {
        let lets = self.steps.iter().filter(|step| matches!(step, Step::Let { .. }));
        Symbols {
            scope: self.scope.clone(),
            list_steps: self.list_steps.clone(),
            lets: lets.cloned().collect(),
        }
    }
}

impl SpecChecker {
    pub(in crate::check) fn device_plan(
        &mut self,
        operator: usize,
        limits: &Limits,
        equations: Entries<Text>,
        rules: &[DeviceRule],
    ) -> Vec<Step> {
        let Symbols { scope, list_steps, lets } =
            self.symbols.get(&operator).cloned().unwrap_or_default();
        let file = OperatorFile { equations, ..OperatorFile::default() };
        let mut planner =
            Planner { scope, list_steps, steps: lets, ..Planner::new(self, operator, &file) };
        for (name, value) in limits {
            planner.scope.hide(name);
            let local = planner.scope.bind(name, Sort::Number);
            planner.steps.push(Step::Let { local, value: Expr::Int(*value) });
        }
        for name in file.equations.keys() {
            planner.scope.hide(name.get_ref());
            planner.symbols.insert(name.to_string(), name.span());
        }
        let texts = rules
            .iter()
            .flat_map(|rule| [&rule.require, &rule.message])
            .chain(file.equations.values());
        texts.flat_map(parameters).for_each(|name| planner.scope.hide(name));
        for rule in rules {
            if let Some((holds, message)) = planner.condition(&rule.require, &rule.message) {
                let (id, kind) = (rule.id.to_string(), RuleKind::Device);
                let require =
                    Require { id, kind, holds, message, unless: None, since: None, until: None };
                planner.steps.push(Step::Require(require));
            }
        }
        without_dead_lets(planner.steps)
    }
}

/// Of its closures. A rule for many operators cannot know which names each has taken.
fn parameters(text: &Text) -> impl Iterator<Item = &str> {
    let arguments = text.get_ref().split(',').skip(1);
    arguments.filter_map(|argument| {
        Some(argument.trim_start().strip_prefix('|')?.split_once('|')?.0.trim())
    })
}
