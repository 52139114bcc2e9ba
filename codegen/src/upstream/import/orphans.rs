//! Finds the rules, limits and equations that an import leaves without something they mention.

use super::arguments::{holds, stale_keys};
use super::existing::Existing;
use crate::language::Expression;
use crate::upstream::common::{Argument, Names, Operator};

pub fn find(existing: &Existing<'_>, wanted: &Operator) -> Vec<String> {
    let (old, operator) = (existing.spec, &existing.checked.name);
    let before = old.arguments.iter().flat_map(|argument| names_of(argument, &argument.holds));
    let before: Names = before.chain(old.variables.iter().chain(&old.free).cloned()).collect();
    let lost = &before - &names_after(Some(existing), wanted);

    // A limit that the XML has dropped is removed, so only those that stay can be orphans.
    let limits = wanted.limits.iter().filter(|limit| old.limits.contains(limit));
    let limits =
        limits.map(|limit| (format!("limit `{}`", limit.of), mentioned(&limit.of).collect()));
    let orphan = |(what, names): (String, Names)| {
        let gone = Vec::from_iter(names.intersection(&lost).map(|name| format!("`{name}`")));
        (!gone.is_empty())
            .then(|| format!("{what} of `{operator}` is left without {}", gone.join(", ")))
    };
    existing.conditions().into_iter().chain(limits).filter_map(orphan).collect()
}

/// The names that an expression may use once the arguments are up to date.
pub fn names_after(existing: Option<&Existing<'_>>, wanted: &Operator) -> Names {
    let arguments = wanted.arguments.iter().flat_map(|new| {
        let old = existing.and_then(|existing| existing.spec.argument(&new.name));
        match old {
            Some(old)
                if old.category == new.category
                    && !stale_keys(old, new, wanted).contains(&"shape") =>
            {
                Vec::from_iter(names_of(old, &old.holds).chain(names_of(new, &[])))
            }
            _ => Vec::from_iter(names_of(new, holds(old, new, wanted))),
        }
    });
    let equations = existing.iter().flat_map(|existing| &existing.checked.equations);
    let others = wanted.variables.iter().chain(&wanted.free).chain(equations.map(|(name, _)| name));
    arguments.chain(others.cloned()).collect()
}

/// The argument, its elements and the dimensions that it names.
fn names_of<'a>(argument: &'a Argument, holds: &'a [String]) -> impl Iterator<Item = String> {
    let symbols = argument.shape.dimensions().iter().filter_map(|one| one.text.as_name());
    let symbols = symbols.filter(|symbol| *symbol != "_").map(str::to_owned);
    holds.iter().chain([&argument.name]).cloned().chain(symbols)
}

fn mentioned(expression: &Expression) -> impl Iterator<Item = String> {
    expression.names().map(str::to_owned)
}
