//! Compiles the rules of devices. They may use every symbol of the operator, and hide any.

use super::PlanBuilder;
use crate::check::SpecChecker;
use crate::check::restrictions::Limits;
use crate::language::Sort;
use crate::model::{Expr, Require, RuleKind, Step};
use crate::syntax::{Code, DeviceRule, Entries};

pub fn device_plan(
    checker: &mut SpecChecker,
    operator: usize,
    limits: &Limits,
    equations: &Entries<Code>,
    rules: &[DeviceRule],
) -> Vec<Step> {
    let symbols = checker.symbols.get(&operator).cloned().unwrap_or_default();
    let mut plan = PlanBuilder::new(checker, symbols, equations);
    for (name, value) in limits.iter().filter(|(name, _)| !equations.contains_key(&***name)) {
        plan.define(name, Sort::Number.of(Expr::Int(*value)));
    }
    for rule in rules {
        if let Some((holds, message)) = plan.condition(&rule.require, &rule.message) {
            let (id, kind) = (rule.id.to_string(), RuleKind::Device);
            let require =
                Require { id, kind, holds, message, unless: None, since: None, until: None };
            plan.push(Step::Require(require));
        }
    }
    plan.finish()
}
