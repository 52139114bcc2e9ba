//! The names that an expression may use.

use std::collections::BTreeMap;

use super::{Sort, Typed};
use crate::model::{Expr, Local};

/// An operator's arguments and symbols, each with its slot and its sort.
#[derive(Clone, Default)]
pub struct Scope {
    names: BTreeMap<String, (usize, Sort)>,
    slots: usize,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<Typed> {
        let (slot, sort) = *self.names.get(name)?;
        Some(sort.of(Expr::Local(Local { slot, name: name.to_owned() })))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// A name that is bound again keeps its slot.
    pub fn bind(&mut self, name: &str, sort: Sort) -> Local {
        let slot = self.names.get(name).map_or(self.slots, |(slot, _)| *slot);
        self.slots = self.slots.max(slot + 1);
        self.names.insert(name.to_owned(), (slot, sort));
        Local { slot, name: name.to_owned() }
    }

    /// Frees a name for another meaning. Its slot stays taken.
    pub fn hide(&mut self, name: &str) {
        self.names.remove(name);
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.names.keys()
    }

    pub(super) fn first_free_slot(&self) -> usize {
        self.slots
    }
}
