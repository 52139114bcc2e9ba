//! The public face of the builder.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use tosa_tables::tables::Operator;
use tosa_tables::{AttributeValue, Class, Tables, Tensor, any};

use super::{Layers, Network, NetworkValue, copy};
use crate::graph::{Builder, Built, ScopeId, ScopeKind, TypeRef, ValueId};
use crate::report::Report;
use crate::report::diagnostic::{Diagnostic, Site};
use crate::report::location::Origin;

/// Builds a [`Network`]. No call fails: a fault is a finding when the network is checked, and what
/// makes no network at all is the error of [`finish`](Self::finish).
pub struct NetworkBuilder {
    builder: Builder<'static>,
    layers: Vec<Origin>,
    serial: u64,
    refusal: Option<Box<Diagnostic>>,
}

/// A graph for an operator such as `cond_if`.
#[derive(Clone, Copy, Debug)]
pub struct NestedGraph {
    id: ScopeId,
    serial: u64,
}

/// An operation that is added when it is given its outputs.
#[must_use = "an operation is added by `output` or `outputs`"]
pub struct OperationBuilder<'b, 'v> {
    network: &'b mut NetworkBuilder,
    operator: &'static str,
    inputs: Vec<NetworkValue>,
    attributes: Vec<(&'v str, AttributeValue<'v>)>,
    graphs: Vec<NestedGraph>,
    layer: Origin,
}

impl NetworkBuilder {
    pub(super) fn new(tables: &'static Tables) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let (serial, mut builder) = (SERIAL.fetch_add(1, Ordering::Relaxed), Builder::new(tables));
        let refusal = builder.open_scope(ScopeKind::Function, Site::default()).err();
        Self { builder, layers: Vec::new(), serial, refusal }
    }

    /// Adds an input of the network, or of the [`nested`](Self::nested) graph that is being built.
    /// [`Checker::input`](crate::Checker::input) knows it by `name`.
    pub fn input(&mut self, name: &str, tensor: Tensor<'_>) -> NetworkValue {
        let value = self.value(tensor);
        self.builder.input(value.id, name.as_bytes().to_vec());
        value
    }

    /// Adds an output of the network, or of the [`nested`](Self::nested) graph that is being built.
    pub fn output(&mut self, value: NetworkValue) {
        self.builder.set_subject("", Site::default());
        let added = self.own(value).map(|id| self.builder.output(id, &"an output"));
        self.note(added);
    }

    /// Adds the operation that gives a constant tensor or shape, whose data is copied.
    pub fn constant(&mut self, tensor: Tensor<'_>) -> NetworkValue {
        let is_shape = tensor.element().class() == Class::Shape;
        let is_it =
            if is_shape { Operator::is_shape_constant } else { Operator::is_tensor_constant };
        match self.builder.tables.operators.iter().find(|operator| is_it(operator)) {
            Some(operator) => {
                let value = (operator.attributes[0].name, tensor.into());
                OperationBuilder { attributes: vec![value], ..self.named(operator.name, &[]) }
                    .output(tensor)
            }
            None => {
                self.note(Err(refusal("these tables have no operator for this constant")));
                self.value(tensor)
            }
        }
    }

    /// Starts an operation.
    pub fn operation<'v>(
        &mut self,
        operator: impl Into<any::Operator>,
        inputs: &[NetworkValue],
    ) -> OperationBuilder<'_, 'v> {
        self.named(operator.into().name(), inputs)
    }

    /// Builds a graph for an operation that comes next. It sees nothing outside itself.
    pub fn nested(&mut self, build: impl FnOnce(&mut Self)) -> NestedGraph {
        let id = match self.builder.open_scope(ScopeKind::Nested, Site::default()) {
            Ok(()) => {
                build(self);
                self.builder.close_scope()
            }
            Err(refusal) => {
                self.note(Err(refusal));
                ScopeId::ROOT
            }
        };
        NestedGraph { id, serial: self.serial }
    }

    /// The error is the report of a network that is past a limit, or has a part of another.
    pub fn finish(mut self) -> Result<Network, Report> {
        self.builder.close_scope();
        let mut layers = Layers(self.layers.into());
        match self.refusal.map_or_else(|| self.builder.finish(), Err) {
            Ok(graph) => Ok(Network { graph, layers, serial: self.serial }),
            Err(diagnostic) => Err(Report::unreadable(*diagnostic, &mut layers)),
        }
    }

    fn named<'v>(
        &mut self,
        operator: &'static str,
        inputs: &[NetworkValue],
    ) -> OperationBuilder<'_, 'v> {
        let (attributes, graphs, layer) = Default::default();
        OperationBuilder {
            network: self,
            operator,
            inputs: inputs.into(),
            attributes,
            graphs,
            layer,
        }
    }

    fn value(&mut self, tensor: Tensor<'_>) -> NetworkValue {
        let ty = copy::type_of_tensor(&mut self.builder, tensor);
        let id = self.builder.fresh(*ty.as_ref().unwrap_or(&TypeRef::UNSTATED));
        self.note(ty.map(drop));
        NetworkValue { id, serial: self.serial }
    }

    fn own(&self, value: NetworkValue) -> Built<ValueId> {
        (value.serial == self.serial)
            .then_some(value.id)
            .ok_or_else(|| refusal("a value is of another network"))
    }

    fn note(&mut self, outcome: Built<()>) {
        self.refusal = self.refusal.take().or(outcome.err());
    }
}

impl<'v> OperationBuilder<'_, 'v> {
    /// Gives it an attribute. One that has a default may be left out.
    pub fn attribute(mut self, name: &'v str, value: impl Into<AttributeValue<'v>>) -> Self {
        self.attributes.push((name, value.into()));
        self
    }

    /// Gives it its next graph.
    pub fn graph(mut self, graph: NestedGraph) -> Self {
        self.graphs.push(graph);
        self
    }

    /// Names the layer that its findings are reported at.
    pub fn layer(self, name: &str) -> Self {
        Self { layer: Origin::name(name), ..self }
    }

    /// Adds it with one output. A shape that is left open is for
    /// [`infer_network`](crate::Checker::infer_network) to find.
    pub fn output(self, tensor: Tensor<'_>) -> NetworkValue {
        self.outputs(&[tensor])[0]
    }

    /// Adds it with any number of outputs.
    pub fn outputs(mut self, tensors: &[Tensor<'_>]) -> Vec<NetworkValue> {
        let results = Vec::from_iter(tensors.iter().map(|tensor| self.network.value(*tensor)));
        let added = self.add(&results);
        self.network.note(added);
        results
    }

    fn add(&mut self, results: &[NetworkValue]) -> Built<()> {
        let inputs = self.inputs.iter().map(|value| self.network.own(*value));
        let inputs = inputs.collect::<Built<Vec<ValueId>>>()?;
        let NetworkBuilder { builder, layers, serial, .. } = &mut *self.network;
        layers.push(self.layer.clone());
        let site = Site { start: layers.len(), end: 0 };
        let Some(operator) = builder.operator(self.operator.as_bytes()) else {
            return builder.unknown_operator(self.operator, site);
        };
        builder.begin_operation(operator, site);
        inputs.into_iter().try_for_each(|value| builder.operand(value, &"an operand"))?;
        self.attributes
            .iter()
            .try_for_each(|(name, value)| copy::set_named_attribute(builder, name, value))?;
        for (position, graph) in self.graphs.iter().enumerate() {
            if graph.serial != *serial || !builder.is_inside(graph.id) {
                return Err(refusal("a nested graph was not built beside its operation"));
            }
            builder.set_graph(position, graph.id);
        }
        results.iter().try_for_each(|value| builder.result(value.id))?;
        builder.end_operation()
    }
}

fn refusal(message: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::unreadable(None, message))
}

impl fmt::Debug for NetworkBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NetworkBuilder")
            .field("operations", &self.layers.len())
            .finish_non_exhaustive()
    }
}
