//! What a file calls its tensors. No check needs these; they are kept to be written again.

use std::borrow::Cow;

use hashbrown::HashMap;
use tosa_tables::validate::Side;

use super::{Graph, ScopeId, ValueId};

#[derive(Clone, Default)]
pub struct Names<'a> {
    /// By value, and empty for one that has none.
    values: Vec<&'a [u8]>,
    /// Of the inputs and the outputs of each function. They go by position, since a rewrite may put
    /// another value in an output's place.
    ports: HashMap<ScopeId, [Vec<Cow<'a, [u8]>>; 2]>,
}

impl<'a> Names<'a> {
    #[inline]
    pub(super) fn set_value(&mut self, value: ValueId, name: &'a [u8]) {
        self.values.resize(self.values.len().max(value.index() + 1), &[]);
        self.values[value.index()] = name;
    }

    /// The first name that a port gets is kept.
    pub(super) fn set_port(&mut self, scope: ScopeId, side: Side, at: usize, name: Cow<'a, [u8]>) {
        let names = &mut self.ports.entry(scope).or_default()[side as usize];
        names.resize(names.len().max(at + 1), Cow::default());
        if names[at].is_empty() {
            names[at] = name;
        }
    }

    pub(super) fn forget_ports(&mut self, scope: ScopeId) {
        self.ports.remove(&scope);
    }
}

impl Graph<'_> {
    pub fn value_name(&self, value: ValueId) -> Option<&[u8]> {
        self.names.values.get(value.index()).copied().filter(|name| !name.is_empty())
    }

    /// The name by which callers know an input or an output of a function.
    pub fn port_name(&self, function: ScopeId, side: Side, position: usize) -> Option<&[u8]> {
        let name = self.names.ports.get(&function)?[side as usize].get(position)?;
        (!name.is_empty()).then_some(name)
    }
}
