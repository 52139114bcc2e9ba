//! Runs the validator over a whole graph. Checks know no file format.

mod findings;
mod precedents;
mod requires;
mod variables;

pub use findings::Findings;
use precedents::Precedents;
pub use requires::{least_targets, nearest_target};
use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::{Observer, Validator};
pub use variables::read_shapes;

use crate::graph::{Graph, Node, Viewer};

/// An observer of one operation after another.
pub trait Pass: Observer {
    fn begin(&mut self, node: &Node);

    /// The sizes of the shape that the present operation has folded to so far.
    fn folded(&mut self) -> &mut Vec<Num>;

    /// A count that grows with each thing that would have to be said again of a second operation.
    fn reported(&self) -> usize {
        0
    }
}

pub fn run(graph: &Graph<'_>, validator: &Validator, pass: &mut impl Pass) {
    let mut viewer = Viewer::new(graph);
    let mut precedents = Precedents::new(graph);
    for node in &graph.nodes {
        precedents.unless_settled(node, || {
            let before = pass.reported();
            visit(graph, &mut viewer, node, validator, pass);
            pass.reported() == before && pass.folded().is_empty()
        });
    }
    variables::check(graph, pass);
}

/// Validates one node, and records its value if it is a shape that folds.
#[inline]
pub fn visit(
    graph: &Graph<'_>,
    viewer: &mut Viewer<'_>,
    node: &Node,
    validator: &Validator,
    pass: &mut impl Pass,
) {
    pass.begin(node);
    pass.folded().clear();
    viewer.with_operation(node, |operation| validator.validate(node.operator, operation, pass));
    if let [result] = graph.linked(node.results) {
        graph[graph[*result].constant].fill(pass.folded());
    }
}
