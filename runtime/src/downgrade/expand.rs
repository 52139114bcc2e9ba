//! Tries an operation's downgrades: adds their steps to the graph, and validates each.

use tosa_tables::tables::{
    AttributeKind, Downgrade, DowngradeStep, StepAttribute, StepInput, StepResult,
};
use tosa_tables::validate::{Element, Validator};

use super::formula::Subject;
use crate::check::{self, Findings};
use crate::graph::{
    Attribute, Builder, Data, Folds, Literal, Node, NodeId, Sign, Type, ValueId, Viewer,
};
use crate::infer;
use crate::read::mlir::{ElementText, Mentions};
use crate::report::diagnostic::Diagnostic;

/// A step that the target lacks is downgraded in turn, this many times over. It also ends cycles.
const DEEPEST: usize = 2;

/// An operation that a downgrade adds.
pub struct Added {
    id: NodeId,
    pub node: Node,
    pub step: &'static DowngradeStep,
}

/// The operations that stand for one, or why there are none.
pub type Expansion = Result<Vec<Added>, String>;

pub struct Expander<'g, 'a> {
    pub graph: &'g mut Builder<'a>,
    pub folds: Folds,
    /// It learns how each new type is spelt.
    pub mentions: &'g mut Mentions<'a>,
    pub validator: Validator,
}

impl Expander<'_, '_> {
    /// Whether some target allows the operation. Rewriting any other could hide its fault.
    pub fn is_sound(&self, node: NodeId) -> bool {
        self.first_fault(node, self.lenient()).is_none()
    }

    pub fn expand(&mut self, node: NodeId) -> Expansion {
        self.expand_within(node, DEEPEST)
    }

    fn lenient(&self) -> Validator {
        let tables = self.graph.tables;
        let target = tables.everything(tables.newest_version());
        Validator { tables, target, allow_legacy_rows: true }
    }

    fn first_fault(&self, node: NodeId, validator: Validator) -> Option<String> {
        let mut findings = Findings::new(self.graph, false);
        check::visit(&mut Viewer::new(self.graph, &self.folds), node, &validator, &mut findings);
        findings.diagnostics.errors().next().map(|diagnostic| diagnostic.message.clone())
    }

    /// Takes the first downgrade whose steps all pass.
    fn expand_within(&mut self, id: NodeId, depth: usize) -> Expansion {
        let node = self.graph[id];
        let subject = Subject { node, validator: self.lenient() };
        let mut reasons = Vec::new();
        // In tables that are loaded, a step's entry lacks the downgrades, which may lead back to it.
        let operator = self.graph.tables.operator(node.operator.name).unwrap_or(node.operator);
        for downgrade in operator.downgrades {
            let outcome = match subject.meets(self.graph, &self.folds, downgrade.when) {
                Ok(true) => self.apply(subject, downgrade, depth),
                Ok(false) => continue,
                Err(reason) => Err(reason),
            };
            match outcome {
                Ok(added) => return Ok(added),
                Err(reason) => reasons.push(format!("in the rewrite `{}`, {reason}", downgrade.id)),
            }
        }
        Err(if reasons.is_empty() { "no rewrite applies".to_owned() } else { reasons.join("; ") })
    }

    fn apply(&mut self, subject: Subject, downgrade: &Downgrade, depth: usize) -> Expansion {
        let Node { operator, operands: given, .. } = subject.node;
        if let Some(name) = downgrade.lost_input(operator, given.len()) {
            return Err(format!("the input {name} would be lost"));
        }
        let (mut added, mut results) = (Vec::new(), Vec::new());
        for (step, role) in downgrade.steps.iter().zip(self.roles(subject, downgrade.steps)?) {
            let operands = step.inputs.iter().filter_map(|input| match *input {
                StepInput::Input(index) => self.graph.linked(given).get(index).copied(),
                StepInput::Step(index) => results[index],
            });
            let operands: Vec<ValueId> = operands.collect();
            results.push(match role {
                Role::Unneeded => None,
                Role::Bypassed => operands.first().copied(),
                Role::Taken => {
                    let id = self.build(subject, step, &operands)?;
                    let node = self.graph[id];
                    added.extend(self.legalize(Added { id, node, step }, depth)?);
                    self.graph.linked(node.results).first().copied()
                }
            });
        }
        Ok(added)
    }

    /// Works back from the last step, so that what fed only a bypassed step is left out too.
    fn roles(&self, subject: Subject, steps: &[DowngradeStep]) -> Result<Vec<Role>, String> {
        let mut roles = vec![Role::Unneeded; steps.len()];
        for (index, step) in steps.iter().enumerate().rev() {
            if roles[index] == Role::Unneeded && index + 1 < steps.len() {
                continue;
            }
            let is_taken = subject.meets(self.graph, &self.folds, step.when)?;
            roles[index] = if is_taken { Role::Taken } else { Role::Bypassed };
            for input in if is_taken { step.inputs } else { &step.inputs[..1] } {
                if let StepInput::Step(earlier) = *input {
                    roles[earlier] = Role::Taken;
                }
            }
        }
        Ok(roles)
    }

    fn legalize(&mut self, added: Added, depth: usize) -> Expansion {
        match self.first_fault(added.id, self.validator) {
            None => Ok(vec![added]),
            Some(fault) if depth > 0 && self.is_sound(added.id) => {
                self.expand_within(added.id, depth - 1).map_err(|_| fault)
            }
            Some(fault) => Err(fault),
        }
    }

    fn build(
        &mut self,
        subject: Subject,
        step: &DowngradeStep,
        operands: &[ValueId],
    ) -> Result<NodeId, String> {
        let (old, past_limit) = (subject.node, |refusal: Box<Diagnostic>| refusal.message);
        let result = self.result(subject, step, operands)?;
        self.require_exact(operands, result)?;
        let lists = step.attributes.iter().filter_map(|(_, value)| match *value {
            StepAttribute::List(formula, _) => Some(subject.list(self.graph, &self.folds, formula)),
            StepAttribute::Fill(_) => None,
        });
        let mut lists = lists.collect::<Result<Vec<_>, _>>()?.into_iter();

        let id = self.graph.begin_in_place_of(step.operator, &old);
        operands
            .iter()
            .try_for_each(|value| self.graph.operand(*value, &""))
            .map_err(past_limit)?;
        if matches!(step.result, StepResult::Output) {
            self.take_over_attributes(&old);
        }
        for (slot, value) in step.attributes {
            let value = match *value {
                StepAttribute::List(..) => {
                    self.graph.list(lists.next().unwrap_or_default()).map_err(past_limit)?
                }
                StepAttribute::Fill(fill) => {
                    let (ty, fill) = (self.graph[result].ty, Literal::Int(fill.into()));
                    Attribute::Tensor(self.graph.constant(ty, Data::Splat(fill)))
                }
            };
            self.graph.set_attribute(*slot, value);
        }
        self.graph.result(result).and_then(|()| self.graph.end_operation()).map_err(past_limit)?;
        self.folds.grow(self.graph);

        if step.shape.is_none() && !matches!(step.result, StepResult::Output) {
            let dims =
                infer::result_shapes(self.graph, &self.folds, id, &self.lenient()).pop().flatten();
            let text = self.mentions.elements.get(&self.graph[result].ty).cloned();
            self.graph.set_dims(result, dims.as_deref());
            self.mentions.elements.extend(text.map(|text| (self.graph[result].ty, text)));
        }
        Ok(id)
    }

    /// MLIR's types say more than TOSA's, and a step must not lose that.
    fn require_exact(&self, operands: &[ValueId], result: ValueId) -> Result<(), String> {
        let Some(&first) = operands.first() else { return Ok(()) };
        let (from, to) = (self.graph.type_of(first), self.graph.type_of(result));
        let is_shape = self.graph.view(result).is_shape();
        if from.element != to.element && !is_shape && [from.sign, to.sign].contains(&Sign::Unsigned)
        {
            return Err("unsigned values would be converted as signed ones".to_owned());
        }
        let is_per_axis = |value: ValueId| {
            self.mentions.elements.get(&self.graph[value].ty).is_some_and(|it| it.is_per_axis)
        };
        if is_per_axis(first) && is_per_axis(result) {
            return Err("the axis of a per-axis quantized type would have to move".to_owned());
        }
        Ok(())
    }

    fn result(
        &mut self,
        subject: Subject,
        step: &DowngradeStep,
        operands: &[ValueId],
    ) -> Result<ValueId, String> {
        let (ty, text) = match step.result {
            StepResult::Output => return Ok(self.graph.linked(subject.node.results)[0]),
            StepResult::Of(id) => (
                Type::new(Element::Known(id), None),
                self.graph.tables[id].mlir.first().map(|name| ElementText {
                    name: name.as_bytes().into(),
                    ..ElementText::default()
                }),
            ),
            StepResult::LikeInput | StepResult::OfInput(_) | StepResult::OfOutput => {
                let value = match step.result {
                    StepResult::OfInput(index) => self.graph.linked(subject.node.operands)[index],
                    StepResult::OfOutput => self.graph.linked(subject.node.results)[0],
                    _ => operands[0],
                };
                let like = self.graph[value].ty;
                (self.graph[like].clone(), self.mentions.elements.get(&like).cloned())
            }
        };
        let dims =
            step.shape.map(|shape| subject.list(self.graph, &self.folds, shape)).transpose()?;
        let ty = self.graph.add_type(Type { dims: dims.map(Box::from), ..ty });
        self.mentions.elements.extend(text.map(|text| (ty, text)));
        Ok(self.graph.fresh(ty))
    }

    fn take_over_attributes(&mut self, old: &Node) {
        for (slot, attribute) in self.graph.operation().operator.attributes.iter().enumerate() {
            if let Some(old_slot) = old.operator.attribute_index(attribute.name.as_bytes())
                && !matches!(attribute.kind, AttributeKind::Tensor(..))
            {
                self.graph.set_attribute(slot, self.graph.attributes_of(old)[old_slot]);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Taken,
    /// Its condition is false, and its first input stands for its result.
    Bypassed,
    Unneeded,
}
