//! Checks the constants of one type only once. They are half of most models, and have few types.
//!
//! The first is checked with a stand-in for its data and its neighbours. If the check has nothing to
//! say and never asks the stand-in, its outcome depends on neither, and holds for the whole type.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tosa_tables::rules::{ListKind, Neighbours, Num, Relation};
use tosa_tables::tables::{Devices, Operator};
use tosa_tables::validate::{Data, Elements, Observer, Side, Summary, Validator};
use tosa_tables::{AttributeValue, Operation, Problem, Tensor};

use super::signs;
use crate::graph::{Attribute, Node, ScopeId, TypeRef, Viewer};

/// The types that have passed. One that comes later may take another's place.
pub struct PassedConstants([Option<Key>; 64]);

#[derive(Clone, Copy, PartialEq)]
struct Key {
    operator: *const Operator,
    /// It decides the target.
    scope: ScopeId,
    ty: TypeRef,
}

impl PassedConstants {
    pub fn new() -> Self {
        Self([None; _])
    }

    /// Whether `node` is a constant of which the check has nothing to say.
    #[inline]
    pub fn covers(&mut self, viewer: &mut Viewer<'_>, node: &Node, validator: &Validator) -> bool {
        let graph = viewer.graph;
        // A device's rules are run apart, on the graph that its compiler would see.
        if node.operands.len() > 0 || validator.target.device != Devices::NONE {
            return false;
        }
        let (&[Attribute::Tensor(held)], &[result]) =
            (graph.attributes_of(node), graph.linked(node.results))
        else {
            return false;
        };
        if held != graph[result] {
            return false;
        }
        let key = Some(Key { operator: node.operator, scope: node.scope, ty: held.ty });
        let slot = &mut self.0[held.ty.index() % 64];
        if *slot != key && passes_with_any_data(viewer, node, validator) {
            *slot = key;
        }
        *slot == key
    }
}

#[inline(never)]
fn passes_with_any_data(viewer: &mut Viewer<'_>, node: &Node, validator: &Validator) -> bool {
    let (stand_in, mut is_silent) = (StandIn::default(), true);
    let observer: &mut dyn Observer = &mut |_: Problem<'_>| is_silent = false;
    viewer.with_operation(node, |operation| {
        let tensor = Tensor { data: Data::Stored(&stand_in), ..operation.outputs[0] };
        let attributes = &[(node.operator.attributes[0].name, AttributeValue::Tensor(tensor))];
        let (outputs, neighbours) = (&[tensor], Some(&stand_in as &dyn Neighbours));
        validator
            .validate_tosa(&Operation { attributes, outputs, neighbours, ..*operation }, observer);
    });
    signs::check(viewer.graph, node, observer);
    is_silent && !stand_in.is_asked.into_inner()
}

#[derive(Default)]
struct StandIn {
    is_asked: AtomicBool,
}

impl StandIn {
    fn answer<T>(&self, unknown: T) -> T {
        self.is_asked.store(true, Relaxed);
        unknown
    }
}

impl Elements for StandIn {
    fn at(&self, _index: usize) -> Num {
        self.answer(Num::Unknown)
    }

    fn summary(&self) -> Option<Summary> {
        self.answer(None)
    }

    fn has_repeats(&self) -> Option<bool> {
        self.answer(None)
    }

    fn kind(&self) -> ListKind {
        self.answer(ListKind::Uniform)
    }
}

impl Neighbours for StandIn {
    fn use_count(&self, _side: Side, _index: usize) -> usize {
        self.answer(0)
    }

    fn visit(
        &self,
        _: Relation,
        _: (Side, usize),
        _: &Operator,
        _: &mut dyn FnMut(&Operation<'_>),
    ) {
        self.answer(());
    }
}
