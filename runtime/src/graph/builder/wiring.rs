//! Values: each is defined once, has one type, and is used only in its own graph.
//!
//! Nearly every use follows its definition in the same graph, and is sound at once. Any other is
//! *unresolved*: its value's name is kept, and the use is judged when the whole file has been read.

use std::fmt::Display;

use hashbrown::HashMap;
use tosa_tables::validate::Check;

use super::{Builder, Subject};
use crate::graph::{Cast, ConstantId, NodeId, ScopeId, TypeRef, Value, ValueId};

/// Stands for the graph of a value that is not defined.
const NOWHERE: ScopeId = ScopeId(u32::MAX);

/// What is needed to judge the uses of values.
pub(super) struct Wiring {
    /// For each value, the nested graph or the root in which it is defined.
    defined_in: Vec<ScopeId>,
    /// The values that were used before their definition or outside their graph.
    unresolved: HashMap<ValueId, Unresolved>,
    /// For each output that is one of those: its link, its scope, and the operation that gives it.
    pub unresolved_outputs: Vec<(usize, ScopeId, Subject)>,
}

struct Unresolved {
    name: Box<str>,
    /// The uses before this link came too early.
    defined_at: usize,
}

impl Wiring {
    /// For a graph that has so many values already, whose uses are sound.
    pub fn new(values: usize) -> Self {
        let (unresolved, unresolved_outputs) = Default::default();
        Self { defined_in: vec![ScopeId::ROOT; values], unresolved, unresolved_outputs }
    }

    #[cold]
    fn add_unresolved(&mut self, value: ValueId, name: &dyn Display) {
        let unresolved = || Unresolved { name: shown(name), defined_at: 0 };
        self.unresolved.entry(value).or_insert_with(unresolved);
    }
}

impl Builder<'_> {
    /// A value that can be used at once, and must be defined by the end.
    #[inline]
    pub fn declare(&mut self, ty: TypeRef) -> ValueId {
        self.add_value(Value { ty, constant: ConstantId::NONE }, NOWHERE)
    }

    /// A value that is defined here. Unless it becomes a result, nothing but its type is known.
    #[inline]
    pub fn fresh(&mut self, ty: TypeRef) -> ValueId {
        self.add_value(Value { ty, constant: ConstantId::NONE }, self.scope().graph)
    }

    /// One more value of no stated type, defined where `other` is.
    pub fn fresh_beside(&mut self, other: ValueId) -> ValueId {
        let value = Value { ty: TypeRef::UNSTATED, constant: ConstantId::NONE };
        self.add_value(value, self.wiring.defined_in[other.index()])
    }

    #[inline]
    fn add_value(&mut self, value: Value, graph: ScopeId) -> ValueId {
        self.wiring.defined_in.push(graph);
        ValueId::push(&mut self.graph, value)
    }

    /// Defines a declared value here, as `ty` unless that is unstated. One that is defined already
    /// is a finding, and another value is returned in its place.
    #[inline]
    pub fn define(&mut self, value: ValueId, ty: TypeRef, name: &dyn Display) -> ValueId {
        let declared = self[value].ty;
        if self.is_defined(value) {
            self.report_structure("redefined-value", format!("{} is defined twice", shown(name)));
            return self.fresh(if ty == TypeRef::UNSTATED { declared } else { ty });
        }
        self.wiring.defined_in[value.index()] = self.scope().graph;
        if ty != TypeRef::UNSTATED {
            if let Some([used, defined]) = self.mismatch(declared, ty) {
                let message = format!("{} is {defined}, but is used as {used}", shown(name));
                self.report_structure("value-type", message);
            }
            self.set_type(value, ty);
        }
        value
    }

    pub fn is_defined(&self, value: ValueId) -> bool {
        self.wiring.defined_in[value.index()] != NOWHERE
    }

    /// For a format in which order matters: the uses of `value` so far came too early.
    pub fn reject_earlier_uses(&mut self, value: ValueId) {
        if let Some(unresolved) = self.wiring.unresolved.get_mut(&value) {
            unresolved.defined_at = self.graph.links.len();
        }
    }

    /// Makes `value` a compile-time constant, as an operation of another dialect may.
    #[inline]
    pub fn make_constant(&mut self, value: ValueId, constant: ConstantId) {
        self.graph.values[value.index()].constant = constant;
    }

    /// Says that `to` is the tensor `from` under another type.
    pub fn cast(&mut self, from: ValueId, to: ValueId) {
        self.graph.casts.push(Cast { from, to, site: self.name_and_site().1 });
    }

    /// Notes that a use gives `value` this type, which must be the one that it has.
    #[inline]
    pub fn state_type(&mut self, value: ValueId, ty: TypeRef) {
        if ty != self[value].ty {
            self.state_other_type(value, ty);
        }
    }

    #[cold]
    fn state_other_type(&mut self, value: ValueId, ty: TypeRef) {
        if let Some([used, defined]) = self.mismatch(ty, self[value].ty) {
            let message = format!("an operand is written as {used}, but its value is {defined}");
            self.report_structure("value-type", message);
        }
        self.assume_type(value, ty);
    }

    /// The same for a use that is not judged.
    #[inline]
    pub fn assume_type(&mut self, value: ValueId, ty: TypeRef) {
        if self[value].ty == TypeRef::UNSTATED {
            self.set_type(value, ty);
        }
    }

    /// Both types as they are shown, if both are stated and they differ.
    #[inline]
    fn mismatch(&self, a: TypeRef, b: TypeRef) -> Option<[String; 2]> {
        let differ = a != b && ![a, b].contains(&TypeRef::UNSTATED) && !self[a].is_same(&self[b]);
        differ.then(|| [a, b].map(|ty| self[ty].view(self.tables).to_string()))
    }

    /// Returns whether the use must be looked at again at the end.
    #[inline(always)]
    pub(super) fn note_use(&mut self, value: ValueId, name: &dyn Display) -> bool {
        let is_unresolved = self.wiring.defined_in[value.index()] != self.scope().graph;
        if is_unresolved {
            self.wiring.add_unresolved(value, name);
        }
        is_unresolved
    }

    /// Returns whether the operations may be out of order.
    pub(super) fn check_wiring(&mut self) -> bool {
        if self.wiring.unresolved.is_empty() {
            return false;
        }
        for id in (0..self.graph.nodes.len() as u32).map(NodeId) {
            self.set_subject_node(id);
            self[id].operands.range().for_each(|link| self.check_use(link, self[id].scope));
        }
        for (link, scope, subject) in std::mem::take(&mut self.wiring.unresolved_outputs) {
            if self[scope].is_graph() {
                self.subject = subject;
                self.check_use(link, scope);
            }
        }
        // As a constant, an undefined value raises no second finding.
        for value in self
            .wiring
            .unresolved
            .keys()
            .filter(|value| self.wiring.defined_in[value.index()] == NOWHERE)
        {
            self.graph.values[value.index()].constant = ConstantId::OPAQUE;
        }
        true
    }

    fn check_use(&mut self, link: usize, scope: ScopeId) {
        let value = self.graph.links[link];
        let Some(Unresolved { name, defined_at }) = self.wiring.unresolved.get(&value) else {
            return;
        };
        let undefined = Check::Rule("undefined-value");
        let (rule, problem) = match self.wiring.defined_in[value.index()] {
            NOWHERE => (undefined, "is used but never defined"),
            _ if link < *defined_at => (undefined, "is used before it is defined"),
            graph if graph != self[scope].graph => {
                (Check::OuterValue, "is defined outside this graph, which sees only its input_list")
            }
            _ => return,
        };
        self.report_structure(rule, format!("{name} {problem}"));
    }
}

/// A name may be as long as its file.
fn shown(name: &dyn Display) -> Box<str> {
    format!("{name:.120}").into()
}
