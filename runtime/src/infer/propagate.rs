//! Carries shapes forward through the graph, into nested graphs and out of them.

use tosa_tables::Kind;
use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::{Check, Demand, Fault, Observer, Side, Validator};
use tosa_tables::raw::{Constness, GraphInfo};

use crate::check::{self, Findings, Pass};
use crate::draft::Draft;
use crate::graph::{
    Attribute, Builder, Folds, Graph, Node, NodeId, ScopeId, Value, ValueId, Viewer,
};
use crate::limits;

/// `None` if unranked.
pub type Dims = Option<Box<[Num]>>;

/// How many times over the nodes may be visited while loops settle. Nested loops multiply, so
/// past this a loop keeps the types that it was written with.
const MOST_VISITS_PER_NODE: usize = 32;

/// Refines the types of the graph's values.
pub fn run(graph: &mut Builder<'_>, validator: Validator) {
    let (written, folds) = (graph.values().to_vec(), Folds::new(graph));
    let visits_left = 1024 + graph.operator_count() * MOST_VISITS_PER_NODE;
    let mut propagation = Propagation { graph, folds, validator, written, visits_left };
    propagation.variables();
    propagation.nodes(ScopeId::ROOT);
}

pub fn contradictions(graph: &Graph<'_>, validator: Validator) -> Vec<Draft> {
    let mut findings = Findings::new(graph, false);
    check::run(graph, &validator.into(), &mut findings);
    findings.drafts.iter().chain(graph.defects().iter()).filter(is_contradiction).collect()
}

/// Whether the finding leaves some shape without a meaning. Types and limits are not at issue.
fn is_contradiction(draft: &Draft) -> bool {
    let is_about_shapes = matches!(draft.kind, Kind::Shape | Kind::Structure | Kind::Attribute);
    is_about_shapes
        && draft.is_error()
        && draft.missing.is_none()
        && !matches!(draft.check, Check::Unranked | Check::Rule("unknown-operator" | "outer-value"))
}

struct Propagation<'g, 'a> {
    graph: &'g mut Builder<'a>,
    folds: Folds,
    validator: Validator,
    /// Each value as the file has it, after the user's input shapes.
    written: Vec<Value>,
    visits_left: usize,
}

impl Propagation<'_, '_> {
    /// A variable is read with the shape that it was declared with.
    fn variables(&mut self) {
        for (result, dims) in check::read_shapes(self.graph) {
            self.refine(result, Some(&dims));
            self.written[result.index()] = self.graph[result];
        }
    }

    fn nodes(&mut self, graph: ScopeId) {
        for position in 0..self.graph.schedule_of(graph).len() {
            let id = self.graph.schedule_of(graph)[position];
            let node = self.graph[id];
            self.visits_left = self.visits_left.saturating_sub(1);
            let graphs: Vec<(GraphInfo, ScopeId)> = node
                .operator
                .graphs()
                .filter_map(|(slot, wiring)| match self.graph.attributes_of(&node)[slot] {
                    Attribute::Graph(nested) => Some((*wiring, nested)),
                    _ => None,
                })
                .collect();
            if graphs.is_empty() { self.equations(id) } else { self.control_flow(&node, &graphs) }
        }
    }

    fn equations(&mut self, id: NodeId) {
        let node = self.graph[id];
        let results = self.graph.linked(node.results).to_vec();
        results.iter().for_each(|it| self.graph.set_type(*it, self.written[it.index()].ty));
        self.folds.forget(self.graph, &node);
        let shapes = result_shapes(self.graph, &self.folds, id, &self.validator);
        let is_shape_value =
            node.operator.outputs.iter().any(|output| output.constness == Constness::Folded);
        for (result, dims) in results.into_iter().zip(shapes).filter(|_| !is_shape_value) {
            self.graph.set_dims(result, dims);
        }
    }

    fn control_flow(&mut self, node: &Node, graphs: &[(GraphInfo, ScopeId)]) {
        let mut given: Option<Vec<Dims>> = None;
        let taken = |this: &Self, wiring: &GraphInfo| {
            let range = Side::Inputs.range(node.operator.inputs, wiring.takes, node.operands.len());
            Vec::from_iter(
                this.graph
                    .linked(node.operands)
                    .get(range)
                    .unwrap_or_default()
                    .iter()
                    .map(|value| this.dims(*value)),
            )
        };
        let carried = graphs
            .iter()
            .find(|(wiring, _)| wiring.repeats)
            .map(|(wiring, body)| self.settle_loop(*body, taken(self, wiring)));
        for (wiring, region) in graphs {
            let yielded = match &carried {
                Some(carried) if wiring.repeats => carried.clone(),
                _ => self.enter(*region, carried.as_deref().unwrap_or(&taken(self, wiring))),
            };
            if wiring.gives.is_some() {
                given = Some(given.map_or(yielded.clone(), |given| joined(&given, &yielded)));
            }
        }
        let gives = graphs.iter().find_map(|(wiring, _)| wiring.gives);
        let range = gives.map_or(0..0, |gives| {
            Side::Outputs.range(node.operator.outputs, gives, node.results.len())
        });
        let results = self.graph.linked(node.results).get(range).unwrap_or_default().to_vec();
        self.assume(&results, &given.unwrap_or_default());
    }

    /// The shapes that hold on every turn of the loop. The body is left refined by them.
    fn settle_loop(&mut self, body: ScopeId, mut carried: Vec<Dims>) -> Vec<Dims> {
        loop {
            if self.visits_left == 0 {
                carried.fill(None);
            }
            let widened = joined(&carried, &self.enter(body, &carried));
            if widened == carried || widened.len() != carried.len() {
                return carried;
            }
            carried = widened;
        }
    }

    /// Runs through a graph whose inputs have these shapes. Returns those of its outputs.
    fn enter(&mut self, region: ScopeId, inputs: &[Dims]) -> Vec<Dims> {
        let parameters = self.graph.linked(self.graph[region].inputs).to_vec();
        self.assume(&parameters, inputs);
        self.nodes(region);
        self.graph
            .linked(self.graph[region].outputs)
            .iter()
            .map(|value| self.dims(*value))
            .collect()
    }

    /// Gives each value its written type, refined by its shape in `shapes`.
    fn assume(&mut self, values: &[ValueId], shapes: &[Dims]) {
        for (value, dims) in values.iter().zip(shapes) {
            self.graph.set_type(*value, self.written[value.index()].ty);
            self.refine(*value, dims.as_deref());
        }
    }

    /// A shape that contradicts the value's own is left for the last check to report.
    fn refine(&mut self, value: ValueId, dims: Option<&[Num]>) {
        if let Some(refined) = meet(self.graph.type_of(value).dims.as_deref(), dims) {
            self.graph.set_dims(value, refined);
        }
    }

    fn dims(&self, value: ValueId) -> Dims {
        self.graph.type_of(value).dims.clone()
    }
}

/// The shape of each result, as far as its type and the operator's equations say.
pub fn result_shapes(
    graph: &Graph<'_>,
    folds: &Folds,
    node: NodeId,
    validator: &Validator,
) -> Vec<Dims> {
    let dims =
        graph.linked(graph[node].results).iter().map(|result| graph.type_of(*result).dims.clone());
    let mut shapes = Shapes { dims: dims.collect(), folded: Vec::new() };
    check::visit(&mut Viewer::new(graph, folds), node, validator, &mut shapes);
    shapes.dims
}

/// All that either shape knows; `None` if they contradict each other.
pub fn meet(a: Option<&[Num]>, b: Option<&[Num]>) -> Option<Dims> {
    let (Some(a), Some(b)) = (a, b) else { return Some(a.or(b).map(Box::from)) };
    let sizes = a.iter().zip(b).map(|(a, b)| (a.or(*b) == b.or(*a)).then_some(a.or(*b)));
    sizes.collect::<Option<Box<[Num]>>>().filter(|_| a.len() == b.len()).map(Some)
}

/// Only what both lists of shapes know.
fn joined(a: &[Dims], b: &[Dims]) -> Vec<Dims> {
    let join = |(a, b): (&Dims, &Dims)| {
        let (a, b) = a.as_ref().zip(b.as_ref()).filter(|(a, b)| a.len() == b.len())?;
        Some(a.iter().zip(b).map(|(a, b)| if a == b { *a } else { Num::Unknown }).collect())
    };
    a.iter().zip(b).map(join).collect()
}

/// Gathers what the equations of one operation say of its results.
struct Shapes {
    dims: Vec<Dims>,
    folded: Vec<Num>,
}

impl Pass for Shapes {
    fn folded(&mut self) -> &mut Vec<Num> {
        &mut self.folded
    }
}

impl Observer for Shapes {
    fn fault(&mut self, _fault: Fault<'_>) {}

    fn unmet(&mut self, _demand: Demand<'_>) {}

    fn rank(&mut self, result: usize, rank: usize) {
        if let (Some(dims @ None), true) = (self.dims.get_mut(result), rank <= limits::RANK) {
            *dims = Some(vec![Num::Unknown; rank].into());
        }
    }

    fn dimension(&mut self, result: usize, axis: usize, size: i64) {
        if let Some(slot @ Num::Unknown) =
            self.dims.get_mut(result).and_then(|dims| dims.as_mut()?.get_mut(axis))
        {
            *slot = Num::Int(size);
        }
    }

    fn element(&mut self, _result: usize, value: Num) {
        self.folded.push(value);
    }
}
