//! Matches each read and write of a variable with its declaration.

use hashbrown::HashMap;
use tosa_tables::Kind;
use tosa_tables::rules::{List, Num, Truth};
use tosa_tables::tables::Effect;
use tosa_tables::validate::{Check, Element, Fault, Value};

use super::{Pass, Subject, Targets};
use crate::graph::{Attribute, Graph, NodeId, ScopeId, TextId, ValueId};

struct Variable<'g> {
    element: Option<Element<'g>>,
    dims: Option<&'g [Num]>,
    is_initialized: bool,
}

/// A module, and a name in it.
type Key = (ScopeId, TextId);

/// Each operation that declares, reads or writes a variable whose name it gives.
fn accesses(graph: &Graph<'_>) -> impl Iterator<Item = (NodeId, Effect, Key)> {
    graph.nodes().filter_map(|(id, node)| {
        let effect = node.operator.effect?;
        let Attribute::Text(name) = graph.attributes_of(node)[effect.name()] else { return None };
        Some((id, effect, (graph[node.scope].module, name)))
    })
}

/// Calls `repeated` for each declaration of a variable after its first.
fn declarations<'g>(
    graph: &'g Graph<'_>,
    accesses: &[(NodeId, Effect, Key)],
    mut repeated: impl FnMut(NodeId, Key),
) -> HashMap<Key, Variable<'g>> {
    let mut variables = HashMap::new();
    for &(id, effect, key) in accesses {
        let Effect::Declares { shape, ty, initial, .. } = effect else { continue };
        let attributes = graph.attributes_of(&graph[id]);
        let variable = Variable {
            element: match attributes[ty] {
                Attribute::Type(ty) => Some(graph[ty].element),
                _ => None,
            },
            dims: match attributes[shape] {
                Attribute::Integers(sizes) => Some(graph.integers(sizes)),
                _ => None,
            },
            is_initialized: !matches!(attributes[initial], Attribute::Absent),
        };
        if variables.try_insert(key, variable).is_err() {
            repeated(id, key);
        }
    }
    variables
}

pub fn check<P: Pass>(graph: &Graph<'_>, targets: &Targets, pass: &mut P) {
    let begin = |pass: &mut P, id: NodeId| {
        pass.begin(Subject::Operation(id), &targets.of(&graph[graph[id].scope]).target);
    };
    let accesses = Vec::from_iter(accesses(graph));
    let variables = declarations(graph, &accesses, |id, (_, name)| {
        begin(pass, id);
        fault(pass, Kind::Structure, "variable-declared-once", &graph[name], "is declared twice");
    });
    for (id, effect, key @ (_, name)) in accesses {
        let values = match effect {
            Effect::Reads { .. } => graph[id].results,
            Effect::Writes { .. } => graph[id].operands,
            Effect::Declares { .. } => continue,
        };
        let [value] = graph.linked(values) else { continue };
        begin(pass, id);
        let Some(variable) = variables.get(&key) else {
            fault(pass, Kind::Structure, "variable-declared", &graph[name], "is never declared");
            continue;
        };
        check_access(graph, pass, &graph[name], variable, graph.view(*value));
        // An earlier run, or another graph, may have written it.
        if matches!(effect, Effect::Reads { .. }) && !variable.is_initialized {
            pass.skipped(Check::Rule("variable-written"));
        }
    }
}

/// Each value that is read from a variable, with the shape that the variable is declared with.
pub fn read_shapes(graph: &Graph<'_>) -> Vec<(ValueId, Vec<Num>)> {
    let accesses = Vec::from_iter(accesses(graph));
    let variables = declarations(graph, &accesses, |_, _| {});
    let reads = accesses.iter().filter_map(|(id, effect, key)| {
        match (effect, graph.linked(graph[*id].results)) {
            (Effect::Reads { .. }, [result]) => Some((*result, variables.get(key)?.dims?.to_vec())),
            _ => None,
        }
    });
    reads.collect()
}

fn check_access(
    graph: &Graph<'_>,
    pass: &mut impl Pass,
    name: &[u8],
    variable: &Variable<'_>,
    value: Value<'_>,
) {
    let element = variable.element.unwrap_or(value.element);
    let declared = Value { element, dims: variable.dims, elements: None };
    let kind = match declared.dims.is(value.dims) {
        _ if declared.element != value.element => Kind::Type,
        Truth::False => Kind::Shape,
        Truth::True => return,
        _ => return pass.skipped(Check::Rule("variable-type")),
    };
    let problem = format!(
        "is declared as {}, but is used here as {}",
        declared.display(graph.tables),
        value.display(graph.tables)
    );
    fault(pass, kind, "variable-type", name, &problem);
}

fn fault(pass: &mut impl Pass, kind: Kind, rule: &'static str, name: &[u8], problem: &str) {
    const LONGEST: usize = 120;
    let name = String::from_utf8_lossy(&name[..name.len().min(LONGEST)]);
    pass.fault(Fault {
        kind,
        check: Check::Rule(rule),
        message: &format_args!("the variable `{name}` {problem}"),
        help: None,
    });
}
