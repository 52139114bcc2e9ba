//! A graph that is being rewritten.
//!
//! Nodes are only ever added. One is *live* while it is attached, which makes it the producer of its
//! results and a user of its operands. A replacement defines the same values as the node that it
//! replaces, so no user has to change. Each edit goes into a journal, so that a rewrite can be tried,
//! undone, and redone if it turns out to be the best.

use hashbrown::{HashMap, HashSet};
use tosa_tables::rules::Num;
use tosa_tables::tables::Operator;
use tosa_tables::validate::Validator;

use super::change::Note;
use super::infer::{Dims, meet};
use crate::check::{self, Findings, Targets};
use crate::graph::{
    Attribute, Builder, Folds, Graph, Node, NodeId, ScopeId, Type, Value, ValueId, Viewer,
};
use crate::limits;
use crate::read::mlir::Mentions;
use crate::report::diagnostic::{Diagnostic, Diagnostics, Site};

/// The error says why something cannot be rewritten.
pub type Tried<T> = Result<T, String>;

pub struct Workspace<'a> {
    pub graph: Builder<'a>,
    pub folds: Folds,
    states: Vec<State>,
    journal: Vec<Edit>,
    /// Values that something outside the graph's own operations reads.
    pinned: HashSet<ValueId>,
    /// The values whose type has a scale for each position along an axis.
    per_axis: HashSet<ValueId>,
    /// Narrow values that no operation gives, and the wide value of another dialect that each stands for.
    pub conversions: HashMap<ValueId, ValueId>,
    /// For each new value, the value of the file whose element type it has.
    pub typed_like: HashMap<ValueId, ValueId>,
    /// How many values the file has.
    file_values: usize,
    nodes_left: usize,
    bytes_left: usize,
}

#[derive(Clone, Copy)]
struct State {
    is_live: bool,
    /// The node of the file in whose place it stands.
    origin: NodeId,
}

impl State {
    fn all_live(graph: &Graph<'_>) -> Vec<Self> {
        graph.nodes().map(|(origin, _)| Self { is_live: true, origin }).collect()
    }
}

#[derive(Clone, Copy)]
pub enum Edit {
    Attach(NodeId),
    Detach(NodeId),
    /// A value, before and after.
    Value(ValueId, [Value; 2]),
    /// A rewrite was applied.
    Note(Note),
}

/// An operation to add.
pub struct Recipe<'r, 'a> {
    pub operator: &'static Operator,
    pub operands: &'r [ValueId],
    /// Each with its index among the operator's attributes.
    pub attributes: &'r [(usize, Attribute<'a>)],
    pub results: &'r [ValueId],
}

impl<'a> Workspace<'a> {
    /// `mentions` tell what operations of other dialects read.
    pub fn new(graph: Graph<'a>, mentions: Option<&Mentions<'_>>, file_size: usize) -> Self {
        let pinned = mentions.into_iter().flat_map(|mentions| {
            let returns = mentions.functions.iter().flat_map(|function| &function.returns);
            let returned = returns.flat_map(|(values, _)| graph.linked(*values)).copied();
            mentions.foreign_uses.iter().map(|(value, _)| *value).chain(returned)
        });
        let nodes_left = limits::added_operations(graph.nodes().len());
        Self {
            pinned: pinned.collect(),
            per_axis: HashSet::new(),
            file_values: graph.values().len(),
            nodes_left,
            bytes_left: limits::added_constant_bytes(file_size),
            folds: Folds::new(&graph),
            states: State::all_live(&graph),
            graph: Builder::resume(graph),
            journal: Vec::new(),
            typed_like: HashMap::new(),
            conversions: HashMap::new(),
        }
    }

    /// Drops the constants that an upgrade from before TOSA 1.0 has left without a use, such as `perms`.
    pub fn drop_upgrade_leftovers(&mut self) {
        let is_left_over = |id: &NodeId| {
            let node = &self.graph[*id];
            node.is_derived
                && node.operator.is_tensor_constant()
                && !self.graph.linked(node.results).iter().any(|result| self.is_used(*result))
        };
        let leftovers = Vec::from_iter(self.graph.schedule().iter().copied().filter(is_left_over));
        if !leftovers.is_empty() {
            self.replace(&leftovers, &[]);
            self.settle();
        }
    }

    /// Says that new values will be written with the text's own element types.
    pub fn keeps_spellings(&mut self, mentions: Option<&Mentions<'_>>) {
        let Some(Mentions { elements, .. }) = mentions else { return };
        let is_per_axis =
            |id: &ValueId| elements.get(&self.graph[*id].ty).is_some_and(|it| it.is_per_axis);
        self.per_axis = self.graph.value_ids().filter(is_per_axis).collect();
    }

    /// A type with a scale for each position along an axis holds only for the shape that it has.
    pub fn require_spellable(&self, nodes: &[NodeId]) -> Tried<()> {
        let computed = nodes.iter().filter(|node| self.graph[**node].operands.len() > 0);
        let mut results = computed.flat_map(|node| self.results(*node));
        match results
            .any(|it| self.typed_like.get(&it).is_some_and(|like| self.per_axis.contains(like)))
        {
            true => Err("the axis of a per-axis quantized type would have to move".to_owned()),
            false => Ok(()),
        }
    }

    /// Drops the dead nodes, and schedules each live one where its origin stood. Nodes get new ids.
    pub fn settle(&mut self) {
        let mut positions = vec![0; self.states.len()];
        for (position, id) in self.graph.schedule().iter().enumerate() {
            positions[id.index()] = position;
        }
        let mut live = self.live_nodes();
        live.sort_by_key(|id| positions[self.states[id.index()].origin.index()]);
        self.graph.keep_only(&live);
        self.states = State::all_live(&self.graph);
        self.journal.clear();
    }

    /// What is wrong with the graph, which must be settled, and would be once it is written.
    pub fn check(&mut self, targets: &Targets) -> Diagnostics {
        let (mut found, folds) = check::operations(&self.graph, targets);
        found.append(self.defects());
        self.folds = folds;
        found
    }

    /// Those of the graph that writing it does not cure.
    pub fn defects(&self) -> Diagnostics {
        self.graph
            .defects()
            .clone()
            .filter_map(|it| Some(it).filter(|it| !it.is_cured_by_writing()))
    }

    pub fn live_nodes(&self) -> Vec<NodeId> {
        self.graph.nodes().map(|(id, _)| id).filter(|id| self.is_live(*id)).collect()
    }

    pub fn is_live(&self, node: NodeId) -> bool {
        self.states[node.index()].is_live
    }

    pub fn operands(&self, node: NodeId) -> Vec<ValueId> {
        self.graph.linked(self.graph[node].operands).to_vec()
    }

    pub fn results(&self, node: NodeId) -> Vec<ValueId> {
        self.graph.linked(self.graph[node].results).to_vec()
    }

    /// Its attributes, as a [`Recipe`] takes them.
    pub fn attributes(&self, node: NodeId) -> Vec<(usize, Attribute<'a>)> {
        self.graph.attributes_of(&self.graph[node]).iter().copied().enumerate().collect()
    }

    pub fn is_used(&self, value: ValueId) -> bool {
        self.graph.use_count(value) > 0 || self.pinned.contains(&value)
    }

    pub fn is_pinned(&self, value: ValueId) -> bool {
        self.pinned.contains(&value)
    }

    /// What is wrong with the node on the validator's target.
    pub fn errors(&self, node: NodeId, validator: &Validator) -> Vec<Diagnostic> {
        let mut findings = Findings::new(&self.graph, false);
        check::visit(&mut Viewer::new(&self.graph, &self.folds), node, validator, &mut findings);
        findings.diagnostics.iter().filter(Diagnostic::is_error).collect()
    }

    /// A new value, whose element type the file spells as it does that of `like`.
    pub fn fresh(&mut self, ty: Type<'a>, like: Option<ValueId>) -> ValueId {
        let ty = self.graph.add_type(ty);
        let value = self.graph.fresh(ty);
        let like = like.and_then(|like| self.spelled_as(like));
        self.typed_like.extend(like.map(|like| (value, like)));
        value
    }

    /// The value of the file whose element type `value` has.
    pub fn spelled_as(&self, value: ValueId) -> Option<ValueId> {
        self.typed_like.get(&value).copied().or((value.index() < self.file_values).then_some(value))
    }

    pub fn fresh_shape(&mut self, length: usize) -> ValueId {
        self.fresh(Type::shape(self.graph.tables, Num::count(length)), None)
    }

    pub fn set_value(&mut self, id: ValueId, value: Value) {
        self.record(Edit::Value(id, [self.graph[id], value]));
    }

    /// Adds to what is known of the value's shape, unless `dims` contradict that.
    pub fn refine(&mut self, id: ValueId, dims: Dims) {
        let own = self.graph.type_of(id);
        if let Some(dims) = meet(own.dims.as_deref(), dims.as_deref()).filter(|it| *it != own.dims)
        {
            let ty = self.graph.add_type(Type { dims, ..*self.graph.type_of(id) });
            self.set_value(id, Value { ty, ..self.graph[id] });
        }
    }

    /// Adds a node that stands where `place` does. It is not yet attached.
    pub fn add(&mut self, place: NodeId, recipe: &Recipe<'_, 'a>) -> Tried<NodeId> {
        let Node { site, scope, .. } = self.graph[place];
        self.add_at((site, scope), self.states[place.index()].origin, recipe)
    }

    fn add_at(
        &mut self,
        place: (Site, ScopeId),
        origin: NodeId,
        recipe: &Recipe<'_, 'a>,
    ) -> Tried<NodeId> {
        let Recipe { operator, operands, attributes, results } = *recipe;
        self.nodes_left =
            self.nodes_left.checked_sub(1 + operands.len() / 16).ok_or_else(|| {
                "rewriting has added as many operations as a model of this size may get".to_owned()
            })?;
        let before = Vec::from_iter(results.iter().map(|result| self.graph[*result]));
        let id = self.graph.derive(place, operator, [operands, results], attributes);
        self.states.push(State { is_live: false, origin });
        for (&result, before) in results.iter().zip(before) {
            let after = self.graph[result];
            self.journal.extend((before != after).then_some(Edit::Value(result, [before, after])));
        }
        // Checking an operation that gives a shape computes that shape.
        self.folds.grow(&self.graph);
        if self.graph.folds(&self.graph[id]) {
            self.errors(id, &check::most_lenient(self.graph.tables));
        }
        Ok(id)
    }

    /// Adds an operation that gives `constant` as `result`.
    pub fn add_constant(
        &mut self,
        place: NodeId,
        constant: Value,
        result: ValueId,
    ) -> Tried<NodeId> {
        let operator = self.operator_that(Operator::is_tensor_constant)?;
        let attributes = &[(0, Attribute::Tensor(constant))];
        self.add(place, &Recipe { operator, operands: &[], attributes, results: &[result] })
    }

    /// The same for a shape.
    pub fn add_shape(&mut self, place: NodeId, sizes: &[i64], result: ValueId) -> Tried<NodeId> {
        let operator = self.operator_that(Operator::is_shape_constant)?;
        let sizes = self.graph.list(sizes.iter().copied().map(Num::Int));
        let attributes = &[(0, sizes.map_err(|refusal| refusal.message)?)];
        self.add(place, &Recipe { operator, operands: &[], attributes, results: &[result] })
    }

    /// Adds an operation that gives `from` again as `result`.
    pub fn add_copy(&mut self, place: NodeId, from: ValueId, result: ValueId) -> Tried<NodeId> {
        let operator = self.operator_that(is_copy)?;
        self.add(
            place,
            &Recipe { operator, operands: &[from], attributes: &[], results: &[result] },
        )
    }

    /// Makes a copy of the output at `link` the scope's output. This cannot be undone.
    pub fn copy_output(&mut self, scope: ScopeId, link: usize) -> Tried<()> {
        let (operator, from) = (self.operator_that(is_copy)?, self.graph.link(link));
        let origin = self.states.first().ok_or("the model has no valid operation")?.origin;
        let result = self.fresh(self.graph.type_of(from).clone(), Some(from));
        let recipe = Recipe { operator, operands: &[from], attributes: &[], results: &[result] };
        let node = self.add_at((self.graph[scope].site, scope), origin, &recipe)?;
        self.record(Edit::Attach(node));
        self.graph.set_output(link, result);
        Ok(())
    }

    fn operator_that(&self, test: fn(&Operator) -> bool) -> Tried<&'static Operator> {
        let found = self.graph.tables.operators.iter().copied().find(|operator| test(operator));
        found.ok_or_else(|| "the tables lack an operator for constants or for copies".to_owned())
    }

    /// Takes room for a new constant.
    pub fn reserve(&mut self, bytes: usize) -> Tried<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| {
            "rewriting has added as many constants as a file of this size may get".to_owned()
        })?;
        Ok(())
    }

    /// Puts `new` in the place of `old`, and takes out the constants, shapes and moves that only
    /// `old` needed.
    pub fn replace(&mut self, old: &[NodeId], new: &[NodeId]) {
        self.replace_matched(old, new, &[]);
    }

    /// The same, where the `matched` operations may go too.
    pub fn replace_matched(&mut self, old: &[NodeId], new: &[NodeId], matched: &[NodeId]) {
        old.iter().for_each(|node| self.record(Edit::Detach(*node)));
        new.iter().for_each(|node| self.record(Edit::Attach(*node)));
        let mut orphans = Vec::from_iter(old.iter().flat_map(|node| self.operands(*node)));
        while let Some(value) = orphans.pop() {
            let Some(id) = self.graph.producer(value) else { continue };
            let (operator, is_new) =
                (self.graph[id].operator, self.states[id.index()].origin != id);
            let is_pure = self.graph.is_constant(value) || operator.rewriting.movement.is_some();
            let may_go = is_pure || matched.contains(&id) || is_new;
            if may_go && !self.results(id).iter().any(|result| self.is_used(*result)) {
                self.record(Edit::Detach(id));
                orphans.extend(self.operands(id));
            }
        }
    }

    pub fn record(&mut self, edit: Edit) {
        self.apply(edit);
        self.journal.push(edit);
    }

    fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::Attach(node) | Edit::Detach(node) => {
                let is_live = matches!(edit, Edit::Attach(_));
                self.states[node.index()].is_live = is_live;
                self.graph.set_attached(node, is_live);
            }
            Edit::Value(value, [_, after]) => {
                self.graph.set_type(value, after.ty);
                self.graph.make_constant(value, after.constant);
            }
            Edit::Note(_) => {}
        }
    }

    /// A point in the journal.
    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    pub fn since(&self, mark: usize) -> &[Edit] {
        &self.journal[mark..]
    }

    /// Returns the edits since `mark`, for [`record`](Self::record) to make again.
    pub fn undo(&mut self, mark: usize) -> Vec<Edit> {
        let edits = self.journal.split_off(mark);
        for edit in edits.iter().rev() {
            self.apply(match *edit {
                Edit::Attach(node) => Edit::Detach(node),
                Edit::Detach(node) => Edit::Attach(node),
                Edit::Value(value, [before, after]) => Edit::Value(value, [after, before]),
                Edit::Note(_) => *edit,
            });
        }
        edits
    }

    /// The nodes that were live at `mark` and are not now, and the reverse.
    pub fn changes_since(&self, mark: usize) -> [Vec<NodeId>; 2] {
        let (mut seen, mut changes) = (HashSet::new(), [Vec::new(), Vec::new()]);
        for edit in self.since(mark) {
            match *edit {
                Edit::Detach(node) if seen.insert(node) && !self.is_live(node) => {
                    changes[0].push(node)
                }
                Edit::Attach(node) if seen.insert(node) && self.is_live(node) => {
                    changes[1].push(node)
                }
                _ => {}
            }
        }
        changes
    }
}

fn is_copy(operator: &Operator) -> bool {
    operator.rewriting.movement.is_some()
        && matches!((operator.inputs, operator.attributes, operator.outputs), ([a], [], [b]) if a.ty == b.ty)
}
