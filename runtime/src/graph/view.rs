//! Presents a node to the validator of `tosa-tables`.

use std::sync::OnceLock;

use tosa_tables::rules::Num;
use tosa_tables::tables::{Argument, Constness};
use tosa_tables::validate::{self, AttributeValue, Elements, Operation, Summary};

use super::neighbours::Around;
use super::{Attribute, Constant, ConstantId, Graph, Node, Run, TypeRef, Value, ValueId};

/// The shapes that one run of the rules has computed. Another target may give others.
pub struct Folds(Vec<OnceLock<Sizes>>);

struct Sizes(Box<[Num]>);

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
            cell.get_or_init(|| Sizes(sizes.into()));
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

impl Elements for Sizes {
    fn at(&self, index: usize) -> Num {
        self.0.get(index).copied().unwrap_or(Num::Unknown)
    }

    fn summary(&self) -> Option<Summary> {
        Summary::of(self.0.iter().copied())
    }

    fn has_repeats(&self) -> Option<bool> {
        None
    }
}

/// Keeps its buffers from one node to the next.
pub struct Viewer<'g> {
    pub graph: &'g Graph<'g>,
    pub folds: &'g Folds,
    values: Vec<validate::Value<'g>>,
    attributes: Vec<AttributeValue<'g>>,
}

impl<'g> Viewer<'g> {
    pub fn new(graph: &'g Graph<'g>, folds: &'g Folds) -> Self {
        Self { graph, folds, values: Vec::new(), attributes: Vec::new() }
    }

    pub fn view(&self, value: ValueId) -> validate::Value<'g> {
        self.graph.view_in(self.folds, self.graph[value])
    }

    #[inline]
    pub fn with_operation<T>(&mut self, node: &Node, visit: impl FnOnce(&Operation<'_>) -> T) -> T {
        let (graph, folds) = (self.graph, self.folds);
        let views = |run: Run| graph.linked(run).iter().map(|id| graph.view_in(folds, graph[*id]));
        self.values.clear();
        for run in [node.operands, node.results] {
            views(run).for_each(|view| self.values.push(view));
        }
        self.attributes.clear();
        for attribute in graph.attributes_of(node) {
            self.attributes.push(graph.attribute_view(attribute));
        }

        let (operands, results) = self.values.split_at(node.operands.len());
        let (nesting, wildcards) = (graph[node.scope].nesting as usize, graph.wildcards);
        let around = Around { graph, folds, node };
        let operation = Operation {
            operands,
            results,
            attributes: &self.attributes,
            nesting,
            wildcards,
            neighbours: Some(&around),
        };
        if !node.operator.has_graphs() {
            return visit(&operation);
        }
        let signature = |attribute: &Attribute<'_>| match *attribute {
            Attribute::Graph(id) => {
                Some([graph[id].inputs, graph[id].outputs].map(|run| Vec::from_iter(views(run))))
            }
            _ => None,
        };
        let signatures: Vec<_> = graph.attributes_of(node).iter().map(signature).collect();
        let attributes =
            signatures.iter().zip(operation.attributes).map(|(signature, plain)| match signature {
                Some([inputs, outputs]) => AttributeValue::Graph { inputs, outputs },
                None => *plain,
            });
        visit(&Operation { attributes: &Vec::from_iter(attributes), ..operation })
    }
}

impl<'a> Graph<'a> {
    /// A shape that the rules compute shows as a constant whose data is not at hand.
    #[inline]
    pub fn view(&self, id: ValueId) -> validate::Value<'_> {
        self.view_of(self[id])
    }

    #[inline]
    pub fn view_of(&self, Value { ty, constant }: Value) -> validate::Value<'_> {
        let elements = (constant != ConstantId::NONE).then(|| &self[constant] as &dyn Elements);
        validate::Value { elements, ..self[ty].view() }
    }

    #[inline(always)]
    fn view_in<'g>(&'g self, folds: &'g Folds, value: Value) -> validate::Value<'g> {
        let mut view = self.view_of(value);
        if let Constant::Folded(slot) = self[value.constant]
            && let Some(sizes) = folds.0.get(slot as usize).and_then(OnceLock::get)
        {
            view.elements = Some(sizes);
        }
        view
    }

    #[inline(always)]
    fn attribute_view(&self, attribute: &Attribute<'a>) -> AttributeValue<'_> {
        match *attribute {
            Attribute::Absent => AttributeValue::Absent,
            Attribute::Bool(value) => AttributeValue::Bool(value),
            Attribute::Number(value, ty) => {
                AttributeValue::Number(value, (ty != TypeRef::UNSTATED).then(|| self[ty].element))
            }
            Attribute::Integers(run) => AttributeValue::Integers(self.integers(run)),
            Attribute::Word(word) => AttributeValue::Word(word),
            Attribute::Text(text) => AttributeValue::Text(&self[text]),
            Attribute::Type(ty) => AttributeValue::Type(self[ty].element),
            Attribute::Tensor(value) => AttributeValue::Tensor(self.view_of(value)),
            Attribute::Graph(_) | Attribute::Other => AttributeValue::Other,
        }
    }
}
