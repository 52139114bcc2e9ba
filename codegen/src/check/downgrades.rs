//! Resolves the steps of `[[downgrades]]`, once every operator is known.

use super::SpecChecker;
use super::load::{Files, Part};
use super::names::{Namespace, Style, find, vet};
use super::plan::Formulas;
use crate::diagnostic::{Diagnostics, Severity};
use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Downgrade, DowngradeStep, Formula,
    Model, Operator, Presence, StepAttribute, StepInput, StepResult, TypeClass, TypeId,
};
use crate::syntax::{self, Code, Item, OperatorFile, Spanned, Text};

/// With the depth to which steps are rewritten in turn, this bounds the work for one operation.
const MOST_STEPS: usize = 64;

impl SpecChecker {
    /// `sources` has the file of each of the model's operators.
    pub(super) fn downgrades(&mut self, sources: &[(&Part, OperatorFile)], files: &Files) {
        let errors_before = self.diagnostics.count(Severity::Error);
        let i32_arrays = self.i32_arrays(files);
        for (index, (_, file)) in sources.iter().enumerate() {
            // An operator without formulas has mistakes in its arguments, which are reported.
            let Some(formulas) = self.formulas.get(&self.model.operators[index].name) else {
                continue;
            };
            let mut resolver = Resolver {
                model: &self.model,
                diagnostics: &mut self.diagnostics,
                rewritten: &self.model.operators[index],
                formulas,
                i32_arrays: &i32_arrays,
            };
            self.model.operators[index].downgrades = resolver.all(&file.downgrades);
        }
        // Like rules, downgrades are what `import` leaves for a person to bring up to date.
        self.expression_errors += self.diagnostics.count(Severity::Error) - errors_before;
    }

    /// Each as the index of an operator and of its attribute.
    fn i32_arrays(&mut self, files: &Files) -> Vec<(usize, usize)> {
        let Self { model, diagnostics, .. } = self;
        let mut arrays = Vec::new();
        for (name, attributes) in files.catalogs.iter().flat_map(|one| &one.mlir.i32_arrays) {
            let Some(index) = find_operator(model, diagnostics, name) else { continue };
            let operator = &model.operators[index];
            let found = attributes.iter().map(|name| find_attribute(operator, diagnostics, name));
            arrays.extend(found.flatten().map(|attribute| (index, attribute)));
        }
        arrays
    }
}

fn find_operator(model: &Model, diagnostics: &mut Diagnostics, name: &Text) -> Option<usize> {
    find(diagnostics, "operator", name, model.operators.iter().map(|operator| &operator.name))
}

fn find_attribute(of: &Operator, diagnostics: &mut Diagnostics, name: &Text) -> Option<usize> {
    find(diagnostics, "attribute", name, of.attributes.iter().map(|attribute| &attribute.name))
}

/// Whether the operator has a fixed number of operands, at most one result and no graph.
fn is_plain(operator: &Operator) -> bool {
    let is_graph = |attribute: &Attribute| matches!(attribute.kind, AttributeKind::Graph { .. });
    operator.outputs.len() <= 1
        && operator.outputs.iter().all(|output| output.arity == Arity::One)
        && operator.effect.is_none()
        && !operator.attributes.iter().any(is_graph)
}

struct Resolver<'a> {
    model: &'a Model,
    diagnostics: &'a mut Diagnostics,
    rewritten: &'a Operator,
    formulas: &'a Formulas,
    i32_arrays: &'a [(usize, usize)],
}

impl Resolver<'_> {
    fn all(&mut self, written: &[syntax::Downgrade]) -> Vec<Downgrade> {
        let (mut ids, mut steps) = (Namespace::default(), 0);
        let resolve = |downgrade: &syntax::Downgrade| {
            vet(self.diagnostics, "a downgrade", &downgrade.id, Style::Id);
            ids.claim(self.diagnostics, &downgrade.id);
            steps += downgrade.steps.len();
            if steps > MOST_STEPS {
                let message =
                    format!("an operator's downgrades may have {MOST_STEPS} steps in all");
                return self.refuse(&downgrade.id, message);
            }
            self.downgrade(downgrade)
        };
        written.iter().filter_map(resolve).collect()
    }

    fn downgrade(&mut self, written: &syntax::Downgrade) -> Option<Downgrade> {
        if !is_plain(self.rewritten) {
            let message = "an operator with several results, a graph or an effect has no downgrade";
            return self.refuse(&written.id, message);
        }
        let last = written.steps.keys().last();
        match self.rewritten.outputs.first().map(|output| &output.name) {
            output if output == last.map(Text::get_ref) => {}
            Some(output) => {
                let message = format!("the last step must be named `{output}`, as the output is");
                return self.refuse(last.unwrap_or(&written.id), message);
            }
            None => return self.refuse(last?, "an operator without a result takes no steps"),
        }
        let steps = Vec::from_iter((0..written.steps.len()).map(|index| self.step(written, index)));
        Some(Downgrade {
            id: written.id.to_string(),
            when: self.formula(written.when.as_ref()),
            steps: steps.into_iter().collect::<Option<_>>()?,
        })
    }

    fn step(&mut self, downgrade: &syntax::Downgrade, position: usize) -> Option<DowngradeStep> {
        let (name, written) = downgrade.steps.get_index(position)?;
        let is_last = position + 1 == downgrade.steps.len();
        vet(self.diagnostics, "a step", name, Style::Symbol);
        if self.rewritten.inputs.iter().any(|input| input.name == *name.get_ref()) {
            return self.refuse(name, format!("the name `{name}` is taken by an input"));
        }
        let index = find_operator(self.model, self.diagnostics, &written.op)?;
        let operator = &self.model.operators[index];
        self.check_signature(operator, written, is_last)?;

        let earlier = Vec::from_iter(downgrade.steps.keys().take(position).map(Text::get_ref));
        let inputs = Vec::from_iter(written.inputs.iter().map(|name| self.input(name, &earlier)));
        for (position, (input, name)) in inputs.iter().zip(&written.inputs).enumerate() {
            let is_optional = |input: &Argument| input.presence != Presence::Required;
            if matches!(*input, Some(StepInput::Input(own)) if is_optional(&self.rewritten.inputs[own]))
                && (position == 0 || !operator.inputs.get(position).is_some_and(is_optional))
            {
                return self
                    .refuse(name, format!("`{name}` may be left out, but this step needs it"));
            }
        }
        let attributes = written.attributes.iter();
        let attributes = Vec::from_iter(attributes.map(|entry| self.attribute(index, entry)));
        let result = if is_last { self.output(written) } else { self.result(operator, written) };
        Some(DowngradeStep {
            name: name.to_string(),
            operator: index,
            when: self.formula(written.when.as_ref()),
            inputs: inputs.into_iter().collect::<Option<_>>()?,
            attributes: attributes.into_iter().collect::<Option<_>>()?,
            result: result?,
            shape: self.formula(written.shape.as_ref()),
        })
    }

    fn check_signature(
        &mut self,
        operator: &Operator,
        step: &syntax::DowngradeStep,
        is_last: bool,
    ) -> Option<()> {
        let (op, count) = (&step.op, operator.inputs.len());
        let is_taken_over = |attribute: &Attribute| {
            is_last
                && !matches!(attribute.kind, AttributeKind::Tensor(..))
                && self.rewritten.attributes.iter().any(|old| old.name == attribute.name)
        };
        let lacking = operator.attributes.iter().find(|attribute| {
            attribute.presence == Presence::Required
                && !step.attributes.contains_key(attribute.name.as_str())
                && !is_taken_over(attribute)
        });
        let required = operator.inputs.iter().filter(|input| input.presence == Presence::Required);
        let has_list = operator.inputs.iter().any(|input| input.arity != Arity::One);
        if !is_plain(operator) || operator.outputs.is_empty() {
            self.refuse(op, "a step must have one result, and no graph or effect")
        } else if !(required.count()..=count).contains(&step.inputs.len()) && !has_list {
            let given = step.inputs.len();
            self.refuse(op, format!("this step has {given} inputs, but `{op}` takes {count}"))
        } else if let Some(attribute) = lacking {
            self.refuse(op, format!("`{op}` needs the attribute `{}`", attribute.name))
        } else if let (Some(when), []) = (&step.when, &step.inputs[..]) {
            self.refuse(when, "a step that may be left out needs an input to stand for it")
        } else {
            Some(())
        }
    }

    fn input(&mut self, name: &Text, earlier: &[&String]) -> Option<StepInput> {
        let inputs = &self.rewritten.inputs;
        let names = inputs.iter().map(|input| &input.name).chain(earlier.iter().copied());
        let index = find(self.diagnostics, "input or earlier step", name, names)?;
        match index.checked_sub(inputs.len()) {
            Some(step) => Some(StepInput::Step(step)),
            None if inputs.iter().all(|input| input.arity == Arity::One) => {
                Some(StepInput::Input(index))
            }
            None => self.refuse(name, "a step cannot read the inputs of an operator with a list"),
        }
    }

    fn attribute(
        &mut self,
        operator: usize,
        (name, value): (&Text, &Spanned<Item>),
    ) -> Option<(usize, StepAttribute)> {
        let of = &self.model.operators[operator];
        let index = find_attribute(of, self.diagnostics, name)?;
        let AttributeKind::Tensor(ty, _) = of.attributes[index].kind else {
            return self.refuse(name, "a step can set only a list or a tensor");
        };
        let is_list = matches!(ty, ArgumentType::Fixed(_) | ArgumentType::Shape);
        let value = match (is_list, value.get_ref()) {
            (true, Item::Text(_)) => {
                let bits = if self.i32_arrays.contains(&(operator, index)) { 32 } else { 64 };
                StepAttribute::List(self.formula(Item::code(value).as_ref())?, bits)
            }
            (true, _) => return self.refuse(value, "expected a list expression, in a string"),
            (false, Item::Int(fill)) => StepAttribute::Fill(*fill),
            (false, _) => return self.refuse(value, "expected the integer that fills the tensor"),
        };
        Some((index, value))
    }

    fn output(&mut self, step: &syntax::DowngradeStep) -> Option<StepResult> {
        let codes = step
            .when
            .iter()
            .chain(&step.shape)
            .map(|code| Spanned::new(code.span(), String::new()));
        match codes.chain(step.ty.clone()).next() {
            Some(key) => self.refuse(&key, "the last step takes no `when`, `type` or `shape`"),
            None => Some(StepResult::Output),
        }
    }

    fn result(&mut self, operator: &Operator, step: &syntax::DowngradeStep) -> Option<StepResult> {
        let types = self.model.types.iter();
        if step.inputs.is_empty() && step.shape.is_none() {
            return self.refuse(&step.op, "a step without inputs needs a `shape`");
        }
        if let Some(like) = step.ty.as_ref().and_then(|name| self.argument_of_type(name)) {
            return Some(like);
        }
        let element = match &step.ty {
            Some(name) => find(self.diagnostics, "type", name, types.map(|ty| &ty.name)),
            None if operator.outputs[0].ty == ArgumentType::Shape => {
                types.into_iter().position(|ty| ty.class == TypeClass::Shape)
            }
            None if step.inputs.is_empty() => {
                self.refuse(&step.op, "a step without inputs needs a `type`")
            }
            None => return Some(StepResult::LikeInput),
        };
        element.map(TypeId).map(StepResult::Of)
    }

    /// The argument that has the type variable `name`, among those that are always in their place.
    fn argument_of_type(&self, name: &Text) -> Option<StepResult> {
        let Operator { variables, inputs, outputs, .. } = self.rewritten;
        let variable = variables.iter().position(|variable| variable.name == *name.get_ref())?;
        let has_it = |argument: &Argument| argument.ty == ArgumentType::Variable(variable);
        let is_in_place =
            |one: &&Argument| one.arity == Arity::One && one.presence == Presence::Required;
        let input = inputs.iter().take_while(is_in_place).position(has_it).map(StepResult::OfInput);
        input.or(outputs.iter().any(has_it).then_some(StepResult::OfOutput))
    }

    fn formula(&self, text: Option<&Code>) -> Option<Formula> {
        self.formulas.get(&text?.span().start).cloned()
    }

    fn refuse<T, U>(&mut self, at: &Spanned<T>, message: impl Into<String>) -> Option<U> {
        self.diagnostics.error(at.span(), message.into());
        None
    }
}
