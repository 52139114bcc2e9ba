//! Writes the size that a `-1` in a shape stands for, since not every reader of MLIR takes it.

use std::collections::BTreeMap;

use tosa_tables::rules::{Num, Numbers};
use tosa_tables::validate::Validator;

use super::respell::Respelling;
use crate::check;
use crate::graph::{Folds, Graph, Node, ValueId, Viewer};
use crate::read::mlir::spans;

pub fn resolve(respelling: &mut Respelling<'_, '_>, folds: &Folds, validator: Validator) {
    let graph = respelling.graph;
    let mut viewer = Viewer::new(graph, folds);
    // For each shape value, the sizes that it stands for, and the links at which it does.
    let mut meanings: BTreeMap<ValueId, BTreeMap<Vec<i64>, Vec<usize>>> = BTreeMap::new();
    for (_, node) in graph.nodes() {
        if let Some(position) = check::wildcard_operand(&mut viewer, node, &validator)
            && let Some(sizes) = resolved(&mut viewer, node, position)
        {
            let link = node.operands.range().start + position;
            meanings.entry(graph.link(link)).or_default().entry(sizes).or_default().push(link);
        }
    }
    let foreign: hashbrown::HashSet<ValueId> = respelling.foreign_uses().collect();
    for (shape, mut meanings) in meanings {
        let uses: usize = meanings.values().map(Vec::len).sum();
        // Where nothing else reads the constant, it can take one of the meanings itself.
        if uses == graph.users(shape).len()
            && !foreign.contains(&shape)
            && let Some(span) = value_of_constant(respelling.text, graph, shape)
            && let Some((sizes, _)) = meanings.pop_first()
        {
            respelling.replace(span, constant(&sizes));
        }
        for (sizes, links) in meanings {
            let Some(operator) = graph.tables.operators.iter().find(|it| it.is_shape_constant())
            else {
                return;
            };
            let (name, values, length) = (operator.name, operator.attributes[0].name, sizes.len());
            let operation = format!(
                "\"tosa.{name}\"() <{{{values} = {}}}> : () -> !tosa.shape<{length}>",
                constant(&sizes)
            );
            respelling.substitute(shape, &links, operation.as_bytes());
        }
    }
}

/// A wildcard is worked out so that the shape operand is the shape of the result.
fn resolved(viewer: &mut Viewer<'_>, node: &Node, position: usize) -> Option<Vec<i64>> {
    viewer.with_operation(node, |operation| {
        let (shape, dims) = (operation.inputs[position], operation.outputs.first()?.dims?);
        let size = |(index, size): (usize, Num)| match shape.elements()?.at(index).int()? {
            -1 => size.int(),
            stated => Some(stated),
        };
        let sizes = dims.iter().enumerate().map(size).collect::<Option<Vec<i64>>>();
        sizes.filter(|sizes| shape.dims == Some(Numbers::One(sizes.len() as i64)))
    })
}

/// Where the sizes are written, if `shape` comes straight from a constant.
fn value_of_constant(
    text: &[u8],
    graph: &Graph<'_>,
    shape: ValueId,
) -> Option<std::ops::Range<usize>> {
    let node = Some(&graph[graph.producer(shape)?]).filter(|it| it.operator.is_shape_constant())?;
    let groups = spans::attribute_groups(text, node.site.start);
    let mut entries = groups.into_iter().flat_map(|group| group.entries);
    let entry =
        entries.find(|entry| node.operator.attribute_index(&text[entry.name.clone()]).is_some());
    Some(entry?.value)
}

fn constant(sizes: &[i64]) -> String {
    format!("dense<{sizes:?}> : tensor<{}xindex>", sizes.len())
}
