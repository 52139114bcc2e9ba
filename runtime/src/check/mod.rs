//! Runs the validator over a whole graph. Of its format, a check learns only whether -1 may stand
//! for a size.

mod boundaries;
mod constants;
mod container;
mod findings;
mod requires;
mod shares;
mod signs;
mod simplify;
mod variables;
mod wildcards;
mod withdrawn;

use constants::PassedConstants;
pub use container::not_compiled;
pub use findings::Findings;
pub use requires::{least_targets, nearest_target};
use shares::Divisible;
use simplify::Simplifier;
use tosa_tables::rules::Num;
use tosa_tables::tables::{Devices, Tables, Target};
use tosa_tables::validate::{Observer, Validator};
pub use variables::read_shapes;
pub use wildcards::wildcard_operand;

use crate::graph::{Folds, Graph, NodeId, Scope, Viewer};
use crate::report::diagnostic::{Diagnostic, Diagnostics, Site};

/// An observer of one operation after another.
pub trait Pass: Observer {
    fn begin(&mut self, _subject: Subject) {}

    /// The sizes of the shape that the present operation has folded to so far.
    fn folded(&mut self) -> &mut Vec<Num>;

    /// Whether it has a use for [`warn`](Self::warn).
    fn takes_warnings(&self) -> bool {
        false
    }

    fn warn(&mut self, _diagnostic: Diagnostic) {}
}

#[derive(Clone, Copy)]
pub enum Subject {
    Operation(NodeId),
    /// The inputs and outputs of the graph that is here.
    Boundary(Site),
}

/// What each part of a model is held to.
#[derive(Clone)]
pub struct Targets {
    pub default: Validator,
    /// One for each target that the model declares, or none if the default overrides them.
    pub declared: Vec<Validator>,
}

impl From<Validator> for Targets {
    fn from(default: Validator) -> Self {
        Self { default, declared: Vec::new() }
    }
}

impl Targets {
    #[inline]
    pub fn of(&self, scope: &Scope) -> &Validator {
        scope.target.and_then(|index| self.declared.get(index as usize)).unwrap_or(&self.default)
    }

    /// The first few different targets that some operation is held to. There is at least one.
    pub fn in_use(&self, graph: &Graph<'_>) -> Vec<Target> {
        const MOST: usize = 8;
        let mut used = Vec::new();
        for (_, node) in graph.nodes().filter(|_| !self.declared.is_empty()) {
            let target = self.of(&graph[node.scope]).target;
            if used.len() < MOST && !used.contains(&target) {
                used.push(target);
            }
        }
        if used.is_empty() { vec![self.default.target] } else { used }
    }
}

/// Has everything of the newest version, and the legacy rows.
pub fn most_lenient(tables: &'static Tables) -> Validator {
    Validator {
        tables,
        target: tables.everything(tables.newest_version()),
        allow_legacy_rows: true,
    }
}

/// What is wrong with the graph beside its defects, and the shapes that the rules computed.
pub fn operations(graph: &Graph<'_>, targets: &Targets) -> (Diagnostics, Folds) {
    let mut findings = Findings::new(graph, false);
    let folds = run(graph, targets, &mut findings);
    (findings.diagnostics, folds)
}

/// Returns the shapes that the rules computed on the way.
pub fn run<P: Divisible>(graph: &Graph<'_>, targets: &Targets, pass: &mut P) -> Folds {
    let folds = Folds::new(graph);
    let judge = |nodes: &[NodeId], pass: &mut P, is_for_shapes: bool| {
        let (mut viewer, mut constants) = (Viewer::new(graph, &folds), PassedConstants::new());
        for &id in nodes.iter().filter(|id| graph.folds(&graph[**id]) == is_for_shapes) {
            let (node, validator) = (&graph[id], targets.of(&graph[graph[id].scope]));
            if constants.covers(&mut viewer, node, validator) {
                continue;
            }
            visit(&mut viewer, id, validator, pass);
            if pass.takes_warnings() {
                wildcards::warn(&mut viewer, node, validator, pass);
            }
        }
    };
    // Once the shapes are computed, no operation waits for another.
    if !folds.is_empty() {
        let shapes = graph.schedule().iter().filter(|id| graph.folds(&graph[**id]));
        let (constant, computed): (Vec<NodeId>, Vec<NodeId>) =
            shapes.partition(|id| graph[**id].operands.len() == 0);
        shares::run(&constant, pass, |nodes, pass| judge(nodes, pass, true));
        judge(&computed, pass, true);
    }
    shares::run(graph.schedule(), pass, |nodes, pass| judge(nodes, pass, false));
    withdrawn::check(graph, targets, pass);
    variables::check(graph, pass);
    boundaries::check(graph, targets, pass);
    folds
}

/// Validates one node, and records its value if it is a shape that folds.
#[inline]
pub fn visit(viewer: &mut Viewer<'_>, id: NodeId, validator: &Validator, pass: &mut impl Pass) {
    let node = &viewer.graph[id];
    pass.begin(Subject::Operation(id));
    pass.folded().clear();
    let is_valid =
        viewer.with_operation(node, |operation| validator.validate_tosa(operation, pass));
    signs::check(viewer.graph, node, pass);
    if is_valid && validator.target.device != Devices::NONE {
        Simplifier { graph: viewer.graph, folds: viewer.folds, validator }.judge(id, pass);
    }
    if !pass.folded().is_empty() {
        viewer.folds.record(viewer.graph, node, pass.folded());
    }
}
