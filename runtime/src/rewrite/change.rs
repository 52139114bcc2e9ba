//! What `fix` did, for its report.

use std::fmt;

use tosa_tables::validate::Validator;

use super::cost::{Work, constant_bytes};
use super::workspace::{Edit, Workspace};
use crate::graph::{Graph, NodeId};
use crate::printable::printable;
use crate::report::diagnostic::Site;
use crate::report::location::Locate;

/// The id and the summary of a rewrite.
pub type Note = (&'static str, &'static str);

/// A change before it is placed in its file. Each pair is before and after.
pub struct Applied {
    site: Site,
    op: &'static str,
    pub rewrites: Vec<Note>,
    multiplications: [u64; 2],
    constant_bytes: [u64; 2],
    pub steps: [u64; 2],
}

impl Applied {
    /// One that changes no cost.
    pub fn plain(site: Site, op: &'static str, note: Note) -> Self {
        let [multiplications, constant_bytes, steps] = Default::default();
        Self { site, op, rewrites: vec![note], multiplications, constant_bytes, steps }
    }

    /// What the reader did, if the model is from before the first version.
    pub fn upgrade(graph: &Graph<'_>) -> Option<Self> {
        let site = graph.defects().iter().find(|it| it.is_cured_by_writing())?.site?;
        let summary = "Writes this and every other operation from before TOSA 1.0 in today's form.";
        Some(Self::plain(site, "", ("upgrade", summary)))
    }

    /// What was done since `mark`, for the sake of `node`.
    pub fn since(work: &Workspace<'_>, mark: usize, node: NodeId, validator: Validator) -> Self {
        let mut rewrites = Vec::new();
        for edit in work.since(mark) {
            if let Edit::Note(note) = *edit
                && !rewrites.contains(&note)
            {
                rewrites.push(note);
            }
        }
        let changed = work.changes_since(mark);
        let costs = changed.each_ref().map(|nodes| Work::of_all(work, nodes, validator));
        Self {
            site: work.graph[node].site,
            op: work.graph[node].operator.name,
            rewrites,
            multiplications: costs.map(|cost| cost.multiplications),
            constant_bytes: changed.each_ref().map(|nodes| constant_bytes(work, nodes)),
            steps: costs.map(|cost| cost.steps),
        }
    }
}

/// What [`Checker::fix`](crate::Checker::fix) did to one operation, or to the model as a whole.
#[derive(Clone, Debug)]
pub struct Change {
    op: &'static str,
    layer: Option<String>,
    line: Option<usize>,
    operator_index: Option<usize>,
    rewrites: Vec<Note>,
    multiplications: [u64; 2],
    constant_bytes: [u64; 2],
}

impl Change {
    pub(crate) fn list(mut applied: Vec<Applied>, locator: &mut dyn Locate) -> Vec<Self> {
        applied.sort_by_key(|applied| applied.site.start);
        let change = |Applied { site, op, rewrites, multiplications, constant_bytes, .. }| {
            let location = locator.locate(site);
            Self {
                op,
                layer: location.origin.layer.map(|layer| printable(&*layer)),
                line: location.line.map(|(line, _)| line),
                operator_index: location.operator.and_then(|place| place.index),
                rewrites,
                multiplications,
                constant_bytes,
            }
        };
        applied.into_iter().map(change).collect()
    }

    /// The operator that was rewritten, without `tosa.`. It is empty for a change to the whole model.
    pub fn op(&self) -> &str {
        self.op
    }

    /// The framework's name for the layer, if the model tells it.
    pub fn layer(&self) -> Option<&str> {
        self.layer.as_deref()
    }

    /// In MLIR text, the line of the original, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The ids of the rewrites: the one that was applied to the operation, then those applied to its steps.
    pub fn rewrites(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rewrites.iter().map(|(id, _)| *id)
    }

    /// How many multiplications the operations that changed take, before and after.
    pub fn multiplications(&self) -> (u64, u64) {
        self.multiplications.into()
    }

    /// The size in bytes of the constants that they read, before and after.
    pub fn constant_bytes(&self) -> (u64, u64) {
        self.constant_bytes.into()
    }
}

/// The place and the operator on one line, then a line for each rewrite, and one for the costs.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            self.line.map(|line| format!("line {line}")),
            self.operator_index.map(|index| format!("operator {index}")),
            Some(self.op.to_owned()).filter(|op| !op.is_empty()),
            self.layer.as_ref().map(|layer| format!("layer {layer}")),
        ];
        let place = words.into_iter().flatten().reduce(|all, word| format!("{all}, {word}"));
        f.write_str(place.as_deref().unwrap_or("the model"))?;
        for (id, summary) in &self.rewrites {
            write!(
                f,
                "\n  {id}{}{}",
                if summary.is_empty() { "" } else { ": " },
                printable(*summary)
            )?;
        }
        let ([before, after], [old_bytes, new_bytes]) = (self.multiplications, self.constant_bytes);
        if [before, after, old_bytes, new_bytes] != [0; 4] {
            write!(
                f,
                "\n  multiplications {before} -> {after}; constants {old_bytes} -> {new_bytes} bytes"
            )?;
        }
        Ok(())
    }
}
