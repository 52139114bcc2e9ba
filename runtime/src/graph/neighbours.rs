//! Which operation gives each value, and which take it. Few checks ask, so it is worked out on demand.

use super::{Graph, NodeId, ValueId};

pub(super) struct Neighbours {
    producers: Vec<Option<NodeId>>,
    /// Where each value's users start, and after the last value, where they end.
    starts: Vec<u32>,
    users: Vec<NodeId>,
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
        Self { producers, starts, users }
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
