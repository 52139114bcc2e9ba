//! A node as the [`Operation`] that the validator of `tosa-tables` reads. It borrows the graph's sizes
//! and data.

use std::sync::OnceLock;

use tosa_tables::rules::{Num, Numbers};
use tosa_tables::tables::{Argument, AttributeKind, Constness};
use tosa_tables::validate::{Data, Element};
use tosa_tables::{AttributeValue, Operation, Tensor, any};

use super::neighbours::Around;
use super::{Attribute, Constant, ConstantId, Graph, Node, Run, TypeRef, Value, ValueId};

/// The shapes that one run of the rules has computed. Another target may give others.
pub struct Folds(Vec<OnceLock<Box<[Num]>>>);

impl Folds {
    pub fn new(graph: &Graph<'_>) -> Self {
        Self((0..graph.fold_count).map(|_| OnceLock::new()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Records the value of the node's result, if that is a shape which the rules compute.
    #[inline]
    pub fn record(&self, graph: &Graph<'_>, node: &Node, sizes: &[Num]) {
        if let Some(cell) = slot(graph, node).and_then(|slot| self.0.get(slot)) {
            cell.get_or_init(|| sizes.into());
        }
    }

    /// Makes room for the nodes that have been added to the graph.
    pub fn grow(&mut self, graph: &Graph<'_>) {
        self.0.resize_with(graph.fold_count as usize, OnceLock::new);
    }

    /// Makes room for the node to be run again.
    pub fn forget(&mut self, graph: &Graph<'_>, node: &Node) {
        if let Some(cell) = slot(graph, node).and_then(|slot| self.0.get_mut(slot)) {
            cell.take();
        }
    }
}

impl Graph<'_> {
    /// Whether the node's result is a shape that the rules compute.
    #[inline]
    pub fn folds(&self, node: &Node) -> bool {
        slot(self, node).is_some()
    }
}

#[inline]
fn slot(graph: &Graph<'_>, node: &Node) -> Option<usize> {
    let [Argument { constness: Constness::Folded, .. }] = node.operator.outputs else {
        return None;
    };
    let [result] = graph.linked(node.results) else { return None };
    match graph[graph[*result].constant] {
        Constant::Folded(slot) => Some(slot as usize),
        _ => None,
    }
}

/// Keeps its buffers from one node to the next.
pub struct Viewer<'g> {
    pub graph: &'g Graph<'g>,
    pub folds: &'g Folds,
    tensors: Vec<Tensor<'g>>,
    attributes: Vec<(&'g str, AttributeValue<'g>)>,
}

impl<'g> Viewer<'g> {
    pub fn new(graph: &'g Graph<'g>, folds: &'g Folds) -> Self {
        Self { graph, folds, tensors: Vec::new(), attributes: Vec::new() }
    }

    #[inline]
    pub fn view(&self, value: ValueId) -> Tensor<'g> {
        self.graph.view_in(self.folds, self.graph[value])
    }

    #[inline]
    pub fn with_operation<T>(&mut self, node: &Node, visit: impl FnOnce(&Operation<'_>) -> T) -> T {
        let (graph, folds) = (self.graph, self.folds);
        let views = |run: Run| graph.linked(run).iter().map(|id| graph.view_in(folds, graph[*id]));
        self.tensors.clear();
        for run in [node.operands, node.results] {
            views(run).for_each(|tensor| self.tensors.push(tensor));
        }
        self.attributes.clear();
        let mut graphs = Vec::new();
        for (declared, attribute) in node.operator.attributes.iter().zip(graph.attributes_of(node))
        {
            match *attribute {
                Attribute::Absent => {}
                Attribute::Graph(id) => {
                    let sides = [graph[id].inputs, graph[id].outputs];
                    graphs.push((declared.name, sides.map(|run| Vec::from_iter(views(run)))));
                }
                _ => self
                    .attributes
                    .push((declared.name, graph.attribute_view(attribute, &declared.kind))),
            }
        }

        let with_graphs: Vec<_>;
        let mut attributes = &self.attributes;
        if !graphs.is_empty() {
            let signatures = graphs.iter().map(|(name, [inputs, outputs])| {
                (*name, AttributeValue::Graph { inputs, outputs })
            });
            with_graphs = attributes.iter().copied().chain(signatures).collect();
            attributes = &with_graphs;
        }
        let (inputs, outputs) = self.tensors.split_at(node.operands.len());
        visit(&Operation {
            operator: any::Operator { tables: graph.tables, entry: node.operator },
            inputs,
            attributes,
            outputs,
            has_outputs: true,
            nesting: graph[node.scope].nesting as usize,
            wildcards: graph.wildcards,
            has_late_values: graph[node.scope].is_spirv,
            neighbours: Some(&Around { graph, folds, node }),
        })
    }
}

impl<'a> Graph<'a> {
    /// A shape that the rules compute shows as a constant whose data is not at hand.
    #[inline]
    pub fn view(&self, id: ValueId) -> Tensor<'_> {
        self.view_of(self[id])
    }

    #[inline(always)]
    pub fn view_of(&self, Value { ty, constant }: Value) -> Tensor<'_> {
        let data =
            if constant == ConstantId::NONE { Data::None } else { Data::Stored(&self[constant]) };
        Tensor { data, ..self[ty].view(self.tables) }
    }

    #[inline(always)]
    pub fn view_in<'g>(&'g self, folds: &'g Folds, value: Value) -> Tensor<'g> {
        let mut view = self.view_of(value);
        if let Constant::Folded(slot) = self[value.constant]
            && let Some(sizes) = folds.0.get(slot as usize).and_then(OnceLock::get)
        {
            view.data = Data::Given(Numbers::Nums(sizes));
        }
        view
    }

    /// A nested graph, whose signature is in no slice, shows as [`AttributeValue::Other`].
    #[inline(always)]
    pub fn attribute_view(
        &self,
        attribute: &Attribute<'a>,
        kind: &AttributeKind,
    ) -> AttributeValue<'_> {
        match *attribute {
            Attribute::Bool(value) => AttributeValue::Bool(value),
            Attribute::Number(Num::Int(value), TypeRef::UNSTATED) => AttributeValue::Int(value),
            Attribute::Number(Num::Float(value), TypeRef::UNSTATED) => {
                AttributeValue::Float(value.get())
            }
            Attribute::Number(_, TypeRef::UNSTATED) => AttributeValue::Other,
            Attribute::Number(value, ty) => AttributeValue::Typed(value, self[ty].element),
            Attribute::Integers(run) => AttributeValue::List(self.integers(run)),
            // A bare word names a member of an enum, and is no string.
            Attribute::Word(_) if matches!(kind, AttributeKind::Text) => AttributeValue::Other,
            Attribute::Word(word) => AttributeValue::Bytes(word.as_bytes()),
            Attribute::Text(text) => AttributeValue::Bytes(&self[text]),
            Attribute::Type(ty) => match self[ty].element {
                Element::Known(id) => AttributeValue::Type(any::Type { tables: self.tables, id }),
                Element::Foreign(name) => AttributeValue::ForeignType(name),
            },
            Attribute::Tensor(value) => AttributeValue::Tensor(self.view_of(value)),
            Attribute::Absent | Attribute::Graph(_) | Attribute::Other => AttributeValue::Other,
        }
    }
}
