//! What holds operations: modules, functions, and the graphs of control flow.

use std::sync::Arc;

use super::{Run, ScopeId, TextId};
use crate::report::diagnostic::Site;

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
    /// Of a function.
    pub name: Option<TextId>,
    pub inputs: Run,
    pub outputs: Run,
    /// How many graphs of TOSA operations enclose what is in it.
    pub nesting: u32,
    /// The innermost module, which may be itself.
    pub module: ScopeId,
    /// Which of the graph's declared targets holds in it.
    pub target: Option<u32>,
    /// Whether its operations are written in SPIR-V, where a size or an attribute may get its value
    /// only when the model is run.
    pub is_spirv: bool,
    pub parent: ScopeId,
    /// The innermost nested graph, which may be itself; the root if there is none.
    pub(super) graph: ScopeId,
    /// For a nested graph and the root, its part of the schedule.
    pub(super) nodes: Run,
    /// Whether it is code around TOSA, and no graph: it has an operation of another dialect, or none
    /// of TOSA.
    pub(super) is_host: bool,
}

impl Scope {
    /// Whether the specification's rules for a graph's inputs and outputs hold for it.
    pub fn is_graph(&self) -> bool {
        match self.kind {
            ScopeKind::Nested => true,
            ScopeKind::Function => !self.is_host,
            ScopeKind::Module | ScopeKind::Foreign => false,
        }
    }
}

#[derive(Clone)]
pub struct DeclaredTarget {
    /// As `--target` would take it.
    pub text: Arc<str>,
    pub site: Site,
}
