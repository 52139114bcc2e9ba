//! Tells each finding that `fix` would cure of that. To be sure, it rewrites the model as `fix` would.

use hashbrown::HashSet;

use super::ModelFormat;
use super::job::{Goal, Job};
use super::workspace::Workspace;
use crate::graph::Graph;
use crate::read::{self, Source};
use crate::report::diagnostic::{Diagnostics, Severity};
use crate::{Checker, limits};

const HINT: &str = "`tosa-check fix` rewrites this";

/// `found` is what is wrong with `graph`, which was read from `source`.
pub fn with_hints(
    checker: &Checker,
    graph: Graph<'_>,
    source: Source<'_>,
    found: Diagnostics,
) -> Diagnostics {
    let errors = found.count_of(Severity::Error);
    let is_asked = (1..=limits::HINTED_FINDINGS).contains(&errors);
    let Some(left) = is_asked.then(|| sites_left(checker, graph, source)).flatten() else {
        return found;
    };
    found.filter_map(|diagnostic| {
        if !diagnostic.is_error() || diagnostic.site.is_none_or(|site| left.contains(&site.start)) {
            return Some(diagnostic);
        }
        let help =
            diagnostic.help.as_ref().map_or(HINT.to_owned(), |own| format!("{HINT}; or {own}"));
        Some(diagnostic.help(help))
    })
}

/// Where the sites start that `fix` leaves an error at. `None` if it would do nothing at all.
fn sites_left(checker: &Checker, graph: Graph<'_>, source: Source<'_>) -> Option<HashSet<usize>> {
    // Only text can hold other dialects, and only a second reading tells which values they use.
    let (graph, mentions) = if graph.has_foreign_operations() {
        drop(graph);
        let (document, mentions) = read::read_for_editing(checker.tables, source).ok()?;
        (document.graph, Some(mentions?))
    } else {
        (graph, None)
    };
    let targets = checker.targets_of(&graph).ok()?;
    let mut work = Workspace::new(graph, mentions.as_ref(), source.bytes.len());
    drop(mentions);
    let job = Job { checker, goal: Goal::Fix, format: ModelFormat::Mlir };
    let obstacles = job.rewrite(&mut work, &targets, false).ok()?.obstacles;
    (obstacles.unlisted_errors() == 0)
        .then(|| obstacles.error_sites().map(|site| site.start).collect())
}
