//! Holds a graph's own inputs and outputs to the level, even where no operator bounds them, and to
//! the device.

use hashbrown::HashSet;
use tosa_tables::tables::{Argument, LevelInfo, Rank};
use tosa_tables::validate::{Check, Element};
use tosa_tables::{Kind, Problem};

use super::{Pass, Subject, Targets};
use crate::graph::{Graph, NodeId, Scope, ValueId};

pub fn check(graph: &Graph<'_>, targets: &Targets, pass: &mut impl Pass) {
    for scope in graph.scopes().iter().filter(|scope| scope.is_graph()) {
        let target = &targets.of(scope).target;
        if let Some(device) = graph.tables.device_of(target).filter(|it| !it.returns_inputs) {
            refuse_returned_inputs(graph, scope, device.name, pass);
        }
        for (side, values) in [("input", scope.inputs), ("output", scope.outputs)] {
            for (position, &value) in graph.linked(values).iter().enumerate() {
                if let Some((check, excess)) = excess(graph, value, &graph.tables[target.level])
                    && !is_bounded(graph, value)
                {
                    pass.begin(Subject::Boundary(scope.site));
                    let message = format_args!("{side} {position} of this graph {excess}");
                    pass.problem(Problem::new(Kind::Level, check, &message));
                }
            }
        }
    }
}

fn refuse_returned_inputs(graph: &Graph<'_>, scope: &Scope, device: &str, pass: &mut impl Pass) {
    const HELP: &str =
        "give it to an operation that copies it, such as `identity`, and return the copy";
    let inputs = HashSet::<&ValueId>::from_iter(graph.linked(scope.inputs));
    let outputs = graph.linked(scope.outputs).iter().enumerate();
    for (position, _) in
        outputs.filter(|(_, value)| inputs.contains(value) && !graph.input_has_data(**value))
    {
        pass.begin(Subject::Boundary(scope.site));
        let message = format_args!(
            "valid TOSA, but not for {device}: output {position} of this graph is one of its inputs, \
             so no operation writes it"
        );
        let problem = Problem::new(Kind::Device, Check::Rule("output-is-input"), &message);
        pass.problem(problem.with_help(Some(&HELP)));
    }
}

fn excess(graph: &Graph<'_>, value: ValueId, level: &LevelInfo) -> Option<(Check, String)> {
    let (view, LevelInfo { name, max_rank, max_log2_size, .. }) = (graph.view(value), level);
    let (Element::Known(element), dims) = (view.element, view.dims?) else { return None };
    if dims.len() as i64 > *max_rank {
        let rank = dims.len();
        let excess = format!("has rank {rank}; level {name} allows at most {max_rank} (MAX_RANK)");
        return Some((Check::Rank, excess));
    }
    level.is_too_large(graph.tables[element].least_bytes(dims.iter())).then(|| {
        let shown = view.without_data();
        let limit =
            format!("level {name} allows less than 2^{max_log2_size} bytes (MAX_LOG2_SIZE)");
        (Check::TensorSize, format!("({shown}) is too large; {limit}"))
    })
}

/// Whether an operation has had a finding for the same cause.
fn is_bounded(graph: &Graph<'_>, value: ValueId) -> bool {
    let bounds = |arguments: &[Argument]| arguments.iter().all(|one| one.rank != Rank::Any);
    let takes = |user: &NodeId| bounds(graph[*user].operator.inputs);
    graph.producer(value).is_some_and(|node| bounds(graph[node].operator.outputs))
        || graph.users(value).first().is_some_and(takes)
}
