//! One operation as it is after simplification, and what its rules see of its neighbours.

use tosa_tables::rules::{Neighbours, Num, Numbers, Relation};
use tosa_tables::tables::{ArgumentType, Operator};
use tosa_tables::validate::Side;
use tosa_tables::{AttributeValue, Operation, Tensor};

use super::Simplifier;
use crate::graph::{Graph, NodeId, ValueId, Viewer};
use crate::limits::SIMPLIFIED_STEPS;

/// A node, and what merges have changed in it.
#[derive(Clone)]
pub struct Form {
    pub node: NodeId,
    pub inputs: Vec<ValueId>,
    /// The operations that it has taken over.
    pub merged: Vec<NodeId>,
    /// By name, a list attribute or a tensor's shape. The last for a name counts.
    changes: Vec<(&'static str, Vec<Num>)>,
}

/// Which operations a rule passes over when it asks for the users of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// Those that forward it.
    Forwarded,
    /// Also those that are merged into their own user.
    Simplified,
}

impl Form {
    pub fn as_written(graph: &Graph<'_>, node: NodeId) -> Self {
        let inputs = graph.linked(graph[node].operands).to_vec();
        Self { node, inputs, merged: Vec::new(), changes: Vec::new() }
    }

    /// Takes over `earlier`, and with it the value `taken` as the input at `index`.
    pub fn merge(
        &mut self,
        index: usize,
        taken: ValueId,
        earlier: NodeId,
        changes: impl Iterator<Item = (&'static str, Vec<Num>)>,
    ) {
        self.inputs[index] = taken;
        self.merged.push(earlier);
        self.changes.extend(changes);
    }

    pub fn with_operation<T>(
        &self,
        simplifier: Simplifier<'_>,
        sight: Sight,
        visit: impl FnOnce(&Operation<'_>) -> T,
    ) -> T {
        let (graph, node) = (simplifier.graph, &simplifier.graph[self.node]);
        Viewer::new(graph, simplifier.folds).with_operation(node, |written| {
            let mut tensors = [written.inputs, written.outputs].concat();
            let mut attributes = written.attributes.to_vec();
            for (tensor, value) in tensors.iter_mut().zip(&self.inputs) {
                if !tensor.is_constant() {
                    tensor.data = simplifier.data(*value, &mut { SIMPLIFIED_STEPS });
                }
            }
            // Nothing merges into an operation that lacks one of its tensors.
            if !self.merged.is_empty() {
                self.follow_types(graph, &mut tensors);
                self.apply_changes(node.operator, &mut tensors, &mut attributes);
            }
            let (inputs, outputs) = tensors.split_at(written.inputs.len());
            let neighbours = Some(&Around { simplifier, form: self, sight } as &dyn Neighbours);
            visit(&Operation { inputs, outputs, attributes: &attributes, neighbours, ..*written })
        })
    }

    /// A new input keeps the shape that the operation saw. It brings its element type, which every
    /// tensor of the same type variable then has.
    fn follow_types<'t>(&self, graph: &'t Graph<'_>, tensors: &mut [Tensor<'t>]) {
        let node = &graph[self.node];
        let types = Vec::from_iter(arguments(node.operator, self.inputs.len()).map(|(_, ty)| ty));
        let pairs = self.inputs.iter().zip(graph.linked(node.operands)).enumerate();
        for (index, (value, _)) in pairs.filter(|(_, (value, written))| value != written) {
            let shares_type = |other: usize| match (types.get(index), types.get(other)) {
                (Some(ArgumentType::Variable(a)), Some(ArgumentType::Variable(b))) => a == b,
                _ => other == index,
            };
            let sharing = tensors.iter_mut().enumerate().filter(|(other, _)| shares_type(*other));
            sharing.for_each(|(_, tensor)| tensor.element = graph.view(*value).element);
        }
    }

    fn apply_changes<'t>(
        &'t self,
        operator: &Operator,
        tensors: &mut [Tensor<'t>],
        attributes: &mut Vec<(&'t str, AttributeValue<'t>)>,
    ) {
        for (name, items) in &self.changes {
            let mut names = arguments(operator, self.inputs.len()).zip(tensors.iter_mut());
            match names.find(|((known, _), _)| known == name) {
                Some((_, tensor)) => tensor.dims = Some(Numbers::Nums(items)),
                None => {
                    attributes.retain(|(known, _)| known != name);
                    attributes.push((name, AttributeValue::List(items)));
                }
            }
        }
    }
}

/// The name and the type of each of `given` inputs, and then of each output.
fn arguments(
    operator: &Operator,
    given: usize,
) -> impl Iterator<Item = (&'static str, ArgumentType)> + use<> {
    operator.inputs.iter().take(given).chain(operator.outputs).map(|it| (it.name, it.ty))
}

/// The simplified graph around one form.
struct Around<'a> {
    simplifier: Simplifier<'a>,
    form: &'a Form,
    sight: Sight,
}

impl Around<'_> {
    fn value(&self, side: Side, index: usize) -> ValueId {
        let graph = self.simplifier.graph;
        match side {
            Side::Inputs => self.simplifier.source(self.form.inputs[index]),
            Side::Outputs => graph.linked(graph[self.form.node].results)[index],
        }
    }

    /// Visits each use that remains of `value`, with its operation if it is by one.
    fn for_each_use(&self, value: ValueId, steps: usize, visit: &mut dyn FnMut(Option<NodeId>)) {
        let (simplifier, graph) = (self.simplifier, self.simplifier.graph);
        let users = graph.users(value);
        (users.len()..graph.use_count(value)).for_each(|_| visit(None));
        for &user in users {
            let is_passed = steps > 0
                && simplifier.first_input(user) == Some(value)
                && (simplifier.forwards(user)
                    || self.sight == Sight::Simplified && simplifier.is_merged_away(user));
            match *graph.linked(graph[user].results) {
                [result] if is_passed => self.for_each_use(result, steps - 1, visit),
                _ => visit(Some(user)),
            }
        }
    }
}

impl Neighbours for Around<'_> {
    fn is_merged(&self) -> bool {
        !self.form.merged.is_empty()
    }

    fn use_count(&self, side: Side, index: usize) -> usize {
        let mut count = 0;
        self.for_each_use(self.value(side, index), SIMPLIFIED_STEPS, &mut |_| count += 1);
        count
    }

    fn visit(
        &self,
        relation: Relation,
        (side, index): (Side, usize),
        operator: &Operator,
        visit: &mut dyn FnMut(&Operation<'_>),
    ) {
        let (graph, value) = (self.simplifier.graph, self.value(side, index));
        let mut visit_node = |node: Option<NodeId>| {
            if let Some(node) = node.filter(|node| graph[*node].operator.name == operator.name) {
                Form::as_written(graph, node).with_operation(
                    self.simplifier,
                    self.sight,
                    &mut *visit,
                );
            }
        };
        match relation {
            Relation::Takes => self.for_each_use(value, SIMPLIFIED_STEPS, &mut visit_node),
            Relation::Gives => visit_node(graph.producer(value)),
        }
    }
}
