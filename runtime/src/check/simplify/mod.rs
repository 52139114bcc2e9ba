//! Judges an operation as its device's compiler will see it, once that has simplified the graph.
//!
//! `[[simplifications]]` in `spec/devices/` says what a compiler does. An operation that *forwards*
//! its input, such as a reshape, is seen through: a constant before it is a constant after it, and
//! its neighbours become each other's. One that *folds* gives a constant. One that *merges* takes
//! over the operation before it, which is then not judged itself.
//!
//! No second graph is built. The [`Form`] of one operation is worked out when it is judged, by walking
//! a few steps from it, so the answer stays right while a rewrite changes the graph. Each walk is
//! bounded, which keeps a whole check linear; what lies beyond the bound is seen as it is written.

mod form;

use form::{Form, Sight};
use tosa_tables::rules::{Facts, Num};
use tosa_tables::tables::{Action, Answer, Formula, Matched, Simplification};
use tosa_tables::text::{lazy, write_joined};
use tosa_tables::validate::{Data, Observer, Validator};
use tosa_tables::{Operation, Problem};

use crate::graph::{Folds, Graph, NodeId, ValueId, Viewer};
use crate::limits::{LIST_LENGTH, SIMPLIFIED_STEPS};

#[derive(Clone, Copy)]
pub struct Simplifier<'g> {
    pub graph: &'g Graph<'g>,
    pub folds: &'g Folds,
    pub validator: &'g Validator,
}

impl<'g> Simplifier<'g> {
    /// Tells `observer` what the device has against an operation that is valid TOSA.
    pub fn judge(self, node: NodeId, observer: &mut dyn Observer) {
        let mut restrictions = self.graph[node].operator.restrictions_on(&self.validator.target);
        if restrictions.all(|it| it.gap.is_none() && it.rule_list.is_empty()) {
            return;
        }
        let form = self.form_of(node);
        // Few operations have a problem, and only of those is it worth asking whether they remain.
        let mut remains = None;
        form.with_operation(self, Sight::Simplified, |operation| {
            self.validator.validate_for_device(operation, &mut |problem: Problem<'_>| {
                if *remains.get_or_insert_with(|| self.remains(node)) {
                    let message = lazy(|f| write!(f, "{problem}{}", self.note(&form)));
                    observer.problem(Problem { message: &message, ..problem });
                }
            });
        });
    }

    /// Names the neighbours that have made the operation other than it is written.
    fn note(self, form: &Form) -> impl std::fmt::Display {
        lazy(move |f| {
            let mut names =
                Vec::from_iter(form.merged.iter().map(|it| self.graph[*it].operator.name));
            names.sort_unstable();
            names.dedup();
            if names.is_empty() {
                return Ok(());
            }
            f.write_str(" (the compiler first merges into it the ")?;
            write_joined(f, names, " and the ")?;
            f.write_str(" before it)")
        })
    }

    fn remains(self, node: NodeId) -> bool {
        !self.is_folded(node, &mut { SIMPLIFIED_STEPS }) && !self.is_merged_away(node)
    }

    /// The operation with all that merges into it, the nearest first.
    fn form_of(self, node: NodeId) -> Form {
        let mut form = Form::as_written(self.graph, node);
        while form.merged.len() < SIMPLIFIED_STEPS {
            let mut merges = self.simplifications(node);
            let Some(merged) = merges.find_map(|merge| self.merge(&form, merge)) else { break };
            form = merged;
        }
        form
    }

    fn merge(self, form: &Form, merge: &Simplification) -> Option<Form> {
        let Action::Merge { earlier: operator, inputs, sets } = merge.action else { return None };
        let mut merged = None;
        for &input in inputs {
            // The nearest that fits, through what forwards a value to this operation alone.
            let producers = self.sources(*form.inputs.get(input)?);
            let producers = producers.take_while(|value| self.graph.use_count(*value) == 1);
            let mut producers = producers.map_while(|value| self.graph.producer(value));
            let (earlier, values) = producers.find_map(|earlier| {
                let fits =
                    self.graph[earlier].operator.name == operator && !self.forwards(form.node);
                Some((earlier, fits.then(|| self.evaluate_merge(form, earlier, merge))??))
            })?;
            let names = sets.iter().map(|(name, _)| *name);
            let taken = self.first_input(earlier)?;
            merged.get_or_insert_with(|| form.clone()).merge(
                input,
                taken,
                earlier,
                names.zip(values),
            );
        }
        merged
    }

    /// The value of each of the merge's `sets`, if its condition holds.
    fn evaluate_merge(
        self,
        form: &Form,
        earlier: NodeId,
        merge: &Simplification,
    ) -> Option<Vec<Vec<Num>>> {
        let Action::Merge { sets, .. } = merge.action else { return None };
        let evaluate = |operations: &[&Facts<'_>]| {
            let values = sets.iter().map(|(_, formula)| evaluate(merge, *formula, operations));
            merge.holds(operations).then(|| values.collect::<Option<_>>())?
        };
        let earlier = Form::as_written(self.graph, earlier);
        self.with_facts(form, |own| self.with_facts(&earlier, |earlier| evaluate(&[own, earlier])))
    }

    /// A condition does not see merges, since whether there is one may depend on that condition.
    fn with_facts<T>(self, form: &Form, read: impl FnOnce(&Facts<'_>) -> Option<T>) -> Option<T> {
        let with_facts = |operation: &Operation<'_>| self.validator.with_facts(operation, read);
        form.with_operation(self, Sight::Forwarded, with_facts)?
    }

    /// Whether the operation that takes its result, through any that forward it, merges it.
    fn is_merged_away(self, node: NodeId) -> bool {
        let only_user = |node: &NodeId| {
            let &[result] = self.graph.linked(self.graph[*node].results) else { return None };
            self.graph.users(result).first().copied().filter(|_| self.graph.use_count(result) == 1)
        };
        let users = std::iter::successors(only_user(&node), only_user);
        let host = users.take(SIMPLIFIED_STEPS).find(|user| !self.forwards(*user));
        host.is_some_and(|host| self.form_of(host).merged.contains(&node))
    }

    fn forwards(self, node: NodeId) -> bool {
        self.applies(node, |action| matches!(action, Action::Forward))
    }

    /// `steps` bounds the operations that are looked at.
    fn is_folded(self, node: NodeId, steps: &mut usize) -> bool {
        let Some(left) = steps.checked_sub(1) else { return false };
        *steps = left;
        let mut operands = self.graph.linked(self.graph[node].operands).iter();
        self.applies(node, |action| matches!(action, Action::Fold))
            && operands.all(|value| !matches!(self.data(*value, steps), Data::None))
    }

    /// The elements of a value, if the compiler takes it for a constant.
    fn data(self, value: ValueId, steps: &mut usize) -> Data<'g> {
        let source = self.source(value);
        let tensor = Viewer::new(self.graph, self.folds).view(source);
        match self.graph.producer(source) {
            Some(node) if !tensor.is_constant() && self.is_folded(node, steps) => {
                tensor.constant().data
            }
            _ => tensor.data,
        }
    }

    /// The value itself, and then each that is forwarded to give it.
    fn sources(self, value: ValueId) -> impl Iterator<Item = ValueId> {
        let earlier = move |value: &ValueId| {
            self.first_input(self.graph.producer(*value).filter(|node| self.forwards(*node))?)
        };
        std::iter::successors(Some(value), earlier).take(SIMPLIFIED_STEPS)
    }

    fn source(self, value: ValueId) -> ValueId {
        self.sources(value).last().unwrap_or(value)
    }

    fn first_input(self, node: NodeId) -> Option<ValueId> {
        self.graph.linked(self.graph[node].operands).first().copied()
    }

    fn simplifications(self, node: NodeId) -> impl Iterator<Item = &'static Simplification> {
        self.graph[node].operator.simplifications_on(&self.validator.target)
    }

    /// Whether the operation, as it is written, meets the condition of such a simplification.
    fn applies(self, node: NodeId, is_wanted: impl Fn(&Action) -> bool) -> bool {
        self.simplifications(node).filter(|it| is_wanted(&it.action)).any(|it| {
            let test = |operation: &Operation<'_>| {
                self.validator.with_facts(operation, |facts| it.holds(&[facts])) == Some(true)
            };
            it.when.is_none()
                || Viewer::new(self.graph, self.folds).with_operation(&self.graph[node], test)
        })
    }
}

/// `None` unless it is a short list of integers.
fn evaluate(of: &Simplification, formula: Formula, operations: &[&Facts<'_>]) -> Option<Vec<Num>> {
    let mut items = Vec::new();
    let mut take = |item: Num| {
        items.push(item);
        items.len() <= LIST_LENGTH
    };
    let matched = Matched { operations, numbers: &[] };
    (of.formulas)(&matched, formula.index, &mut Answer { take: &mut take });
    (items.len() <= LIST_LENGTH && items.iter().all(|item| item.int().is_some())).then_some(items)
}
