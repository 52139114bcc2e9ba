//! Changes a finished graph, as inference and rewrites do. Values keep their ids.

use hashbrown::{DefaultHashBuilder, HashTable};
use tosa_tables::rules::Num;
use tosa_tables::tables::Operator;

use super::wiring::Wiring;
use super::{Builder, Data, Subject, order};
use crate::graph::{
    Attribute, Constant, ConstantId, Graph, Node, NodeId, Run, Scalar, ScopeId, Type, TypeRef,
    Value, ValueId,
};
use crate::limits;
use crate::report::diagnostic::Site;

impl<'a> Builder<'a> {
    /// The wiring is not checked again.
    pub fn resume(graph: Graph<'a>) -> Self {
        Self {
            subject: Subject::Other("", Site::default()),
            held: Vec::new(),
            scope: ScopeId::ROOT,
            enclosing: Vec::new(),
            wiring: Wiring::new(graph.values.len()),
            most_uses: limits::ENTRIES,
            operators: Default::default(),
            type_index: HashTable::new(),
            text_index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            graph,
        }
    }

    pub fn into_revised(self) -> Graph<'a> {
        self.graph
    }

    pub fn set_type(&mut self, value: ValueId, ty: TypeRef) {
        self.graph.values[value.index()].ty = ty;
    }

    pub fn set_dims(&mut self, value: ValueId, dims: Option<&[Num]>) {
        if self.type_of(value).dims.as_deref() != dims {
            let ty = self.add_type(Type { dims: dims.map(Box::from), ..*self.type_of(value) });
            self.set_type(value, ty);
        }
    }

    /// Makes `value` an output of its scope, in the place of the one at `link`. Call
    /// [`keep_only`](Self::keep_only) before asking for uses again.
    pub fn set_output(&mut self, link: usize, value: ValueId) {
        self.graph.links[link] = value;
    }

    /// Adds a derived node, which is neither attached nor in the schedule.
    pub fn derive(
        &mut self,
        (site, scope): (Site, ScopeId),
        operator: &'static Operator,
        [operands, results]: [&[ValueId]; 2],
        attributes: &[(usize, Attribute<'a>)],
    ) -> NodeId {
        // The uses are worked out from all nodes, so that must happen before this one is there.
        self.uses();
        self.scope = scope;
        let id = self.begin_operation(operator, site);
        let [operands, results] = [operands, results].map(|values| {
            values.iter().fold(Run::default(), |run, value| self.extend(run, *value))
        });
        let node = &mut self.graph.nodes[id.index()];
        *node = Node { operands, results, is_derived: true, ..*node };
        attributes.iter().for_each(|&(slot, value)| self.set_attribute(slot, value));
        // A rewrite's own limits are lower than those that this checks.
        _ = self.end_operation();
        id
    }

    pub fn set_attached(&mut self, id: NodeId, is_attached: bool) {
        self.uses();
        let Graph { uses, nodes, links, .. } = &mut self.graph;
        if let Some(uses) = uses.get_mut() {
            uses.set_attached(id, &nodes[id.index()], links, is_attached);
        }
    }

    /// Drops all other nodes, and schedules these: in this order, as far as their operands allow.
    /// They get new ids.
    pub fn keep_only(&mut self, kept: &[NodeId]) {
        self.graph.nodes = kept.iter().map(|id| self[*id]).collect();
        self.graph.uses.take();
        self.graph.scopes.iter_mut().for_each(|scope| scope.nodes = Run::default());
        // A cycle was reported when the graph was first built.
        order::schedule(&mut self.graph, true);
    }

    /// A constant from the bits of each of its elements, or of one that stands for all.
    pub fn constant_of_words(&mut self, ty: TypeRef, words: &[u64]) -> Value {
        let scalar = Scalar::of(self.tables, &self[ty]);
        let &[word] = words else {
            let bytes =
                words.iter().flat_map(|it| it.to_le_bytes().into_iter().take(scalar.bytes()));
            return self.constant(ty, Data::Bytes(bytes.collect()));
        };
        let constant = Constant::splat(word, scalar, &self[ty]);
        Value { ty, constant: ConstantId::push(&mut self.graph, constant) }
    }
}
