//! Compiles `[[rules]]` and `[[limits]]`.

use std::collections::BTreeSet;

use super::Planner;
use crate::check::names::{Namespace, Style, vet};
use crate::language::{Sort, identifiers};
use crate::model::{self, Expr, Fact, Message, OfNumber, Part, Require, RuleKind, Step};
use crate::syntax::{self, Text};

/// The names inside the braces of a message.
fn shown_names(message: &Text) -> impl Iterator<Item = &str> {
    message
        .get_ref()
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split_once('}'))
        .flat_map(|(inside, _)| identifiers(inside))
}

impl Planner<'_> {
    /// Compiles those that mention one of the `late` symbols, or those that do not.
    pub(super) fn rules(&mut self, late: &BTreeSet<String>, want_late: bool) {
        let file = self.file;
        let mut ids = Namespace::default();
        for id in
            file.rules.iter().map(|rule| &rule.id).chain(file.limits.iter().map(|limit| &limit.id))
        {
            vet(&mut self.checker.diagnostics, "a rule", id, Style::Id);
            ids.claim(&mut self.checker.diagnostics, id);
        }
        for rule in &file.rules {
            if identifiers(rule.require.get_ref())
                .chain(shown_names(&rule.message))
                .any(|name| late.contains(name))
                == want_late
            {
                let rule = self.rule(rule);
                self.operator().rules.extend(rule);
            }
        }
        for limit in &file.limits {
            if limit
                .of
                .iter()
                .flat_map(|text| identifiers(text.get_ref()))
                .any(|name| late.contains(name))
                == want_late
            {
                let limit = self.limit(limit);
                self.operator().limits.extend(limit);
            }
        }
    }

    pub(super) fn condition(&mut self, require: &Text, message: &Text) -> Option<(Expr, Message)> {
        let holds = self.expression(require, Some(Sort::Truth));
        let message = self.compiler(shown_names(message))?.message(message);
        Some((holds?.expr, message?))
    }

    fn rule(&mut self, rule: &syntax::Rule) -> Option<model::Rule> {
        let condition = self.condition(&rule.require, &rule.message);
        let unless = rule.unless.as_ref().and_then(|name| self.checker.feature(name));
        let [since, until] = [&rule.since, &rule.until]
            .map(|name| name.as_ref().and_then(|name| self.checker.version(name)));
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            self.checker.diagnostics.error(rule.id.span(), "this rule ends before it begins");
        }
        let (id, kind, (holds, message)) = (rule.id.to_string(), rule.kind, condition?);
        self.steps.push(Step::Require(Require {
            id: id.clone(),
            kind,
            holds,
            message,
            unless,
            since,
            until,
        }));
        Some(model::Rule {
            id,
            kind,
            require: rule.require.to_string(),
            message: rule.message.to_string(),
            help: rule.help.clone(),
            unless,
            since,
            until,
        })
    }

    fn limit(&mut self, limit: &syntax::Limit) -> Option<model::Limit> {
        let max = self.checker.limit(&limit.max)?;
        let bound = Expr::Fact(Fact::Limit(max.0));
        for text in &limit.of {
            let Some(value) = self.expression(text, Some(Sort::Number)).map(|typed| typed.expr)
            else {
                continue;
            };
            let message = vec![
                Part::Text(format!("{text} is ")),
                Part::Value(value.clone()),
                Part::Text("; level ".into()),
                Part::Value(Expr::Fact(Fact::Level)),
                Part::Text(" allows at most ".into()),
                Part::Value(bound.clone()),
                Part::Text(format!(" ({})", limit.max)),
            ];
            let holds = value.call(OfNumber::AtMost, [bound.clone()]);
            let (id, kind) = (limit.id.to_string(), RuleKind::Level);
            self.steps.push(Step::Require(Require {
                id,
                kind,
                holds,
                message,
                unless: None,
                since: None,
                until: None,
            }));
        }
        Some(model::Limit {
            id: limit.id.to_string(),
            max,
            of: limit.of.iter().map(Text::to_string).collect(),
            help: limit.help.clone(),
        })
    }
}
