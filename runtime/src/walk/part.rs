//! One graph of a model, with what a walk asks of it and the graph does not keep.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::{ModelOperation, ModelValue};
use crate::check;
use crate::graph::{Attribute, Folds, Graph, NodeId, Run, ScopeId, ValueId};
use crate::printable::printable;
use crate::read::Document;
use crate::report::location::{Locate, Location, Origin};
use crate::report::{Finding, Report};

pub struct Part<'a> {
    pub name: Option<String>,
    pub graph: Graph<'a>,
    pub folds: Folds,
    /// By node.
    pub notes: Vec<Notes>,
    /// The list attributes as plain integers, each at its range of the graph's pool.
    pub ints: Vec<i64>,
    /// The operation that has each nested graph.
    pub owners: HashMap<ScopeId, NodeId>,
    pub casts: Casts,
    /// The outputs of functions and nested graphs, from before any cast.
    pub outputs: HashSet<ValueId>,
    /// The index in the whole model of its first operation, and of its first value.
    firsts: (usize, usize),
}

/// What is known of one operation beside its node.
#[derive(Default)]
pub struct Notes {
    /// In the whole model.
    pub index: usize,
    pub origin: Origin,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

/// A `tensor.cast` gives a tensor a second value. A walk sees through it.
#[derive(Default)]
pub struct Casts {
    sources: HashMap<ValueId, ValueId>,
    copies: HashMap<ValueId, Vec<ValueId>>,
}

impl Casts {
    fn of(graph: &Graph<'_>) -> Self {
        let mut casts = Self::default();
        for cast in graph.casts() {
            let source = casts.source(cast.from);
            casts.sources.insert(cast.to, source);
            casts.copies.entry(source).or_default().push(cast.to);
        }
        casts
    }

    /// The value from before any cast.
    pub fn source(&self, value: ValueId) -> ValueId {
        self.sources.get(&value).copied().unwrap_or(value)
    }

    /// Every value that is the same tensor.
    pub fn all(&self, value: ValueId) -> impl Iterator<Item = ValueId> {
        let source = self.source(value);
        [source].into_iter().chain(self.copies.get(&source).into_iter().flatten().copied())
    }
}

impl<'a> Part<'a> {
    pub fn new(document: Document<'a>, report: &Report, firsts: (usize, usize)) -> Self {
        let Document { graph, mut locator } = document;
        let (_, folds) = check::operations(&graph, &check::most_lenient(graph.tables).into());
        let mut notes = notes(&graph, &mut *locator, report);
        for (position, id) in graph.schedule().iter().enumerate() {
            notes[id.index()].index = firsts.0 + position;
        }
        let (mut ints, mut owners) = (Vec::new(), HashMap::new());
        for (id, node) in graph.nodes() {
            for attribute in graph.attributes_of(node) {
                match *attribute {
                    Attribute::Graph(nested) => _ = owners.entry(nested).or_insert(id),
                    Attribute::Integers(run) => {
                        ints.resize(ints.len().max(run.range().end), 0);
                        let items = ints[run.range()].iter_mut().zip(graph.integers(run));
                        items.for_each(|(int, item)| *int = item.int().unwrap_or_default());
                    }
                    _ => {}
                }
            }
        }
        let casts = Casts::of(&graph);
        let outputs = graph.scopes().iter().flat_map(|scope| graph.linked(scope.outputs));
        let outputs = outputs.map(|value| casts.source(*value)).collect();
        let name = report.part().map(str::to_owned);
        Self { name, graph, folds, notes, ints, owners, casts, outputs, firsts }
    }

    /// Their indices in the whole model.
    pub fn operations(&self) -> Range<usize> {
        self.firsts.0..self.firsts.0 + self.graph.schedule().len()
    }

    pub fn values(&self) -> Range<usize> {
        self.firsts.1..self.firsts.1 + self.graph.values().len()
    }

    pub fn operation_at(&self, index: usize) -> ModelOperation<'_> {
        ModelOperation { part: self, id: self.graph.schedule()[index - self.firsts.0] }
    }

    pub fn value_at(&self, index: usize) -> ModelValue<'_> {
        ModelValue { part: self, id: ValueId::at(index - self.firsts.1) }
    }

    pub fn linked(&self, run: Run) -> impl ExactSizeIterator<Item = ModelValue<'_>> + Clone {
        self.graph.linked(run).iter().map(|id| ModelValue { part: self, id: *id })
    }
}

/// How a finding names its operation: a line and a column, or a block and an index, and the operator.
type Place<'p> = (Option<(usize, usize)>, Option<String>, Option<usize>, &'p str);

/// Gives each operation its origin and its findings.
fn notes(graph: &Graph<'_>, locator: &mut dyn Locate, report: &Report) -> Vec<Notes> {
    let mut listed: HashMap<Place<'_>, [Vec<Finding>; 2]> = HashMap::new();
    for (list, findings) in [report.findings(), report.warnings()].into_iter().enumerate() {
        for finding in findings {
            let (line, block) = (finding.line().zip(finding.column()), finding.block());
            let op = finding.op().unwrap_or_default();
            let place = (line, block.map(str::to_owned), finding.operator_index(), op);
            listed.entry(place).or_default()[list].push(finding.clone());
        }
    }
    let mut notes = Vec::from_iter(graph.nodes().map(|_| Notes::default()));
    // A locator is quickest in the order of the file.
    let mut nodes = Vec::from_iter(graph.nodes());
    nodes.sort_by_key(|(_, node)| node.site.start);
    for (id, node) in nodes {
        let Location { line, operator, origin } = locator.locate(node.site);
        let index = operator.as_ref().and_then(|place| place.index).filter(|_| line.is_none());
        let block = operator.map(|place| printable(place.block));
        let [findings, warnings] =
            listed.remove(&(line, block, index, node.operator.name)).unwrap_or_default();
        notes[id.index()] = Notes { index: 0, origin, findings, warnings };
    }
    notes
}
