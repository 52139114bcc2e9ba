//! Shows the rules of one operation those next to it.

use tosa_tables::Operation;
use tosa_tables::rules::{self, Relation};
use tosa_tables::tables::Operator;
use tosa_tables::validate::Side;

use super::{Folds, Graph, Node, ValueId, Viewer};

/// What the rules of one node see of the graph.
pub(super) struct Around<'g> {
    pub graph: &'g Graph<'g>,
    pub folds: &'g Folds,
    pub node: &'g Node,
}

impl Around<'_> {
    fn value(&self, side: Side, index: usize) -> ValueId {
        let run = if side == Side::Inputs { self.node.operands } else { self.node.results };
        self.graph.linked(run)[index]
    }
}

impl rules::Neighbours for Around<'_> {
    fn use_count(&self, side: Side, index: usize) -> usize {
        self.graph.use_count(self.value(side, index))
    }

    fn visit(
        &self,
        relation: Relation,
        (side, index): (Side, usize),
        operator: &Operator,
        visit: &mut dyn FnMut(&Operation<'_>),
    ) {
        let (graph, value) = (self.graph, self.value(side, index));
        let producer = graph.producer(value);
        let related = match relation {
            Relation::Takes => graph.users(value),
            Relation::Gives => producer.as_slice(),
        };
        let mut viewer = Viewer::new(graph, self.folds);
        for node in
            related.iter().map(|id| &graph[*id]).filter(|node| node.operator.name == operator.name)
        {
            viewer.with_operation(node, &mut *visit);
        }
    }
}
