//! Presents a node to the validator of `tosa-tables`.

use tosa_tables::raw::validate::{self, AttributeValue, Elements, Operation};

use super::{Attribute, ConstantId, Graph, Node, Run, Type, TypeRef, ValueId};

/// Keeps its buffers from one node to the next.
pub struct Viewer<'g> {
    graph: &'g Graph<'g>,
    values: Vec<validate::Value<'g>>,
    attributes: Vec<AttributeValue<'g>>,
}

impl<'g> Viewer<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Self {
        Self { graph, values: Vec::new(), attributes: Vec::new() }
    }

    pub fn with_operation<T>(&mut self, node: &Node, visit: impl FnOnce(&Operation<'_>) -> T) -> T {
        let graph = self.graph;
        self.values.clear();
        self.values.extend(graph.views(node.operands).chain(graph.views(node.results)));
        self.attributes.clear();
        self.attributes.extend(
            graph.attributes_of(node).iter().map(|attribute| graph.attribute_view(*attribute)),
        );

        let (operands, results) = self.values.split_at(node.operands.len());
        let (nesting, wildcards) = (node.nesting as usize, graph.wildcards);
        let operation = Operation {
            operands,
            results,
            attributes: &self.attributes,
            nesting,
            wildcards,
            neighbours: None,
        };
        if node.operator.graphs().next().is_none() {
            return visit(&operation);
        }
        let signature = |attribute: &Attribute<'_>| match *attribute {
            Attribute::Graph(id) => Some(
                [graph[id].inputs, graph[id].outputs].map(|run| Vec::from_iter(graph.views(run))),
            ),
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

impl Type<'_> {
    pub fn view(&self) -> validate::Value<'_> {
        validate::Value { element: self.element, dims: self.dims.as_deref(), elements: None }
    }
}

impl<'a> Graph<'a> {
    #[inline]
    pub fn view(&self, id: ValueId) -> validate::Value<'_> {
        let constant = self[id].constant;
        let elements = (constant != ConstantId::NONE).then(|| &self[constant] as &dyn Elements);
        validate::Value { elements, ..self.type_of(id).view() }
    }

    fn views(&self, run: Run) -> impl Iterator<Item = validate::Value<'_>> {
        self.linked(run).iter().map(|id| self.view(*id))
    }

    #[inline]
    fn attribute_view(&self, attribute: Attribute<'a>) -> AttributeValue<'_> {
        match attribute {
            Attribute::Absent => AttributeValue::Absent,
            Attribute::Bool(value) => AttributeValue::Bool(value),
            Attribute::Number(value, ty) => {
                AttributeValue::Number(value, (ty != TypeRef::UNSTATED).then(|| self[ty].element))
            }
            Attribute::Integers(run) => AttributeValue::Integers(&self.integers[run.range()]),
            Attribute::Word(word) => AttributeValue::Word(word),
            Attribute::Text(text) => AttributeValue::Text(text),
            Attribute::Type(ty) => AttributeValue::Type(self[ty].element),
            Attribute::Tensor(value) => AttributeValue::Tensor(self.view(value)),
            Attribute::Graph(_) | Attribute::Other => AttributeValue::Other,
        }
    }
}
