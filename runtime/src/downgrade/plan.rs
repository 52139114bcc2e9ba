//! Decides what becomes of each operation.

use hashbrown::{HashMap, HashSet};
use tosa_tables::tables::Constness;
use tosa_tables::validate::{Cause, Check};

use super::expand::{Added, Expander};
use crate::check::{self, Findings, Targets};
use crate::graph::{Builder, Graph, Node, NodeId, ValueId};
use crate::read::mlir::Mentions;
use crate::report::diagnostic::Diagnostic;

pub enum Fate {
    /// It passes the target as it is.
    Kept,
    Replaced(Vec<Added>),
    /// It is a constant, and what read it is rewritten so that nothing does.
    Removed,
    /// Only another target allows it, and for this reason it cannot be rewritten.
    Stuck(String),
    /// No target allows it.
    Faulty,
}

/// The fate of each of the file's nodes, and the findings that are left after them.
pub fn decide<'a>(
    graph: &mut Builder<'a>,
    mentions: &mut Mentions<'a>,
    targets: &Targets,
) -> (Vec<Fate>, Vec<Diagnostic>) {
    let mut findings = Findings::new(graph, false);
    let folds = check::run(graph, targets, &mut findings);
    let diagnostics = Vec::from_iter(findings.diagnostics.iter());
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let failing: HashSet<usize> =
        errors.filter_map(|diagnostic| Some(diagnostic.site?.start)).collect();

    let (ids, nodes): (Vec<NodeId>, Vec<Node>) =
        graph.nodes().map(|(id, node)| (id, *node)).unzip();
    let mut expander = Expander { graph, folds, mentions, validator: targets.default };
    let fate = |id: NodeId| {
        if !failing.contains(&expander.graph[id].site.start) {
            Fate::Kept
        } else if expander.is_sound(id) {
            expander.validator = *targets.of(&expander.graph[expander.graph[id].scope]);
            expander.expand(id).map_or_else(Fate::Stuck, Fate::Replaced)
        } else {
            Fate::Faulty
        }
    };
    let mut fates: Vec<Fate> = ids.into_iter().map(fate).collect();
    remove_dead_constants(graph, mentions, &mut fates);
    let diagnostics = remaining(diagnostics, &nodes, &fates);
    (fates, diagnostics)
}

/// A constant that nothing read in the first place is the author's, and stays.
fn remove_dead_constants(graph: &Graph<'_>, mentions: &Mentions<'_>, fates: &mut [Fate]) {
    let mut uses: HashMap<ValueId, usize> = HashMap::new();
    let operands = mentions.operand_names.keys().map(|link| graph.link(*link));
    let cast = graph.casts().iter().map(|cast| cast.from);
    for value in operands.chain(cast).chain(mentions.foreign_uses.iter().map(|(value, _)| *value)) {
        *uses.entry(value).or_default() += 1;
    }
    // Backwards, so that every reader of a value is settled before the operation that makes it.
    for ((_, node), fate) in graph.nodes().zip(fates).rev() {
        let is_dead =
            matches!(graph.linked(node.results), [result] if uses.get(result) == Some(&0));
        if is_dead && is_constant(node) && !matches!(fate, Fate::Faulty) {
            *fate = Fate::Removed;
        }
        let added = match fate {
            Fate::Replaced(added) => &added[..],
            Fate::Removed => &[],
            Fate::Kept | Fate::Stuck(_) | Fate::Faulty => continue,
        };
        for value in added.iter().flat_map(|added| graph.linked(added.node.operands)) {
            *uses.entry(*value).or_default() += 1;
        }
        for value in graph.linked(node.operands) {
            uses.entry(*value).and_modify(|count| *count = count.saturating_sub(1));
        }
    }
}

fn is_constant(node: &Node) -> bool {
    let mut outputs = node.operator.outputs.iter();
    outputs.all(|output| matches!(output.constness, Constness::Attribute(_) | Constness::Folded))
}

/// Drops the findings of the operations that go, and tells the others why they stay.
fn remaining(diagnostics: Vec<Diagnostic>, nodes: &[Node], fates: &[Fate]) -> Vec<Diagnostic> {
    let fate_at: HashMap<usize, &Fate> =
        nodes.iter().map(|node| node.site.start).zip(fates).collect();
    let settle =
        |diagnostic: Diagnostic| match diagnostic.site.and_then(|site| fate_at.get(&site.start)) {
            Some(Fate::Replaced(_) | Fate::Removed) => None,
            // No rewrite is meant to mend a `?`; the finding's own help says what does.
            Some(Fate::Stuck(reason))
                if diagnostic.cause.missing().is_some()
                    && diagnostic.check != Check::DynamicShape =>
            {
                // Without their cause, a report keeps apart the operations that lack the same thing.
                let message = format!("{}; {reason}", diagnostic.message);
                Some(Diagnostic { message, cause: Cause::Own, ..diagnostic })
            }
            _ => Some(diagnostic),
        };
    diagnostics.into_iter().filter_map(settle).collect()
}
