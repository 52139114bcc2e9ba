//! Checks a level. The first one names the limits.

use crate::check::SpecChecker;
use crate::check::names::{Namespace, Style, find, vet};
use crate::model;
use crate::syntax::{self, Text};

pub fn declare(checker: &mut SpecChecker, name: Text, level: syntax::Level) {
    if checker.model.levels.is_empty() {
        let mut names = Namespace::default();
        for limit in level.limits.keys() {
            vet(&mut checker.diagnostics, "a limit", limit, Style::Upper);
            names.claim_loosely(&mut checker.diagnostics, limit);
            checker.model.limits.push(limit.get_ref().clone());
        }
        for needed in ["MAX_RANK", "MAX_LOG2_SIZE"]
            .into_iter()
            .filter(|needed| !level.limits.contains_key(*needed))
        {
            checker.diagnostics.error(name.span(), format!("the first level must give {needed}"));
        }
    }
    if let Some(first) = checker.model.levels.first().filter(|_| name.get_ref() == "none") {
        let message =
            format!("level `{}` comes before `none`, and so would be the default", first.name);
        checker
            .diagnostics
            .error(name.span(), message)
            .help("declare it later; files are read in the order of their paths");
    }
    let earlier = checker.model.levels.iter().map(|level| &level.name);
    let like = level
        .like
        .as_ref()
        .and_then(|like| find(&mut checker.diagnostics, "earlier level", like, earlier));
    let mut values: Vec<Option<i64>> = match like {
        Some(like) => checker.model.levels[like].limits.iter().copied().map(Some).collect(),
        None => vec![None; checker.model.limits.len()],
    };
    for (limit, value) in &level.limits {
        let most = if limit.get_ref() == "MAX_LOG2_SIZE" { 63 } else { i64::MAX };
        if !(0..=most).contains(value.get_ref()) {
            checker.diagnostics.error(value.span(), format!("{limit} must be from 0 to {most}"));
        }
        if let Some(id) = checker.limit(limit) {
            values[id.0] = Some(*value.get_ref());
        }
    }
    for (limit, _) in checker.model.limits.iter().zip(&values).filter(|(_, value)| value.is_none())
    {
        checker
            .diagnostics
            .error(name.span(), format!("level `{name}` lacks {limit}"))
            .help("give it, or name a level that this one is `like`");
    }
    let limits = values.into_iter().map(Option::unwrap_or_default).collect();
    checker.model.levels.push(model::Level {
        name: name.into_inner(),
        summary: level.summary,
        limits,
    });
}
