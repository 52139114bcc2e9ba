//! Makes a second graph out of a finished one, as inference and downgrades do.

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use tosa_tables::rules::Num;
use tosa_tables::tables::Operator;

use super::{Builder, Subject};
use crate::graph::{Graph, Node, NodeId, ScopeId, Type, TypeRef, ValueId};
use crate::limits;
use crate::report::diagnostic::Site;

impl<'a> Builder<'a> {
    /// Ids stay as they are. The wiring is not checked again.
    pub fn resume(graph: Graph<'a>) -> Self {
        Self {
            subject: Subject::Other("", Site::default()),
            held: Vec::new(),
            scope: ScopeId::ROOT,
            enclosing: Vec::new(),
            homes: vec![ScopeId::ROOT; graph.values.len()],
            doubtful: HashMap::new(),
            doubtful_outputs: Vec::new(),
            most_uses: limits::ENTRIES,
            operators: HashMap::new(),
            type_index: HashTable::new(),
            text_index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            graph,
        }
    }

    /// What was resumed, with its new types. Operations that were added are not in its schedule.
    pub fn into_revised(mut self) -> Graph<'a> {
        self.graph.neighbours.take();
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

    /// Begins an operation that is to stand in the place of `old`.
    pub fn begin_in_place_of(&mut self, operator: &'static Operator, old: &Node) -> NodeId {
        self.scope = old.scope;
        self.begin_operation(operator, old.site)
    }
}
