//! Writes a rewritten graph back into the MLIR text that it was read from. Every byte that need not
//! change stays as it is, operations of other dialects included.
//!
//! Each new node carries the site of the operation that it stands for, so the statement at a site is
//! printed again if any node there is new or gone. Outside those statements, only the types of values
//! and some of their names can change.

mod edits;
mod spelling;
mod statements;
mod types;
mod versions;

use std::io::Write;

use edits::Edits;
use spelling::Spellings;

use super::job::Goal;
use super::workspace::Workspace;
use crate::check::Targets;
use crate::graph::{Graph, Node, Value, ValueId};
use crate::read::mlir::{Mentions, Span, Statement};
use crate::write::Written;

/// What the editor needs of the graph as it was read.
pub struct Original {
    values: Vec<Value>,
    /// In order, each with its node. One from before TOSA 1.0 may have been read as several.
    statements: Vec<(Statement, Vec<Node>)>,
    /// Each place where an operand or an output is named, with its link and the value that it had.
    uses: Vec<(usize, ValueId, Span)>,
}

impl Original {
    pub fn of(graph: &Graph<'_>, mentions: &Mentions<'_>) -> Self {
        let mut nodes = Vec::from_iter(graph.nodes());
        nodes.sort_by_key(|(_, node)| node.site.start);
        let statements =
            nodes.chunk_by(|a, b| a.1.site.start == b.1.site.start).filter_map(|group| {
                let statement =
                    group.iter().find_map(|(id, _)| mentions.statements.get(id.index()))?;
                let nodes = group.iter().map(|(_, node)| **node).collect();
                Some((statement.clone(), nodes))
            });
        let uses = mentions
            .operand_names
            .iter()
            .map(|(link, span)| (link, graph.link(link), span.clone()));
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_key(|(.., span)| span.start);
        Self { values: graph.values().to_vec(), statements: statements.collect(), uses }
    }
}

pub struct Editor<'e, 'a> {
    spellings: Spellings<'e, 'a>,
    edits: Edits<'e>,
}

impl<'e, 'a> Editor<'e, 'a> {
    pub fn new(
        text: &'e [u8],
        work: &'e Workspace<'a>,
        mentions: Mentions<'a>,
        original: &'e Original,
    ) -> Self {
        let mut edits = Edits::new(text);
        Self { spellings: Spellings::new(text, work, mentions, original, &mut edits), edits }
    }

    pub fn write(mut self, targets: &Targets, goal: Goal, out: &mut impl Write) -> Written {
        let Self { spellings, edits } = &mut self;
        let targets = Some(targets).filter(|_| goal != Goal::Infer);
        let replaced = statements::restate(spellings, targets, edits)?;
        types::restate(spellings, &replaced, edits);
        versions::restate_functions(spellings, edits);
        targets
            .into_iter()
            .for_each(|targets| versions::restate_targets(spellings, targets, edits));
        self.edits.write(out)
    }
}
