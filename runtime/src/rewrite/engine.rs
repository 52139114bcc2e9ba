//! Rewrites a graph until nothing in it fails its target, or nothing more can be done.
//!
//! It works in rounds. Each gives every failing operation to the [`Search`], and ends with a check
//! of the whole graph, since a rewrite can upset a rule some way off. Wide types are narrowed only
//! when a round has left an operation on one of them failing.

use hashbrown::{HashMap, HashSet};
use tosa_tables::Kind;
use tosa_tables::tables::Devices;
use tosa_tables::validate::{Cause, Check, Validator};

use super::change::Applied;
use super::cost::Work;
use super::search::Search;
use super::workspace::{Tried, Workspace};
use super::{infer, narrow};
use crate::check::Targets;
use crate::graph::{NodeId, ValueId};
use crate::limits;
use crate::report::diagnostic::{Diagnostic, Diagnostics};

pub struct Outcome {
    pub applied: Vec<Applied>,
    /// What still fails.
    pub obstacles: Diagnostics,
}

struct Engine<'e, 'a> {
    work: &'e mut Workspace<'a>,
    targets: &'e Targets,
    applied: Vec<Applied>,
    /// Why the operation whose site starts here cannot be rewritten.
    reasons: HashMap<usize, String>,
    /// How many operations of this round are still to be tried.
    waiting: u64,
    /// How many steps rewrites for a device may still add. It is worked out when first needed.
    allowance: Option<u64>,
}

/// `found` is what the workspace's last check found.
pub fn run(
    work: &mut Workspace<'_>,
    targets: &Targets,
    mut found: Diagnostics,
    may_narrow: bool,
) -> Outcome {
    let applied = Vec::from_iter(Applied::upgrade(&work.graph));
    let mut engine =
        Engine { work, targets, applied, reasons: HashMap::new(), waiting: 0, allowance: None };
    let mut refusals = Vec::new();
    for _ in 0..limits::REWRITE_ROUNDS {
        let failing: HashSet<usize> = found.error_sites().map(|site| site.start).collect();
        let before = engine.applied.len();
        engine.rewrite_operations(&failing);
        engine.copy_outputs(&found);
        if engine.applied.len() == before {
            let narrowed = narrow::run(engine.work, &failing, may_narrow);
            let Ok(narrowed) = narrowed.map_err(|all| refusals = all) else { break };
            engine.applied.extend(narrowed);
        }
        if engine.applied.len() == before {
            break;
        }
        engine.work.settle();
        infer::propagate(&mut engine.work.graph);
        found = engine.work.check(targets);
    }
    let refused: HashSet<_> = refusals.iter().map(|refusal: &Diagnostic| refusal.site).collect();
    let mut obstacles = found.filter_map(|it| {
        let is_left = it.is_error() && !refused.contains(&it.site);
        is_left.then(|| engine.explained(it))
    });
    obstacles.extend(refusals);
    Outcome { applied: engine.applied, obstacles }
}

impl Engine<'_, '_> {
    fn rewrite_operations(&mut self, failing: &HashSet<usize>) {
        self.reasons.clear();
        let graph = &self.work.graph;
        let nodes = graph.schedule().iter().filter(|id| failing.contains(&graph[**id].site.start));
        let nodes = Vec::from_iter(nodes.copied());
        for (done, &node) in nodes.iter().enumerate() {
            self.waiting = (nodes.len() - done) as u64;
            let validator = *self.targets.of(&self.work.graph[self.work.graph[node].scope]);
            if !self.work.is_live(node) {
                continue;
            }
            // What was rewritten before it may have decided its shape.
            infer::refine_results(self.work, node);
            if !self.work.errors(node, &validator).is_empty()
                && let Err(reason) = self.rewrite(node, validator)
            {
                self.reasons.insert(self.work.graph[node].site.start, reason);
            }
        }
    }

    fn rewrite(&mut self, node: NodeId, validator: Validator) -> Tried<()> {
        let is_device = validator.target.device != Devices::NONE;
        let (mark, allowance) =
            (self.work.mark(), if is_device { self.allowance(validator) } else { u64::MAX });
        // Each gets an equal share, so that a costly choice for one leaves room for the others.
        Search::new(self.work, validator, allowance / self.waiting).legalize(node)?;
        let applied = Applied::since(self.work, mark, node, validator);
        let [before, after] = applied.steps;
        let Some(left) = allowance.saturating_add(before).checked_sub(after) else {
            self.work.undo(mark);
            return Err(format!(
                "its cheapest rewrite, `{}`, takes {after} steps in place of {before}, and the network \
                 would take over {} times its work, which is likely worse than the CPU",
                applied.rewrites[0].0,
                limits::WORK_FACTOR
            ));
        };
        self.allowance = self.allowance.map(|own| if is_device { left } else { own });
        self.applied.push(applied);
        Ok(())
    }

    fn allowance(&mut self, validator: Validator) -> u64 {
        *self.allowance.get_or_insert_with(|| {
            let steps = Work::of_all(self.work, &self.work.live_nodes(), validator).steps;
            steps.saturating_mul(limits::WORK_FACTOR).max(limits::FREE_STEPS) - steps
        })
    }

    /// Where a device refuses a graph's boundary, gives each output that is an input a copy of it.
    fn copy_outputs(&mut self, found: &Diagnostics) {
        let refused =
            found.iter().filter(|it| it.is_error() && it.kind == Kind::Device && it.op.is_empty());
        let refused: HashSet<_> = refused.map(|diagnostic| diagnostic.site).collect();
        for id in self.work.graph.scope_ids().filter(|_| !refused.is_empty()) {
            let (graph, scope) = (&self.work.graph, self.work.graph[id]);
            if !scope.is_graph() || !refused.contains(&Some(scope.site)) {
                continue;
            }
            let inputs: HashSet<_> = graph.linked(scope.inputs).iter().copied().collect();
            let is_input = |value: ValueId| inputs.contains(&value) && !graph.input_has_data(value);
            let links = scope.outputs.range().filter(|link| is_input(graph.link(*link)));
            for link in Vec::from_iter(links) {
                if self.work.copy_output(id, link).is_ok() {
                    let summary = "Copies an input that is also an output.";
                    self.applied.push(Applied::plain(scope.site, "", ("copy-output", summary)));
                }
            }
        }
    }

    /// Tells a finding why no rewrite cured it.
    fn explained(&self, diagnostic: Diagnostic) -> Diagnostic {
        let reason = diagnostic.site.and_then(|site| self.reasons.get(&site.start));
        // No rewrite is meant to mend a `?`, or a fault that no target allows. Their help says what does.
        let is_liftable = diagnostic.cause.missing().is_some() || diagnostic.kind == Kind::Device;
        let reason = match reason.map(String::as_str) {
            _ if diagnostic.check == Check::DynamicShape => return diagnostic,
            Some("") if is_liftable => "no exact rewrite applies",
            None | Some("") => return diagnostic,
            Some(reason) => reason,
        };
        // Its cause is its own now, so that a report keeps apart operations that lack the same thing.
        Diagnostic {
            message: format!("{}; {reason}", diagnostic.message),
            cause: Cause::Own,
            ..diagnostic
        }
    }
}
