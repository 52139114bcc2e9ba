//! Compiles `[[rules]]` and `[[limits]]`.

use super::PlanBuilder;
use crate::check::names::{Namespace, Style, vet};
use crate::diagnostic::Diagnostics;
use crate::language::Sort;
use crate::model::{self, Expr, Fact, OfNumber, Part, Require, RuleKind, Step};
use crate::syntax::{self, OperatorFile};

pub fn vet_ids(diagnostics: &mut Diagnostics, file: &OperatorFile) {
    let (rules, mut ids) = (file.rules.iter().map(|rule| &rule.id), Namespace::default());
    for id in rules.chain(file.limits.iter().map(|limit| &limit.id)) {
        vet(diagnostics, "a rule", id, Style::Id);
        ids.claim(diagnostics, id);
    }
}

/// Adds to the operator at `index` each rule and limit whose names pass `is_due`.
pub fn compile(
    plan: &mut PlanBuilder<'_>,
    index: usize,
    file: &OperatorFile,
    is_due: impl Fn(&[&str]) -> bool,
) {
    for written in &file.rules {
        let names = written.require.get_ref().names().chain(written.message.get_ref().names());
        if is_due(&Vec::from_iter(names)) {
            let rule = rule(plan, written);
            plan.checker.model.operators[index].rules.extend(rule);
        }
    }
    for written in &file.limits {
        if is_due(&Vec::from_iter(written.of.iter().flat_map(|of| of.get_ref().names()))) {
            let limit = limit(plan, written);
            plan.checker.model.operators[index].limits.extend(limit);
        }
    }
}

fn rule(plan: &mut PlanBuilder<'_>, rule: &syntax::Rule) -> Option<model::Rule> {
    let condition = plan.condition(&rule.require, &rule.message);
    let unless = rule.unless.as_ref().and_then(|name| plan.checker.feature(name));
    let [since, until] = [&rule.since, &rule.until]
        .map(|name| name.as_ref().and_then(|name| plan.checker.version(name)));
    if since.zip(until).is_some_and(|(since, until)| since > until) {
        plan.checker.diagnostics.error(rule.id.span(), "this rule ends before it begins");
    }
    let (id, kind, (holds, message)) = (rule.id.to_string(), rule.kind, condition?);
    let require = Require { id: id.clone(), kind, holds, message, unless, since, until };
    plan.push(Step::Require(require));
    let (require, message) = (rule.require.get_ref().clone(), rule.message.get_ref().clone());
    Some(model::Rule { id, kind, require, message, help: rule.help.clone(), unless, since, until })
}

fn limit(plan: &mut PlanBuilder<'_>, limit: &syntax::Limit) -> Option<model::Limit> {
    let max = plan.checker.limit(&limit.max)?;
    let bound = Expr::Fact(Fact::Limit(max.0));
    for of in &limit.of {
        let Some(value) = plan.expression(of, Some(Sort::Number)) else { continue };
        let message = vec![
            Part::Text(format!("{of} is ")),
            Part::Value(value.expr.clone()),
            Part::Text("; level ".into()),
            Part::Value(Expr::Fact(Fact::Level)),
            Part::Text(" allows at most ".into()),
            Part::Value(bound.clone()),
            Part::Text(format!(" ({})", limit.max)),
        ];
        let holds = value.expr.call(OfNumber::AtMost, [bound.clone()]);
        let (id, kind) = (limit.id.to_string(), RuleKind::Level);
        let require = Require { id, kind, holds, message, unless: None, since: None, until: None };
        plan.push(Step::Require(require));
    }
    let of = limit.of.iter().map(|of| of.get_ref().clone()).collect();
    Some(model::Limit { id: limit.id.to_string(), max, of, help: limit.help.clone() })
}
