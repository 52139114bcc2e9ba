//! Tries an operation's downgrades: adds their steps to the graph, and validates each.

use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::{Element, Validator};
use tosa_tables::raw::{
    AttributeKind, Downgrade, DowngradeStep, StepAttribute, StepInput, StepResult, Tables,
    TypeClass,
};

use super::formula::Subject;
use crate::check::{self, Findings};
use crate::draft::Severity;
use crate::graph::{Attribute, Constant, Graph, Node, Scalar, Type, Value, ValueId, Viewer};
use crate::infer;
use crate::read::mlir::Mentions;

/// A step that the target lacks is downgraded in turn, this many times over. It also ends cycles.
const DEEPEST: usize = 2;

/// An operation that a downgrade adds.
pub struct Added {
    pub node: Node,
    pub step: &'static DowngradeStep,
}

/// The operations that stand for one, or why there are none.
pub type Expansion = Result<Vec<Added>, String>;

pub struct Expander<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    /// It learns how each new type is spelt.
    pub mentions: &'g mut Mentions<'a>,
    pub validator: Validator,
}

impl Expander<'_, '_> {
    /// Whether some target allows the operation. Rewriting any other could hide its fault.
    pub fn is_sound(&self, node: &Node) -> bool {
        self.first_fault(node, self.lenient()).is_none()
    }

    pub fn expand(&mut self, node: Node) -> Expansion {
        self.expand_within(node, DEEPEST)
    }

    fn lenient(&self) -> Validator {
        let tables = self.graph.tables;
        let target = tables.everything(tables.newest_version());
        Validator { tables, target, allow_legacy_rows: true }
    }

    fn first_fault(&self, node: &Node, validator: Validator) -> Option<String> {
        let mut findings = Findings::new(validator, false);
        check::visit(self.graph, &mut Viewer::new(self.graph), node, &validator, &mut findings);
        let mut drafts = findings.drafts.into_iter();
        drafts.find(|draft| draft.severity == Severity::Error).map(|draft| draft.message)
    }

    /// Takes the first downgrade whose steps all pass.
    fn expand_within(&mut self, node: Node, depth: usize) -> Expansion {
        let subject = Subject { node, validator: self.lenient() };
        let mut reasons = Vec::new();
        for downgrade in node.operator.downgrades {
            let outcome = match subject.meets(self.graph, downgrade.when) {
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
        let (mut added, mut results) = (Vec::new(), Vec::new());
        for (step, role) in downgrade.steps.iter().zip(self.roles(subject, downgrade.steps)?) {
            let operands = step.inputs.iter().filter_map(|input| match *input {
                StepInput::Input(index) => Some(self.graph.linked(subject.node.operands)[index]),
                StepInput::Step(index) => results[index],
            });
            let operands: Vec<ValueId> = operands.collect();
            results.push(match role {
                Role::Unneeded => None,
                Role::Bypassed => operands.first().copied(),
                Role::Taken => {
                    let node = self.build(subject, step, &operands)?;
                    added.extend(self.legalize(Added { node, step }, depth)?);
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
            let is_taken = subject.meets(self.graph, step.when)?;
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
        match self.first_fault(&added.node, self.validator) {
            None => Ok(vec![added]),
            Some(fault) if depth > 0 && self.is_sound(&added.node) => {
                self.expand_within(added.node, depth - 1).map_err(|_| fault)
            }
            Some(fault) => Err(fault),
        }
    }

    fn build(
        &mut self,
        subject: Subject,
        step: &DowngradeStep,
        operands: &[ValueId],
    ) -> Result<Node, String> {
        let old = subject.node;
        let index = self.graph.begin_node(step.operator, old.site, old.nesting as usize);
        self.graph.nodes[index].operands = self.graph.link(operands.iter().copied());
        let result = self.result(subject, step, operands)?;
        if matches!(step.result, StepResult::Output) {
            self.take_over_attributes(&old, index);
        }
        for (slot, value) in step.attributes {
            let value = match *value {
                StepAttribute::List(formula, _) => {
                    self.graph.add_integers(subject.list(self.graph, formula)?)
                }
                StepAttribute::Fill(fill) => Attribute::Tensor(self.filled(result, fill)),
            };
            self.graph.set_attribute(index, *slot, value);
        }
        let results = self.graph.link([result]);
        self.graph.finish_node(index, results);

        let node = self.graph.nodes[index];
        if step.shape.is_none() && !matches!(step.result, StepResult::Output) {
            let dims = infer::result_shapes(self.graph, &node, &self.lenient()).pop().flatten();
            // The type is this value's alone.
            let ty = self.graph[result].ty;
            self.graph[ty].dims = dims;
        }
        Ok(node)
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
                Type { element: Element::Known(id), dims: None, is_unsigned: false },
                self.graph.tables[id].mlir.first().map(|text| text.as_bytes()),
            ),
            StepResult::LikeInput => {
                let like = self.graph[operands[0]].ty;
                (self.graph[like].clone(), self.mentions.element_texts.get(&like).copied())
            }
        };
        let dims = step.shape.map(|shape| subject.list(self.graph, shape)).transpose()?;
        let ty = self.graph.add_type(Type { dims: dims.map(Box::from), ..ty });
        self.mentions.element_texts.extend(text.map(|text| (ty, text)));
        Ok(self.graph.add_value(Value::of(ty)))
    }

    fn take_over_attributes(&mut self, old: &Node, new: usize) {
        for (slot, attribute) in self.graph.nodes[new].operator.attributes.iter().enumerate() {
            if let Some(old_slot) = old.operator.attribute_index(attribute.name.as_bytes())
                && !matches!(attribute.kind, AttributeKind::Tensor(..))
            {
                self.graph.set_attribute(new, slot, self.graph.attributes_of(old)[old_slot]);
            }
        }
    }

    /// A constant with the type of `like`.
    fn filled(&mut self, like: ValueId, fill: i64) -> ValueId {
        let (tables, ty) = (self.graph.tables, self.graph.type_of(like));
        let value = Scalar::of(tables, ty).parse(literal(tables, ty, fill).as_bytes());
        let constant = Constant::splat(value.unwrap_or(Num::Unknown), ty);
        let constant = self.graph.add_constant(constant);
        self.graph.add_value(Value { constant, ..self.graph[like] })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Taken,
    /// Its condition is false, and its first input stands for its result.
    Bypassed,
    Unneeded,
}

/// `value` as MLIR writes an element of `ty`.
pub fn literal(tables: &Tables, ty: &Type<'_>, value: i64) -> String {
    let Element::Known(id) = ty.element else { return value.to_string() };
    match tables[id].class {
        TypeClass::Bool => (value != 0).to_string(),
        TypeClass::Float { .. } => format!("{value}.0"),
        _ => value.to_string(),
    }
}
