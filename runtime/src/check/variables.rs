//! Matches each read and write of a variable with its declaration.

use hashbrown::HashMap;
use tosa_tables::rules::{List, Num, Numbers, Truth};
use tosa_tables::tables::Effect;
use tosa_tables::validate::{Check, Element, Severity};
use tosa_tables::{Kind, Problem, Tensor};

use super::{Pass, Subject, signs};
use crate::graph::{Attribute, Graph, NodeId, ScopeId, Sign, TextId, ValueId};

struct Variable<'g> {
    element: Option<Element<'g>>,
    dims: Option<&'g [Num]>,
    is_unsigned: bool,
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
            is_unsigned: matches!(attributes[ty], Attribute::Type(ty) if graph[ty].sign == Sign::Unsigned),
            is_initialized: !matches!(attributes[initial], Attribute::Absent),
        };
        if variables.try_insert(key, variable).is_err() {
            repeated(id, key);
        }
    }
    variables
}

pub fn check<P: Pass>(graph: &Graph<'_>, pass: &mut P) {
    let accesses = Vec::from_iter(accesses(graph));
    let variables = declarations(graph, &accesses, |id, (_, name)| {
        pass.begin(Subject::Operation(id));
        fault(pass, Kind::Structure, "variable-declared-once", &graph[name], "is declared twice");
    });
    for (id, effect, key @ (_, name)) in accesses {
        let values = match effect {
            Effect::Reads { .. } => graph[id].results,
            Effect::Writes { .. } => graph[id].operands,
            Effect::Declares { .. } => continue,
        };
        let [value] = graph.linked(values) else { continue };
        pass.begin(Subject::Operation(id));
        let Some(variable) = variables.get(&key) else {
            fault(pass, Kind::Structure, "variable-declared", &graph[name], "is never declared");
            continue;
        };
        check_access(pass, &graph[name], variable, graph.view(*value));
        let is_of_its_type = variable.element == Some(graph.type_of(*value).element);
        if is_of_its_type && variable.is_unsigned != (graph.type_of(*value).sign == Sign::Unsigned)
        {
            signs::refuse_change("the variable", "this use of it", variable.is_unsigned, pass);
        }
        // An earlier run, or another graph, may have written it.
        if matches!(effect, Effect::Reads { .. }) && !variable.is_initialized {
            skip(pass, "variable-written");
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

fn check_access(pass: &mut impl Pass, name: &[u8], variable: &Variable<'_>, value: Tensor<'_>) {
    let element = variable.element.unwrap_or(value.element);
    let value = value.without_data();
    let declared = Tensor { element, dims: variable.dims.map(Numbers::Nums), ..value };
    let kind = match declared.dims.is(value.dims) {
        _ if declared.element != value.element => Kind::Type,
        Truth::False => Kind::Shape,
        Truth::True => return,
        _ => return skip(pass, "variable-type"),
    };
    let problem = format!("is declared as {declared}, but is used here as {value}");
    fault(pass, kind, "variable-type", name, &problem);
}

fn fault(pass: &mut impl Pass, kind: Kind, rule: &'static str, name: &[u8], problem: &str) {
    const LONGEST: usize = 120;
    let name = String::from_utf8_lossy(&name[..name.len().min(LONGEST)]);
    let message = format_args!("the variable `{name}` {problem}");
    pass.problem(Problem::new(kind, Check::Rule(rule), &message));
}

fn skip(pass: &mut impl Pass, rule: &'static str) {
    let message = format_args!("`{rule}` needs a value that is unknown until the model runs");
    let problem = Problem::new(Kind::Shape, Check::Rule(rule), &message);
    pass.problem(Problem { severity: Severity::Skipped, ..problem });
}
