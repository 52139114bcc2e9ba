//! Which operation gives each value, and which take it. Few checks ask, so it is worked out on demand.
//!
//! The users of all values are in one array, as in a sparse matrix. A rewrite attaches and detaches
//! operations, and a value whose users it changes gets a list of its own.

use hashbrown::HashMap;

use super::{Graph, Node, NodeId, ValueId};

#[derive(Clone)]
pub(super) struct Uses {
    producers: Vec<Option<NodeId>>,
    /// Where each value's users start, and after the last value, where they end.
    starts: Vec<u32>,
    users: Vec<NodeId>,
    /// Each value that is an output of a scope or is cast, once for each time, in order.
    leaving: Vec<ValueId>,
    changed: HashMap<ValueId, Users>,
}

/// A list from which a user can be taken in constant time, however many there are.
#[derive(Clone, Default)]
struct Users {
    nodes: Vec<NodeId>,
    /// Where each node is among them. One that takes the value twice is there twice.
    places: HashMap<NodeId, Vec<usize>>,
}

impl Uses {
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
        Self { producers, starts, users, leaving, changed: HashMap::new() }
    }

    fn first_users(&self, value: ValueId) -> &[NodeId] {
        match self.starts.get(value.index()..value.index() + 2) {
            Some(&[start, end]) => &self.users[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Makes the node the producer of its results and a user of its operands, or no longer so.
    pub fn set_attached(&mut self, id: NodeId, node: &Node, links: &[ValueId], is_attached: bool) {
        for result in &links[node.results.range()] {
            self.producers.resize(self.producers.len().max(result.index() + 1), None);
            self.producers[result.index()] = is_attached.then_some(id);
        }
        for &operand in &links[node.operands.range()] {
            let mut users = self.changed.remove(&operand).unwrap_or_else(|| {
                let mut users = Users::default();
                self.first_users(operand).iter().for_each(|user| users.add(*user));
                users
            });
            if is_attached {
                users.add(id)
            } else {
                users.remove(id)
            }
            self.changed.insert(operand, users);
        }
    }
}

impl Users {
    fn add(&mut self, node: NodeId) {
        self.places.entry(node).or_default().push(self.nodes.len());
        self.nodes.push(node);
    }

    fn remove(&mut self, node: NodeId) {
        let Some(place) = self.places.get_mut(&node).and_then(Vec::pop) else { return };
        self.nodes.swap_remove(place);
        let moved = self.nodes.get(place).and_then(|moved| self.places.get_mut(moved));
        moved
            .into_iter()
            .flatten()
            .filter(|it| **it == self.nodes.len())
            .for_each(|it| *it = place);
    }
}

impl Graph<'_> {
    pub(super) fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| Uses::of(self))
    }

    pub fn producer(&self, value: ValueId) -> Option<NodeId> {
        *self.uses().producers.get(value.index())?
    }

    /// The operations that take `value`, once for each time that they do. Until a rewrite changes
    /// them, they are in the order of the file.
    pub fn users(&self, value: ValueId) -> &[NodeId] {
        let uses = self.uses();
        uses.changed.get(&value).map_or_else(|| uses.first_users(value), |users| &users.nodes)
    }

    /// Being an output of a scope is a use too, and so is being cast.
    pub fn use_count(&self, value: ValueId) -> usize {
        let leaving = &self.uses().leaving;
        let others = leaving.partition_point(|one| *one <= value)
            - leaving.partition_point(|one| *one < value);
        self.users(value).len() + others
    }
}
