//! Carries shapes forward through the graph, into nested graphs and out of them.

use hashbrown::{HashMap, HashSet};
use tosa_tables::rules::Num;
use tosa_tables::tables::{Constness, GraphInfo};
use tosa_tables::validate::{Observer, Side, Validator};

use crate::check::{self, Pass};
use crate::graph::{
    Attribute, Builder, Folds, Graph, Node, NodeId, ScopeId, TypeRef, ValueId, Viewer,
};
use crate::limits;

/// `None` if unranked.
pub type Dims = Option<Box<[Num]>>;

/// How many times over the values may be visited while loops settle. Nested loops multiply, so
/// past this a loop keeps the types that it was written with.
const MOST_VISITS_PER_VALUE: usize = 32;
/// The same for the turns of one loop, each of which may unsettle only one of many values.
const MOST_TURNS: usize = 16;

/// Refines the types of the graph's values.
pub fn propagate(graph: &mut Builder<'_>) {
    let validator = check::most_lenient(graph.tables);
    let written = Vec::from_iter(graph.values().iter().map(|value| value.ty));
    let (folds, visits_left) = (Folds::new(graph), 1024 + written.len() * MOST_VISITS_PER_VALUE);
    let mut casts: HashMap<ValueId, Vec<ValueId>> = HashMap::new();
    graph.casts().iter().for_each(|cast| casts.entry(cast.from).or_default().push(cast.to));
    let mut sources = Vec::from_iter(casts.keys().copied());
    sources.sort_unstable();
    let shared = shared_graphs(graph);
    let mut propagation =
        Propagation { graph, folds, validator, written, casts, shared, visits_left };
    propagation.variables();
    sources.into_iter().for_each(|value| propagation.follow_casts(value));
    propagation.nodes(ScopeId::ROOT);
}

/// The nested graphs that several operations have, each as not yet visited.
fn shared_graphs(graph: &Graph<'_>) -> HashMap<ScopeId, bool> {
    let attributes = graph.nodes().flat_map(|(_, node)| graph.attributes_of(node));
    let mut seen = HashSet::new();
    let repeated = attributes.filter_map(|attribute| match *attribute {
        Attribute::Graph(nested) => (!seen.insert(nested)).then_some((nested, false)),
        _ => None,
    });
    repeated.collect()
}

struct Propagation<'g, 'a> {
    graph: &'g mut Builder<'a>,
    folds: Folds,
    validator: Validator,
    /// The type of each value as the file has it, after the user's input shapes.
    written: Vec<TypeRef>,
    /// What each value is cast to.
    casts: HashMap<ValueId, Vec<ValueId>>,
    shared: HashMap<ScopeId, bool>,
    visits_left: usize,
}

impl Propagation<'_, '_> {
    /// A variable is read with the shape that it was declared with.
    fn variables(&mut self) {
        for (result, dims) in check::read_shapes(self.graph) {
            self.assume(result, Some(&dims));
            self.written[result.index()] = self.graph[result].ty;
        }
    }

    fn nodes(&mut self, graph: ScopeId) {
        for position in 0..self.graph.schedule_of(graph).len() {
            let id = self.graph.schedule_of(graph)[position];
            let node = self.graph[id];
            self.spend(1 + node.operands.len() + node.results.len());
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

    fn spend(&mut self, visits: usize) {
        self.visits_left = self.visits_left.saturating_sub(visits);
    }

    fn equations(&mut self, id: NodeId) {
        let node = self.graph[id];
        let is_shape_value =
            node.operator.outputs.iter().any(|output| output.constness == Constness::Folded);
        let is_open = |result: &ValueId| self.graph[self.written[result.index()]].count().is_none();
        if !is_shape_value && !self.graph.linked(node.results).iter().any(is_open) {
            return;
        }
        // What an earlier turn of a loop found may not hold on this one.
        let results = self.graph.linked(node.results).iter().map(|it| (*it, self.graph[*it].ty));
        let results = Vec::from_iter(results);
        results.iter().for_each(|(it, _)| self.graph.set_type(*it, self.written[it.index()]));
        self.folds.forget(self.graph, &node);
        let shapes = result_shapes(self.graph, &self.folds, id, &self.validator);
        for ((result, before), dims) in results.into_iter().zip(shapes).filter(|_| !is_shape_value)
        {
            self.graph.set_type(result, before);
            self.assume(result, dims.as_deref());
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
        for (wiring, nested) in graphs {
            let yielded = match &carried {
                Some(carried) if wiring.repeats => carried.clone(),
                _ => self.enter(*nested, carried.as_deref().unwrap_or(&taken(self, wiring))),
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
        self.assume_all(&results, &given.unwrap_or_default());
    }

    /// The shapes that hold on every turn of the loop. The body is left refined by them.
    fn settle_loop(&mut self, body: ScopeId, mut carried: Vec<Dims>) -> Vec<Dims> {
        let mut turns = 0..MOST_TURNS;
        loop {
            if self.visits_left == 0 || turns.next().is_none() {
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
    fn enter(&mut self, nested: ScopeId, inputs: &[Dims]) -> Vec<Dims> {
        // A graph that several operations have cannot take the shapes of any one of them.
        match self.shared.get_mut(&nested).map(|is_visited| std::mem::replace(is_visited, true)) {
            Some(true) => {}
            Some(false) => self.nodes(nested),
            None => {
                let parameters = self.graph.linked(self.graph[nested].inputs).to_vec();
                self.assume_all(&parameters, inputs);
                self.nodes(nested);
            }
        }
        let outputs = self.graph.linked(self.graph[nested].outputs);
        outputs.iter().map(|value| self.dims(*value)).collect()
    }

    fn assume_all(&mut self, values: &[ValueId], shapes: &[Dims]) {
        self.spend(values.len());
        values.iter().zip(shapes).for_each(|(value, dims)| self.assume(*value, dims.as_deref()));
    }

    fn assume(&mut self, value: ValueId, dims: Option<&[Num]>) {
        if self.refine(value, dims) && !self.casts.is_empty() {
            self.follow_casts(value);
        }
    }

    fn follow_casts(&mut self, value: ValueId) {
        let mut changed = vec![value];
        while let Some(from) = changed.pop() {
            let (dims, casts) =
                (self.dims(from), self.casts.get(&from).cloned().unwrap_or_default());
            self.spend(casts.len());
            changed.extend(casts.into_iter().filter(|to| self.refine(*to, dims.as_deref())));
        }
    }

    /// Gives `value` its written type, refined by `dims`, and returns whether that is a change. A
    /// shape that contradicts the value's own is left for the last check to report.
    fn refine(&mut self, value: ValueId, dims: Option<&[Num]>) -> bool {
        let written = self.written[value.index()];
        let own = &self.graph[written].dims;
        let refined = meet(own.as_deref(), dims).unwrap_or_else(|| own.clone());
        let is_change = written != TypeRef::UNSTATED && refined != self.graph.type_of(value).dims;
        if is_change {
            self.graph.set_type(value, written);
            self.graph.set_dims(value, refined.as_deref());
        }
        is_change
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
