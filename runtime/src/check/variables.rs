//! Matches each read and write of a variable with its declaration.

use hashbrown::HashMap;
use tosa_tables::Kind;
use tosa_tables::raw::Effect;
use tosa_tables::raw::rules::{List, Num, Truth};
use tosa_tables::raw::validate::{Check, Element, Fault, Value};

use super::Pass;
use crate::graph::{Attribute, Graph, Node, ValueId};

struct Variable<'g> {
    element: Option<Element<'g>>,
    dims: Option<Vec<Num>>,
    is_initialized: bool,
}

/// A module, and a name in it.
type Key<'a> = (usize, &'a [u8]);

/// Each operation that declares, reads or writes a variable whose name it gives.
fn accesses<'g, 'a>(graph: &'g Graph<'a>) -> impl Iterator<Item = (&'g Node, Effect, Key<'a>)> {
    graph.nodes.iter().enumerate().filter_map(|(index, node)| {
        let effect = node.operator.effect?;
        let Attribute::Text(name) = graph.attributes_of(node)[effect.name()] else { return None };
        Some((node, effect, (graph.module_of(index), name)))
    })
}

pub fn check(graph: &Graph<'_>, pass: &mut impl Pass) {
    let mut variables: HashMap<Key<'_>, Variable<'_>> = HashMap::new();
    for (node, effect, key @ (_, name)) in accesses(graph) {
        let Effect::Declares { shape, ty, initial, .. } = effect else { continue };
        let attributes = graph.attributes_of(node);
        let variable = Variable {
            element: if let Attribute::Type(ty) = attributes[ty] {
                Some(graph[ty].element)
            } else {
                None
            },
            dims: sizes(graph, attributes[shape]),
            is_initialized: !matches!(attributes[initial], Attribute::Absent),
        };
        if variables.try_insert(key, variable).is_err() {
            fault(pass, node, Kind::Structure, "variable-declared-once", name, "is declared twice");
        }
    }
    for (node, effect, key @ (_, name)) in accesses(graph) {
        let values = match effect {
            Effect::Reads { .. } => node.results,
            Effect::Writes { .. } => node.operands,
            Effect::Declares { .. } => continue,
        };
        let [value] = graph.linked(values) else { continue };
        let Some(variable) = variables.get(&key) else {
            fault(pass, node, Kind::Structure, "variable-declared", name, "is never declared");
            continue;
        };
        check_access(graph, pass, node, name, variable, graph.view(*value));
        // An earlier run, or another graph, may have written it.
        if matches!(effect, Effect::Reads { .. }) && !variable.is_initialized {
            pass.begin(node);
            pass.skipped(Check::Rule("variable-written"));
        }
    }
}

/// Each value that is read from a variable, with the shape that the variable is declared with.
pub fn read_shapes(graph: &Graph<'_>) -> Vec<(ValueId, Vec<Num>)> {
    let declarations = accesses(graph).filter_map(|(node, effect, key)| match effect {
        Effect::Declares { shape, .. } => {
            Some((key, sizes(graph, graph.attributes_of(node)[shape])?))
        }
        _ => None,
    });
    let declared: HashMap<Key<'_>, Vec<Num>> = declarations.collect();
    let reads = accesses(graph).filter_map(|(node, effect, key)| {
        match (effect, graph.linked(node.results)) {
            (Effect::Reads { .. }, [result]) => Some((*result, declared.get(&key)?.clone())),
            _ => None,
        }
    });
    reads.collect()
}

fn sizes(graph: &Graph<'_>, attribute: Attribute<'_>) -> Option<Vec<Num>> {
    match attribute {
        Attribute::Integers(run) => Some(graph.integers[run.range()].to_vec()),
        Attribute::Tensor(id) => {
            let value = graph.view(id);
            let (count, elements) = (
                graph.type_of(id).count().filter(|_| value.is_shape(graph.tables))?,
                value.elements?,
            );
            Some((0..count).map(|index| elements.at(index)).collect())
        }
        _ => None,
    }
}

fn check_access(
    graph: &Graph<'_>,
    pass: &mut impl Pass,
    node: &Node,
    name: &[u8],
    variable: &Variable<'_>,
    value: Value<'_>,
) {
    let declared = Value {
        element: variable.element.unwrap_or(value.element),
        dims: variable.dims.as_deref(),
        elements: None,
    };
    let kind = match declared.dims.is(value.dims) {
        _ if declared.element != value.element => Kind::Type,
        Truth::False => Kind::Shape,
        Truth::True => return,
        _ => {
            pass.begin(node);
            return pass.skipped(Check::Rule("variable-type"));
        }
    };
    let problem = format!(
        "is declared as {}, but is used here as {}",
        declared.display(graph.tables),
        value.display(graph.tables)
    );
    fault(pass, node, kind, "variable-type", name, &problem);
}

fn fault(
    pass: &mut impl Pass,
    node: &Node,
    kind: Kind,
    rule: &'static str,
    name: &[u8],
    problem: &str,
) {
    pass.begin(node);
    let name = String::from_utf8_lossy(name);
    pass.fault(Fault {
        kind,
        check: Check::Rule(rule),
        message: &format_args!("the variable `{name}` {problem}"),
        help: None,
    });
}
