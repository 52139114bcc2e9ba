//! Matches each read and write of a variable with its declaration.

use hashbrown::HashMap;
use tosa_tables::Kind;
use tosa_tables::raw::Effect;
use tosa_tables::raw::rules::{List, Num, Truth};
use tosa_tables::raw::validate::{Check, Element, Fault, Value};

use super::Pass;
use crate::graph::{Attribute, Graph, Node};

struct Variable<'g> {
    element: Option<Element<'g>>,
    dims: Option<Vec<Num>>,
    is_initialized: bool,
}

pub fn check(graph: &Graph<'_>, pass: &mut impl Pass) {
    let mut variables: HashMap<&[u8], Variable<'_>> = HashMap::new();
    let with_effects = || graph.nodes.iter().filter_map(|node| Some((node, node.operator.effect?)));
    for (node, effect) in with_effects() {
        let Effect::Declares { name, shape, ty, initial } = effect else { continue };
        let attributes = graph.attributes_of(node);
        let Attribute::Text(name) = attributes[name] else { continue };
        let variable = Variable {
            element: if let Attribute::Type(ty) = attributes[ty] {
                Some(graph[ty].element)
            } else {
                None
            },
            dims: sizes(graph, attributes[shape]),
            is_initialized: !matches!(attributes[initial], Attribute::Absent),
        };
        if variables.try_insert(name, variable).is_err() {
            fault(pass, node, Kind::Structure, "variable-declared-once", name, "is declared twice");
        }
    }
    for (node, effect) in with_effects() {
        let (name, values) = match effect {
            Effect::Reads { name } => (name, node.results),
            Effect::Writes { name } => (name, node.operands),
            Effect::Declares { .. } => continue,
        };
        let (Attribute::Text(name), [value]) =
            (graph.attributes_of(node)[name], graph.linked(values))
        else {
            continue;
        };
        let Some(variable) = variables.get(name) else {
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

/// The shape of each variable that has one.
pub fn declared_shapes<'a>(graph: &Graph<'a>) -> HashMap<&'a [u8], Vec<Num>> {
    let shape_of = |node: &Node| match (node.operator.effect?, graph.attributes_of(node)) {
        (Effect::Declares { name, shape, .. }, attributes) => match attributes[name] {
            Attribute::Text(name) => Some((name, sizes(graph, attributes[shape])?)),
            _ => None,
        },
        _ => None,
    };
    graph.nodes.iter().filter_map(shape_of).collect()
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
