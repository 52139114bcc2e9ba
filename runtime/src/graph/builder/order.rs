//! A file may list its operators in any order, and checking needs each after those that feed it.

use crate::graph::{Graph, NodeId, Run, ScopeId, ValueId};

/// Makes the schedule, and returns the nodes that close a cycle. Only a use before its definition can
/// upset the order of the file.
pub fn schedule(graph: &mut Graph<'_>, has_forward_use: bool) -> Vec<NodeId> {
    let count = graph.nodes.len() as u32;
    let cyclic;
    (graph.schedule, cyclic) = if has_forward_use {
        sorted(graph)
    } else {
        ((0..count).map(NodeId).collect(), Vec::new())
    };
    let Graph { nodes, scopes, schedule, .. } = graph;
    if scopes.iter().all(|scope| scope.graph == ScopeId::ROOT) {
        scopes[ScopeId::ROOT.index()].nodes = Run { start: 0, end: count };
        return cyclic;
    }
    let graphs = Vec::from_iter(scopes.iter().map(|scope| scope.graph));
    let graph_of = |node: &NodeId| graphs[nodes[node.index()].scope.index()];
    schedule.sort_by_key(graph_of);
    let mut start = 0;
    for part in schedule.chunk_by(|a, b| graph_of(a) == graph_of(b)) {
        let end = start + part.len() as u32;
        scopes[graph_of(&part[0]).index()].nodes = Run { start, end };
        start = end;
    }
    cyclic
}

fn sorted(graph: &Graph<'_>) -> (Vec<NodeId>, Vec<NodeId>) {
    let values = (0..graph.values.len() as u32).map(ValueId);
    let mut producers = Vec::from_iter(values.map(|value| graph.producer(value)));
    for cast in &graph.casts {
        producers[cast.to.index()] = producers[cast.from.index()];
    }
    let feeders = |index: usize| {
        let operands = graph.linked(graph.nodes[index].operands).iter();
        operands.filter_map(|value| Some(producers[value.index()]?.index()))
    };
    let ids = |indices: Vec<usize>| indices.into_iter().map(|index| NodeId(index as u32)).collect();
    let (order, cyclic) = topological(graph.nodes.len(), feeders);
    (ids(order), ids(cyclic))
}

/// `feeders(index)` gives the operators that operator `index` reads from. Returns every operator
/// in an order that respects that, and those that close a cycle.
fn topological<I: Iterator<Item = usize>>(
    count: usize,
    feeders: impl Fn(usize) -> I,
) -> (Vec<usize>, Vec<usize>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Done,
    }
    let mut marks = vec![Mark::New; count];
    let (mut order, mut cyclic) = (Vec::with_capacity(count), Vec::new());
    let mut path: Vec<(usize, I)> = Vec::new();
    for root in 0..count {
        let mut next = Some(root);
        loop {
            match next.map(|index| (index, marks[index])) {
                Some((index, Mark::New)) => {
                    marks[index] = Mark::Open;
                    path.push((index, feeders(index)));
                }
                Some((index, Mark::Open)) => cyclic.push(index),
                Some((_, Mark::Done)) => {}
                None => order.extend(
                    path.pop().map(|(index, _)| index).inspect(|index| marks[*index] = Mark::Done),
                ),
            }
            let Some((_, remaining)) = path.last_mut() else { break };
            next = remaining.next();
        }
    }
    cyclic.sort_unstable();
    cyclic.dedup();
    (order, cyclic)
}

#[cfg(test)]
mod tests {
    use super::topological;

    #[test]
    fn feeders_come_first_and_a_sound_order_is_kept() {
        let edges = [vec![2], vec![0, 2], vec![], vec![]];
        assert_eq!(
            topological(4, |index| edges[index].iter().copied()),
            (vec![2, 0, 1, 3], vec![])
        );
    }

    #[test]
    fn a_cycle_is_named_and_nothing_is_lost() {
        let edges = [vec![1], vec![0]];
        assert_eq!(topological(2, |index| edges[index].iter().copied()), (vec![1, 0], vec![0]));
    }
}
