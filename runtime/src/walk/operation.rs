//! One operation of a [`Model`](super::Model), and the graphs nested in it.

use std::{fmt, ptr};

use tosa_tables::rules::{Num, Numbers};
use tosa_tables::validate::Data;
use tosa_tables::{AttributeValue, Tensor, any};

use super::ModelValue;
use super::part::{Notes, Part};
use crate::graph::{Attribute, Node, NodeId, ScopeId, ScopeKind};
use crate::{Finding, SourceLine};

/// One TOSA operation of a [`Model`](super::Model).
#[derive(Clone, Copy)]
pub struct ModelOperation<'m> {
    pub(super) part: &'m Part<'m>,
    pub(super) id: NodeId,
}

/// A graph of an operation such as `cond_if`.
#[derive(Clone, Copy)]
pub struct ModelGraph<'m> {
    part: &'m Part<'m>,
    id: ScopeId,
    name: &'static str,
}

impl<'m> ModelOperation<'m> {
    fn node(self) -> &'m Node {
        &self.part.graph[self.id]
    }

    fn notes(self) -> &'m Notes {
        &self.part.notes[self.id.index()]
    }

    /// Its position among the model's [`operations`](super::Model::operations).
    pub fn index(self) -> usize {
        self.notes().index
    }

    /// The operator, without `tosa.`.
    pub fn name(self) -> &'static str {
        self.node().operator.name
    }

    /// The operator in the checker's tables.
    pub fn operator(self) -> any::Operator {
        any::Operator { tables: self.part.graph.tables, entry: self.node().operator }
    }

    /// The framework's layer that it came from, if the model tells.
    pub fn layer(self) -> Option<&'m str> {
        self.notes().origin.layer.as_deref()
    }

    /// The line of the framework's code that it came from, if the model tells.
    pub fn source(self) -> Option<&'m SourceLine> {
        self.notes().origin.source.as_ref()
    }

    /// The part of a container that it is in. Of several parts that hold one model, the first.
    pub fn part(self) -> Option<&'m str> {
        self.part.name.as_deref()
    }

    /// The operation in whose nested graph it is.
    pub fn parent(self) -> Option<Self> {
        let graph = &self.part.graph;
        let outer = |id: &ScopeId| (*id != ScopeId::ROOT).then(|| graph[*id].parent);
        let mut scopes = std::iter::successors(Some(self.node().scope), outer);
        let nested = scopes.find(|id| graph[*id].kind == ScopeKind::Nested)?;
        Some(Self { id: *self.part.owners.get(&nested)?, ..self })
    }

    /// The operands, in order.
    pub fn inputs(self) -> impl ExactSizeIterator<Item = ModelValue<'m>> + Clone {
        self.part.linked(self.node().operands)
    }

    /// The results, in order.
    pub fn outputs(self) -> impl ExactSizeIterator<Item = ModelValue<'m>> + Clone {
        self.part.linked(self.node().results)
    }

    /// Each attribute that it has or that has a default, in the operator's order, as
    /// [`with_attributes`](tosa_tables::Operation::with_attributes) takes them. Nested
    /// [`graphs`](Self::graphs) are apart.
    pub fn attributes(self) -> impl Iterator<Item = (&'static str, AttributeValue<'m>)> {
        self.operator().attributes().enumerate().filter_map(move |(slot, declared)| {
            Some((declared.name(), self.stated(slot).or_else(|| declared.default())?))
        })
    }

    /// One of the [`attributes`](Self::attributes).
    pub fn attribute(self, name: &str) -> Option<AttributeValue<'m>> {
        self.attributes().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// An attribute in the form that a caller would write, whichever the file has.
    fn stated(self, slot: usize) -> Option<AttributeValue<'m>> {
        let (graph, node) = (&self.part.graph, self.node());
        let attribute = &graph.attributes_of(node)[slot];
        Some(
            match (attribute, graph.attribute_view(attribute, &node.operator.attributes[slot].kind))
            {
                (Attribute::Absent | Attribute::Graph(_), _) => return None,
                (_, AttributeValue::Typed(Num::Int(value), _)) => value.into(),
                (_, AttributeValue::Typed(Num::Float(value), _)) => value.get().into(),
                (_, AttributeValue::Typed(..)) => AttributeValue::Other,
                (_, bytes @ AttributeValue::Bytes(text)) => {
                    str::from_utf8(text).map_or(bytes, Into::into)
                }
                // Only the shape of a variable can have an unknown size.
                (_, AttributeValue::List(sizes)) if sizes.contains(&Num::Unknown) => {
                    let dims = Some(Numbers::One(sizes.len() as i64));
                    Tensor { dims, data: Data::Given(Numbers::Nums(sizes)), ..Tensor::shape(&[]) }
                        .into()
                }
                (Attribute::Integers(run), _) => AttributeValue::Ints(&self.part.ints[run.range()]),
                (_, value) => value,
            },
        )
    }

    /// Its nested graphs, in the operator's order.
    pub fn graphs(self) -> impl Iterator<Item = ModelGraph<'m>> {
        let (part, node) = (self.part, self.node());
        let attributes = node.operator.attributes.iter().zip(part.graph.attributes_of(node));
        attributes.filter_map(move |(declared, attribute)| match *attribute {
            Attribute::Graph(id) => Some(ModelGraph { part, id, name: declared.name }),
            _ => None,
        })
    }

    /// The findings of the model's report that are about this operation. They include a device's
    /// rules about its neighbours.
    pub fn findings(self) -> impl ExactSizeIterator<Item = &'m Finding> {
        self.notes().findings.iter()
    }

    /// The same of the warnings.
    pub fn warnings(self) -> impl ExactSizeIterator<Item = &'m Finding> {
        self.notes().warnings.iter()
    }
}

impl PartialEq for ModelOperation<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.part, other.part) && self.id == other.id
    }
}

impl Eq for ModelOperation<'_> {}

impl std::hash::Hash for ModelOperation<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index().hash(state);
    }
}

impl fmt::Debug for ModelOperation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ModelOperation({}: {})", self.index(), self.name())
    }
}

impl<'m> ModelGraph<'m> {
    /// The attribute that holds it, such as `then_graph`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it takes.
    pub fn inputs(self) -> impl ExactSizeIterator<Item = ModelValue<'m>> + Clone {
        self.part.linked(self.part.graph[self.id].inputs)
    }

    /// What it yields.
    pub fn outputs(self) -> impl ExactSizeIterator<Item = ModelValue<'m>> + Clone {
        self.part.linked(self.part.graph[self.id].outputs)
    }

    /// Its own operations, each after those that feed it.
    pub fn operations(self) -> impl ExactSizeIterator<Item = ModelOperation<'m>> {
        let part = self.part;
        part.graph.schedule_of(self.id).iter().map(move |id| ModelOperation { part, id: *id })
    }
}

impl fmt::Debug for ModelGraph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ModelGraph({})", self.name)
    }
}
