//! Puts the size that it stands for in the place of a `-1` in a shape, which only some readers of
//! MLIR take.

use std::collections::BTreeMap;

use tosa_tables::rules::Num;

use super::change::Applied;
use super::workspace::{Edit, Recipe, Tried, Workspace};
use crate::check;
use crate::graph::{NodeId, ValueId, Viewer};
use crate::report::diagnostic::{Diagnostics, Severity};

/// For the sizes that a shape stands for, each user at which it does, and its position there.
type Meanings = BTreeMap<Vec<i64>, Vec<(NodeId, usize)>>;

/// `found` is what the last check found. Each wildcard is a warning there.
pub fn resolve(work: &mut Workspace<'_>, found: &Diagnostics) -> Vec<Applied> {
    if found.count_of(Severity::Warning) == 0 {
        return Vec::new();
    }
    let (graph, validator) = (&*work.graph, check::most_lenient(work.graph.tables));
    let (mut viewer, mut shapes) =
        (Viewer::new(graph, &work.folds), BTreeMap::<ValueId, Meanings>::new());
    for (id, node) in graph.nodes() {
        if let Some(position) = check::wildcard_operand(&mut viewer, node, &validator)
            && let Some(sizes) = resolved(&viewer, id, position)
        {
            let meanings = shapes.entry(graph.linked(node.operands)[position]).or_default();
            meanings.entry(sizes).or_default().push((id, position));
        }
    }
    let first =
        shapes.values().flat_map(Meanings::values).flatten().map(|(id, _)| graph[*id].site).min();
    // Past the limit on new operations, the rest stay as they are.
    _ = shapes.into_iter().try_for_each(|(shape, meanings)| restate(work, shape, meanings));
    let summary = "Writes the size that this and every other -1 in a shape stands for.";
    let applied = first.map(|site| Applied::plain(site, "", ("inferred-size", summary)));
    Vec::from_iter(applied.inspect(|_| work.settle()))
}

/// A wildcard is worked out so that the shape operand is the shape of the result.
fn resolved(viewer: &Viewer<'_>, node: NodeId, position: usize) -> Option<Vec<i64>> {
    let (graph, node) = (viewer.graph, &viewer.graph[node]);
    let shape = graph.linked(node.operands)[position];
    let dims = graph.type_of(*graph.linked(node.results).first()?).dims.as_deref()?;
    let size =
        |(index, size): (usize, &Num)| match viewer.view(shape).elements()?.at(index).int()? {
            -1 => size.int(),
            stated => Some(stated),
        };
    let sizes = dims.iter().enumerate().map(size).collect::<Option<Vec<i64>>>();
    sizes.filter(|sizes| graph.type_of(shape).count() == Some(sizes.len()))
}

fn restate(work: &mut Workspace<'_>, shape: ValueId, mut meanings: Meanings) -> Tried<()> {
    let uses: usize = meanings.values().map(Vec::len).sum();
    let constant =
        work.graph.producer(shape).filter(|it| work.graph[*it].operator.is_shape_constant());
    // Where nothing else reads the constant, it can take one of the meanings itself.
    if let Some(old) =
        constant.filter(|_| uses == work.graph.use_count(shape) && !work.is_pinned(shape))
        && let Some((sizes, _)) = meanings.pop_first()
    {
        let new = work.add_shape(old, &sizes, shape)?;
        work.replace(&[old], &[new]);
    }
    for (sizes, users) in meanings {
        for (user, position) in users {
            let mut operands = work.operands(user);
            operands[position] = work.fresh_shape(sizes.len());
            let constant = work.add_shape(user, &sizes, operands[position])?;
            let (attributes, results) = (&work.attributes(user), &work.results(user));
            let operator = work.graph[user].operator;
            let new =
                work.add(user, &Recipe { operator, operands: &operands, attributes, results })?;
            // What computed the old shape is the author's, and stays.
            [Edit::Detach(user), Edit::Attach(constant), Edit::Attach(new)]
                .into_iter()
                .for_each(|edit| work.record(edit));
        }
    }
    Ok(())
}
