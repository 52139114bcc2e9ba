//! A file may list its operators in any order, and checking needs each after those that feed it.

use crate::draft::{Draft, Site};
use crate::graph::Graph;

pub fn cycle(operator: &str, site: Site) -> Draft {
    Draft::structure("cycle", operator, site, "it depends on its own result".to_owned())
}

/// A finding for each node that closes a cycle.
pub fn cycles(graph: &Graph<'_>) -> Vec<Draft> {
    let mut producers = vec![None; graph.values.len()];
    for (index, node) in graph.nodes.iter().enumerate() {
        graph
            .linked(node.results)
            .iter()
            .for_each(|result| producers[result.index()] = Some(index));
    }
    let feeders = |index: usize| {
        graph
            .linked(graph.nodes[index].operands)
            .iter()
            .filter_map(|value| producers[value.index()])
    };
    let (_, cyclic) = topological(graph.nodes.len(), feeders);
    cyclic
        .into_iter()
        .map(|index| cycle(graph.nodes[index].operator.name, graph.nodes[index].site))
        .collect()
}

/// `feeders(index)` gives the operators that operator `index` reads from. Returns every operator
/// in an order that respects that, and those that close a cycle.
pub fn topological<I: Iterator<Item = usize>>(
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
