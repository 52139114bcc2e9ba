//! What holds operations: modules, functions, and the graphs of control flow.

use std::sync::Arc;

use super::{Run, ScopeId};
use crate::draft::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// The file, or a module in it. Each has variables of its own.
    Module,
    Function,
    /// An attribute of a TOSA operation. It sees nothing outside itself.
    Nested,
    /// The regions of an operation of another dialect.
    Foreign,
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub kind: ScopeKind,
    pub site: Site,
    pub inputs: Run,
    pub outputs: Run,
    /// How many graphs of TOSA operations enclose what is in it.
    pub nesting: u32,
    /// The innermost module, which may be itself.
    pub module: ScopeId,
    /// Which of the graph's declared targets holds in it.
    pub target: Option<u32>,
    pub(super) parent: ScopeId,
    /// The innermost nested graph, which may be itself; the root if there is none.
    pub(super) graph: ScopeId,
    /// For a nested graph and the root, its part of the schedule.
    pub(super) nodes: Run,
    pub(super) has_foreign_operation: bool,
}

impl Scope {
    /// Whether the specification's rules for a graph's inputs and outputs hold for it. A function
    /// with an operation of another dialect is only a host.
    pub fn is_graph(&self) -> bool {
        match self.kind {
            ScopeKind::Nested => true,
            ScopeKind::Function => !self.has_foreign_operation,
            ScopeKind::Module | ScopeKind::Foreign => false,
        }
    }
}

pub struct DeclaredTarget {
    /// As `--target` would take it.
    pub text: Arc<str>,
    pub site: Site,
}
