//! Which operation gives each value, and which take it. Few checks ask, so it is worked out on demand.

use tosa_tables::Operation;
use tosa_tables::rules::{self, Relation};
use tosa_tables::tables::Operator;
use tosa_tables::validate::Side;

use super::{Folds, Graph, Node, NodeId, ValueId, Viewer};

#[derive(Clone)]
pub(super) struct Neighbours {
    producers: Vec<Option<NodeId>>,
    /// Where each value's users start, and after the last value, where they end.
    starts: Vec<u32>,
    users: Vec<NodeId>,
    /// Each value that is an output of a scope or is cast, once for each time, in order.
    leaving: Vec<ValueId>,
}

impl Neighbours {
    fn of(graph: &Graph<'_>) -> Self {
        let mut producers = vec![None; graph.values.len()];
        let mut starts = vec![0; graph.values.len() + 1];
        for (id, node) in graph.nodes() {
            graph.linked(node.results).iter().for_each(|value| producers[value.index()] = Some(id));
            graph.linked(node.operands).iter().for_each(|value| starts[value.index()] += 1);
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        // Each entry is now the end of its value's users, and is counted down to their start.
        let mut users = vec![NodeId(0); starts[graph.values.len()] as usize];
        for (id, node) in graph.nodes().rev() {
            for value in graph.linked(node.operands) {
                starts[value.index()] -= 1;
                users[starts[value.index()] as usize] = id;
            }
        }
        let outputs = graph.scopes.iter().flat_map(|scope| graph.linked(scope.outputs));
        let mut leaving =
            Vec::from_iter(outputs.copied().chain(graph.casts.iter().map(|cast| cast.from)));
        leaving.sort_unstable();
        Self { producers, starts, users, leaving }
    }
}

impl Graph<'_> {
    fn neighbours(&self) -> &Neighbours {
        self.neighbours.get_or_init(|| Neighbours::of(self))
    }

    pub fn producer(&self, value: ValueId) -> Option<NodeId> {
        *self.neighbours().producers.get(value.index())?
    }

    /// The operations that take `value`, once for each time that they do, in the order of the file.
    pub fn users(&self, value: ValueId) -> &[NodeId] {
        let Neighbours { starts, users, .. } = self.neighbours();
        match starts.get(value.index()..value.index() + 2) {
            Some(&[start, end]) => &users[start as usize..end as usize],
            _ => &[],
        }
    }
}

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
        let (value, leaving) = (self.value(side, index), &self.graph.neighbours().leaving);
        let others = leaving.partition_point(|one| *one <= value)
            - leaving.partition_point(|one| *one < value);
        self.graph.users(value).len() + others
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
