//! Finds the cheapest way to make one operation pass its target.
//!
//! Each rewrite that matches is tried in turn: its steps go into the graph, those that fail are
//! rewritten in the same way, and so are the operations around them that passed before and no longer
//! do. Then all that is undone, and in the end the cheapest trial is redone. So an operation is
//! either left as it was, or replaced by operations that all pass.
//!
//! The search ends, since it goes at most [`limits::REWRITE_DEPTH`] deep and every trial adds nodes
//! from the workspace's budget or takes one out.

use std::ptr;

use tosa_tables::rules::Num;
use tosa_tables::tables::{Devices, Neighbour, Rewrite, Source};
use tosa_tables::validate::Validator;

use super::cost::Work;
use super::fold::{Mover, argument};
use super::formula::Binding;
use super::steps::{Application, Replacement};
use super::workspace::{Edit, Tried, Workspace};
use crate::graph::{NodeId, ValueId};
use crate::report::diagnostic::Diagnostic;
use crate::{check, limits};

/// How many operations may be folded for the sake of one.
const MOST_FOLDED: usize = 256;
/// The rules of an operation may look at all the users of its result, so one with more is not
/// checked again for each of them. The check of the whole model covers it.
const MOST_USERS_RECHECKED: usize = 64;

pub struct Search<'w, 'a> {
    work: &'w mut Workspace<'a>,
    validator: Validator,
    /// Has everything, at the level of the target. Formulas are evaluated with it.
    lenient: Validator,
    /// How many steps it should add at most. Of two rewrites, the one that exceeds that by less wins.
    allowance: u64,
    /// The rewrites whose steps are being rewritten, the outermost first.
    path: Vec<&'static Rewrite>,
    depth: usize,
    /// The nodes from this index on were added by this search.
    first_new: usize,
}

/// The steps that a trial adds beyond the allowance, then what it adds to the price.
type Price = (u64, i128);

enum Candidate {
    /// It is a constant that nothing reads.
    Remove,
    /// These operations, which are it or feed it, become constants.
    Fold(Vec<NodeId>),
    /// A new operation that feeds it fails too, and rewriting that may cure both.
    Producer(NodeId),
    Rewrite(&'static Rewrite, Binding),
}

impl<'w, 'a> Search<'w, 'a> {
    pub fn new(work: &'w mut Workspace<'a>, validator: Validator, allowance: u64) -> Self {
        let (mut lenient, first_new) =
            (check::most_lenient(validator.tables), work.graph.nodes().len());
        lenient.target.level = validator.target.level;
        Self { work, validator, lenient, allowance, path: Vec::new(), depth: 0, first_new }
    }

    /// The error says why each rewrite that applies fails. It is empty if none applies.
    pub fn legalize(&mut self, node: NodeId) -> Tried<()> {
        let (mut best, mut reasons) = (None::<(Price, Vec<Edit>)>, Vec::new());
        for candidate in self.candidates(node, &mut reasons) {
            let mark = self.work.mark();
            self.depth += 1;
            let outcome = self.attempt(node, &candidate, best.as_ref().map(|best| best.0));
            self.depth -= 1;
            let price = outcome.is_ok().then(|| self.price_since(mark));
            let edits = self.work.undo(mark);
            match (outcome, price, candidate) {
                (_, Some(price), _) if best.as_ref().is_none_or(|best| price < best.0) => {
                    best = Some((price, edits));
                }
                (Err(reason), _, Candidate::Rewrite(rewrite, _)) => {
                    note(&mut reasons, rewrite, reason)
                }
                _ => {}
            }
        }
        let reasons =
            reasons.into_iter().map(|(id, reason)| format!("in the rewrite `{id}`, {reason}"));
        let (_, edits) = best.ok_or_else(|| Vec::from_iter(reasons).join("; "))?;
        edits.into_iter().for_each(|edit| self.work.record(edit));
        Ok(())
    }

    fn candidates(
        &self,
        node: NodeId,
        reasons: &mut Vec<(&'static str, String)>,
    ) -> Vec<Candidate> {
        let (work, operator) = (&*self.work, self.work.graph[node].operator);
        if operator.is_tensor_constant() {
            let is_unused = !work.results(node).iter().any(|result| work.is_used(*result));
            return Vec::from_iter(is_unused.then_some(Candidate::Remove));
        }
        let mut candidates = Vec::new();
        if self.depth >= limits::REWRITE_DEPTH {
            return candidates;
        }
        // The author of a rewrite answers for the meaning of its steps. Any other operation that no
        // target allows is rewritten only where that cannot hide a fault.
        let is_new = node.index() >= self.first_new;
        let faults = if is_new { Vec::new() } else { self.faults(node) };
        let rewrites = operator.rewriting.rewrites.iter().filter(|it| self.is_offered(it));
        let cures = |rewrite: &Rewrite, fault: &Diagnostic| {
            rewrite.cures.contains(&&*fault.check.to_string())
        };
        if faults.iter().all(Diagnostic::is_about_types) {
            candidates.extend(self.foldable(node).map(Candidate::Fold));
        }
        if !faults.iter().all(|fault| rewrites.clone().any(|rewrite| cures(rewrite, fault))) {
            return candidates;
        }
        for rewrite in
            rewrites.filter(|it| faults.is_empty() || faults.iter().any(|fault| cures(it, fault)))
        {
            match self.bindings(node, rewrite) {
                Ok(bindings) => candidates
                    .extend(bindings.into_iter().map(|it| Candidate::Rewrite(rewrite, it))),
                Err(reason) => note(reasons, rewrite, reason),
            }
        }
        if candidates.is_empty() {
            let producers =
                work.operands(node).into_iter().filter_map(|it| work.graph.producer(it));
            let mut new = producers.filter(|it| it.index() >= self.first_new && !self.passes(*it));
            candidates.extend(new.next().map(Candidate::Producer));
        }
        candidates
    }

    /// What is wrong with the node on every target.
    fn faults(&self, node: NodeId) -> Vec<Diagnostic> {
        self.work.errors(node, &check::most_lenient(self.validator.tables))
    }

    fn passes(&self, node: NodeId) -> bool {
        self.work.errors(node, &self.validator).is_empty()
    }

    fn is_offered(&self, rewrite: &'static Rewrite) -> bool {
        (rewrite.devices == Devices::NONE || rewrite.devices.overlaps(self.validator.target.device))
            && !(rewrite.once && self.path.iter().any(|outer| ptr::eq(*outer, rewrite)))
    }

    /// The ways in which the rewrite applies to the node: one for each pick from its choices.
    fn bindings(&self, node: NodeId, rewrite: &'static Rewrite) -> Tried<Vec<Binding>> {
        let (work, mut binding) = (&*self.work, Binding::of(node, rewrite.formulas, self.lenient));
        for neighbour in rewrite.neighbours {
            let Some(found) = self.neighbour(&binding.nodes, neighbour) else {
                return Ok(Vec::new());
            };
            binding.nodes.push(found);
        }
        binding.numbers = vec![Num::Unknown; rewrite.choices.len() + rewrite.ranges.len()];
        let mut bindings = vec![binding];
        for (index, choice) in rewrite.choices.iter().enumerate() {
            for binding in std::mem::take(&mut bindings) {
                for number in binding.numbers(work, *choice)? {
                    if bindings.len() == limits::REWRITE_CHOICES {
                        return Err(limits::exceeded(
                            "the number of choices",
                            limits::REWRITE_CHOICES,
                        ));
                    }
                    bindings.push(binding.clone());
                    bindings.last_mut().into_iter().for_each(|it| it.numbers[index] = number);
                }
            }
        }
        let holds: Vec<bool> =
            bindings.iter().map(|it| it.holds(work, rewrite.when)).collect::<Tried<_>>()?;
        let mut holds = holds.into_iter();
        bindings.retain(|_| holds.next() == Some(true));
        let lost =
            rewrite.ignored_inputs.iter().find(|input| !argument(work, node, **input).is_empty());
        match lost.filter(|_| !bindings.is_empty()) {
            Some(&input) => Err(format!(
                "the input {} would be lost",
                work.graph[node].operator.inputs[input].name
            )),
            None => Ok(bindings),
        }
    }

    fn neighbour(&self, matched: &[NodeId], wanted: &Neighbour) -> Option<NodeId> {
        let (work, graph) = (&*self.work, &self.work.graph);
        let fits = |node: &NodeId| {
            graph[*node].operator.name == wanted.operator
                && graph[*node].scope == graph[matched[0]].scope
                && !matched.contains(node)
                && (node.index() >= self.first_new || self.faults(*node).is_empty())
        };
        match wanted.at {
            Source::Input(operation, input) => {
                graph.producer(*argument(work, matched[operation], input).first()?).filter(fits)
            }
            Source::Output(operation, output) => {
                let value = *work.results(matched[operation]).get(output)?;
                let takes_it_first = |user: &NodeId| work.operands(*user).first() == Some(&value);
                let users = graph.users(value).iter().take(MOST_USERS_RECHECKED);
                users.copied().find(|user| fits(user) && takes_it_first(user))
            }
            Source::Step(..) => None,
        }
    }

    /// The operations among the node and its ancestors that only move constants, each after those
    /// that feed it. `None` if there are none.
    fn foldable(&self, node: NodeId) -> Option<Vec<NodeId>> {
        let (mut found, mut budget) = (Vec::new(), MOST_FOLDED);
        let own = self.work.results(node).first().copied();
        if !own.is_some_and(|own| self.gather_foldable(own, &mut found, &mut budget)) {
            for operand in self.work.operands(node) {
                self.gather_foldable(operand, &mut found, &mut budget);
            }
        }
        Some(found).filter(|found| !found.is_empty())
    }

    /// Whether `value` is a constant once `found` are folded.
    fn gather_foldable(&self, value: ValueId, found: &mut Vec<NodeId>, budget: &mut usize) -> bool {
        let (work, before) = (&*self.work, found.len());
        let producer = work.graph.producer(value);
        if work.graph.is_constant(value) || producer.is_some_and(|node| found.contains(&node)) {
            return true;
        }
        let moves = |node: &NodeId| work.graph[*node].operator.rewriting.movement.is_some();
        let Some(node) = producer.filter(|node| *budget > 0 && moves(node)) else { return false };
        *budget -= 1;
        let is_foldable =
            work.operands(node).into_iter().all(|it| self.gather_foldable(it, found, budget))
                && self.faults(node).iter().all(Diagnostic::is_about_types);
        if is_foldable {
            found.push(node)
        } else {
            found.truncate(before)
        }
        is_foldable
    }

    /// Gives up at once on a rewrite whose own steps cost `to_beat` or more.
    fn attempt(
        &mut self,
        node: NodeId,
        candidate: &Candidate,
        to_beat: Option<Price>,
    ) -> Tried<()> {
        let mark = self.work.mark();
        let mut unsettled = vec![node];
        match candidate {
            Candidate::Remove => {
                self.work.record(Edit::Note((
                    "unused-constant",
                    "Takes out a constant that nothing reads.",
                )));
                self.work.replace(&[node], &[]);
            }
            Candidate::Fold(nodes) => {
                self.work.record(Edit::Note((
                    "fold-constants",
                    "Computes what depends only on constants.",
                )));
                unsettled
                    .extend(nodes.iter().map(|node| self.fold(*node)).collect::<Tried<Vec<_>>>()?);
            }
            Candidate::Producer(producer) => unsettled.push(*producer),
            Candidate::Rewrite(rewrite, binding) => {
                self.work.record(Edit::Note((rewrite.id, rewrite.summary)));
                let Replacement { old, new } =
                    Application::run(self.work, rewrite, binding.clone())?;
                self.work.require_spellable(&new)?;
                unsettled.extend(self.passing_around(&old));
                self.work.replace_matched(&old, &new, &binding.nodes);
                if to_beat.is_some_and(|to_beat| self.price_since(mark) >= to_beat) {
                    return Err(String::new());
                }
                unsettled.extend(new);
                self.path.push(rewrite);
            }
        }
        // Users come first, since a rule may want an operation to have a certain one.
        let outcome = unsettled.into_iter().rev().try_for_each(|node| self.settle(node));
        self.path
            .truncate(self.path.len() - usize::from(matches!(candidate, Candidate::Rewrite(..))));
        outcome
    }

    /// The error is the node's first finding.
    fn settle(&mut self, node: NodeId) -> Tried<()> {
        if !self.work.is_live(node) {
            return Ok(());
        }
        let Some(first) = self.work.errors(node, &self.validator).into_iter().next() else {
            return Ok(());
        };
        self.legalize(node).map_err(|_| first.message)
    }

    fn fold(&mut self, node: NodeId) -> Tried<NodeId> {
        let mover = Mover::of(self.work, node, self.lenient).ok_or("it has no input")?;
        let (constant, result) = (mover.fold(self.work)?, self.work.results(node)[0]);
        let new = self.work.add_constant(node, constant, result)?;
        self.work.replace(&[node], &[new]);
        Ok(new)
    }

    fn passing_around(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let (work, graph) = (&*self.work, &self.work.graph);
        let is_local = |value: &ValueId| {
            !graph.is_constant(*value) && graph.users(*value).len() <= MOST_USERS_RECHECKED
        };
        let operands = nodes.iter().flat_map(|node| work.operands(*node)).filter(is_local);
        let results = nodes.iter().flat_map(|node| work.results(*node)).filter(is_local);
        let around = operands.filter_map(|operand| graph.producer(operand));
        let around = around.chain(results.flat_map(|result| graph.users(result).iter().copied()));
        around.filter(|node| !nodes.contains(node) && self.passes(*node)).collect()
    }

    fn price_since(&self, mark: usize) -> Price {
        let work = |nodes: Vec<NodeId>| Work::of_all(self.work, &nodes, self.validator);
        let [before, after] = self.work.changes_since(mark).map(work);
        let excess = after.steps.saturating_sub(before.steps).saturating_sub(self.allowance);
        (excess, i128::from(after.price) - i128::from(before.price))
    }
}

/// Keeps the first reason for which each rewrite failed.
fn note(reasons: &mut Vec<(&'static str, String)>, rewrite: &Rewrite, reason: String) {
    if !reason.is_empty() && reasons.iter().all(|(id, _)| *id != rewrite.id) {
        reasons.push((rewrite.id, reason));
    }
}
