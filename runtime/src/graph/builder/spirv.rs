//! What holds for a graph that is written in SPIR-V, whether as a binary module or in MLIR.

use tosa_tables::tables::{SpirvFormat, Tables};
use tosa_tables::validate::Element;

use crate::graph::{DeclaredTarget, Graph};
use crate::report::diagnostic::Site;

/// Gives such graphs their default target, and their values the element types that are meant.
pub(super) fn settle(graph: &mut Graph<'_>) {
    let Graph { tables, nodes, scopes, links, values, types, targets, .. } = graph;
    let Some(format) = tables.spirv.as_ref().filter(|_| scopes.iter().any(|it| it.is_spirv)) else {
        return;
    };
    let index = targets.len() as u32;
    targets.push(DeclaredTarget {
        text: default_target(tables, format).into(),
        site: Site::default(),
    });
    for scope in scopes.iter_mut().filter(|scope| scope.is_spirv) {
        scope.target.get_or_insert(index);
    }
    // This waits until now because each use states the type as it is written. The type itself
    // changes, so a result and its uses stay one value, as rules about neighbours need.
    let operations = nodes.iter().filter(|node| scopes[node.scope.index()].is_spirv);
    let signatures = scopes.iter().filter(|scope| scope.is_spirv).map(|it| [it.inputs, it.outputs]);
    for run in operations.map(|node| [node.operands, node.results]).chain(signatures).flatten() {
        for value in &links[run.range()] {
            let element = &mut types[values[value.index()].ty.index()].element;
            let stand_in = format.stand_ins.iter().find(|(id, _)| *element == Element::Known(*id));
            *element = stand_in.map_or(*element, |(_, meant)| Element::Known(*meant));
        }
    }
}

fn default_target(tables: &'static Tables, format: &SpirvFormat) -> String {
    let all = tables.everything(format.version.unwrap_or(tables.newest_version()));
    tables
        .target(all.version, all.named.without(format.lacks), all.level)
        .display(tables)
        .to_string()
}
