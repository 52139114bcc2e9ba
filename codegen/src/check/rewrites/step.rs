//! Checks the steps of a rewrite, and writes out what they leave to be understood: the inputs and
//! attributes that they take over, and the types of their results and of their constants.

use super::find_operator;
use crate::check::names::{Style, find, vet};
use crate::check::plan::FormulasBuilder;
use crate::diagnostic::Diagnostics;
use crate::language::Expression;
use crate::model::{
    Answer, Argument, ArgumentType, Arity, Attribute, AttributeKind, Model, Operator, Presence,
    Rank, RewriteStep, Role, Source, StepAttribute, StepInput, StepType, TypeClass, TypeId,
    WrittenStep,
};
use crate::syntax::{self, Code, Item, Spanned, Text};

/// What a step may name. Each operation and step has the index of its operator in the model.
#[derive(Default)]
pub struct Names {
    /// The operation that is rewritten, then its neighbours.
    pub operations: Vec<(String, usize)>,
    pub ranges: Vec<String>,
    /// The earlier steps, each with its range.
    pub steps: Vec<(String, Option<usize>, Option<usize>)>,
}

impl Names {
    /// The tensor that `text` names, as in `input`, `padded`, `before.input` or `spectrum.output_real`.
    pub fn source(&self, model: &Model, text: &str) -> Option<Source> {
        let (owner, name) =
            text.split_once('.').map_or((None, text), |(owner, name)| (Some(owner), name));
        let position =
            |arguments: &[Argument]| arguments.iter().position(|argument| argument.name == name);
        let step = self.steps.iter().position(|(step, ..)| step == text || Some(&**step) == owner);
        if let Some(step) = step {
            let (own, operator, _) = &self.steps[step];
            let result =
                if own == text { 0 } else { position(&model.operators[(*operator)?].outputs)? };
            return Some(Source::Step(step, result));
        }
        let index = owner
            .map_or(Some(0), |owner| self.operations.iter().position(|(it, _)| it == owner))?;
        let Operator { inputs, outputs, .. } = &model.operators[self.operations[index].1];
        position(inputs)
            .map(|it| Source::Input(index, it))
            .or(position(outputs).map(|it| Source::Output(index, it)))
    }
}

/// Whether each of the operator's outputs is one value, and it has no graph or effect.
pub fn is_plain(operator: &Operator) -> bool {
    let is_graph = |attribute: &Attribute| matches!(attribute.kind, AttributeKind::Graph { .. });
    operator.outputs.iter().all(|output| output.arity == Arity::One)
        && operator.effect.is_none()
        && !operator.attributes.iter().any(is_graph)
}

pub struct StepChecker<'a> {
    pub formulas: FormulasBuilder<'a>,
    pub names: Names,
}

/// What is known of a step before its inputs are.
#[derive(Clone, Copy)]
struct Head {
    operator: usize,
    /// The matched operation that it copies.
    like: Option<usize>,
    each: Option<usize>,
    defines: Option<Source>,
}

impl StepChecker<'_> {
    pub fn model(&self) -> &Model {
        &self.formulas.plan.checker.model
    }

    pub fn diagnostics(&mut self) -> &mut Diagnostics {
        &mut self.formulas.plan.checker.diagnostics
    }

    pub fn refuse<T, U>(&mut self, at: &Spanned<T>, message: impl Into<String>) -> Option<U> {
        self.diagnostics().error(at.span(), message.into());
        None
    }

    fn operator(&self, index: usize) -> &Operator {
        &self.model().operators[index]
    }

    pub fn step(&mut self, name: &Text, written: &syntax::RewriteStep) -> Option<RewriteStep> {
        let head = self.head(name, written);
        let step = head.and_then(|head| self.body(name, written, head));
        // A later step may name this one, whatever is wrong with it.
        self.names.steps.push((
            name.to_string(),
            head.map(|it| it.operator),
            head.and_then(|it| it.each),
        ));
        step
    }

    fn head(&mut self, name: &Text, written: &syntax::RewriteStep) -> Option<Head> {
        let defines = match self.names.source(self.model(), name.get_ref()) {
            Some(output @ Source::Output(..)) => Some(output),
            Some(_) => return self.refuse(name, format!("the name `{name}` is taken by an input")),
            None => vet(self.diagnostics(), "a step", name, Style::Symbol).then_some(None)?,
        };
        let (operator, like) = match (&written.op, &written.like) {
            (Some(op), None) => (find_operator(self.formulas.plan.checker, op)?, None),
            (None, Some(like)) => {
                let (operations, diagnostics) =
                    (&self.names.operations, &mut self.formulas.plan.checker.diagnostics);
                let index =
                    find(diagnostics, "neighbour", like, operations.iter().map(|(name, _)| name))?;
                (operations[index].1, Some(index))
            }
            _ => return self.refuse(name, "a step has either an `op` or a `like`"),
        };
        if !is_plain(self.operator(operator)) || self.operator(operator).outputs.is_empty() {
            return self.refuse(
                written.op.as_ref().unwrap_or(name),
                "a step must have a result, and no list of them, graph or effect",
            );
        }
        let each = match &written.each {
            Some(each) if defines.is_some() => {
                return self.refuse(each, "a step that replaces an output cannot be repeated");
            }
            Some(each) => Some(find(
                &mut self.formulas.plan.checker.diagnostics,
                "range",
                each,
                self.names.ranges.iter(),
            )?),
            None => None,
        };
        Some(Head { operator, like, each, defines })
    }

    fn body(
        &mut self,
        name: &Text,
        written: &syntax::RewriteStep,
        head: Head,
    ) -> Option<RewriteStep> {
        let at = written.op.as_ref().unwrap_or(name);
        let mut sources = Vec::from_iter(
            written.inputs.iter().map(|it| self.names.source(self.model(), it.get_ref().as_str())),
        );
        if let Some(like) = head.like {
            let count = self.operator(head.operator).inputs.len();
            sources.extend((sources.len()..count).map(|input| Some(Source::Input(like, input))));
        }
        self.check_count(at, head, &sources)?;
        let ty = self.result_type(at, written, head, &sources);
        let inputs = (0..sources.len())
            .map(|position| self.input(written.inputs.get(position), position, head, &sources, ty));
        let inputs = Vec::from_iter(inputs);
        let attributes = self.attributes(at, written, head);
        let [only, when] = [&written.only, &written.when]
            .map(|it| self.formulas.optional(it.as_ref(), Answer::Truth));
        let [items, shape] = [&written.items, &written.shape]
            .map(|it| self.formulas.optional(it.as_ref(), Answer::List));
        match (&written.when, &sources[..]) {
            (Some(when), []) => {
                return self
                    .refuse(when, "a step that may be left out needs an input to stand for it");
            }
            (_, []) if written.shape.is_none() && head.defines.is_none() => {
                return self.refuse(at, "a step without inputs needs a `shape`");
            }
            _ => {}
        }
        Some(RewriteStep {
            operator: self.operator(head.operator).name.clone(),
            each: head.each,
            only: only?,
            when: when?,
            inputs: inputs.into_iter().collect::<Option<_>>()?,
            items: items?,
            attributes: attributes?,
            ty: ty?,
            shape: shape?,
            defines: head.defines,
            written: as_written(name, written),
        })
    }

    fn check_count(&mut self, at: &Text, head: Head, sources: &[Option<Source>]) -> Option<()> {
        let Operator { name, inputs, .. } = self.operator(head.operator);
        let required = inputs.iter().filter(|input| input.presence == Presence::Required).count();
        let has_list = inputs.iter().any(|input| input.arity != Arity::One);
        let is_repeated = |source: &Option<Source>| matches!(*source, Some(Source::Step(step, _)) if ![None, head.each].contains(&self.names.steps[step].2));
        let combines =
            matches!(sources, [only] if is_repeated(only) && required == 2 && inputs.len() == 2);
        let message = if has_list || combines {
            return Some(());
        } else if !(required..=inputs.len()).contains(&sources.len()) {
            format!("this step has {} inputs, but `{name}` takes {}", sources.len(), inputs.len())
        } else if sources.iter().any(is_repeated) {
            format!(
                "`{name}` takes no list, so this step needs the `each` of the repeated one that it reads"
            )
        } else {
            return Some(());
        };
        self.refuse(at, message)
    }

    /// The argument at a position of a step's inputs. A list takes all the positions from its own on.
    fn argument(&self, head: Head, position: usize) -> Option<&Argument> {
        let inputs = &self.operator(head.operator).inputs;
        inputs.get(position).or(inputs.last())
    }

    /// `written` is `None` for one that is taken over.
    fn input(
        &mut self,
        written: Option<&Code>,
        position: usize,
        head: Head,
        sources: &[Option<Source>],
        ty: Option<StepType>,
    ) -> Option<StepInput> {
        let (argument, Some(written)) = (self.argument(head, position)?, written) else {
            return sources[position].map(StepInput::Tensor);
        };
        let is_optional = |input: &Argument| input.presence != Presence::Required;
        match sources[position] {
            Some(Source::Output(..)) => {
                self.refuse(written, "a step cannot read an output of a matched operation")
            }
            Some(Source::Input(operation, input))
                if is_optional(
                    &self.operator(self.names.operations[operation].1).inputs[input],
                ) && (position == 0 || !is_optional(argument)) =>
            {
                self.refuse(
                    written,
                    format!("`{}` may be left out, but this step needs it", written.get_ref()),
                )
            }
            Some(source) => Some(StepInput::Tensor(source)),
            None if argument.ty == ArgumentType::Shape => {
                self.formulas.formula(written, Answer::List).map(StepInput::Shape)
            }
            None => {
                let rank_of = sources
                    .iter()
                    .flatten()
                    .next()
                    .copied()
                    .filter(|_| argument.rank != Rank::Exactly(1));
                let ty = self.constant_type(head, argument.ty, sources, ty?);
                let value = self.formulas.formula(written, Answer::Number)?;
                let ty = ty.or_else(|| {
                    self.refuse(written, "nothing tells the type of this constant; make it a step")
                })?;
                Some(StepInput::Scalar(value, ty, rank_of))
            }
        }
    }

    /// A constant has its argument's fixed type, or that of another input or of the result with the
    /// same type variable.
    fn constant_type(
        &self,
        head: Head,
        wanted: ArgumentType,
        sources: &[Option<Source>],
        result: StepType,
    ) -> Option<StepType> {
        let operator = self.operator(head.operator);
        let column = |ty: ArgumentType| match ty {
            ArgumentType::Variable(index) => match operator.variables[index].role {
                Role::ElementOf(column) => ArgumentType::Variable(column),
                Role::Written | Role::Free => ty,
            },
            _ => ty,
        };
        if let ArgumentType::Fixed(ty) = wanted {
            return Some(StepType::Of(ty));
        }
        let shares = |argument: &Argument| column(argument.ty) == column(wanted);
        let mut inputs = sources
            .iter()
            .enumerate()
            .filter(|(at, _)| self.argument(head, *at).is_some_and(shares));
        let of_input = inputs.find_map(|(_, source)| source.map(StepType::Like));
        of_input
            .or((shares(&operator.outputs[0]) && result != StepType::FirstOperand)
                .then_some(result))
    }

    fn result_type(
        &mut self,
        at: &Text,
        written: &syntax::RewriteStep,
        head: Head,
        sources: &[Option<Source>],
    ) -> Option<StepType> {
        let Operator { inputs, outputs, .. } = self.operator(head.operator);
        let keeps_type = inputs.first().is_some_and(|first| first.ty == outputs[0].ty);
        match (&written.ty, head) {
            (Some(name), Head { defines: Some(_), .. }) => {
                self.refuse(name, "a step that replaces an output has its type")
            }
            (Some(name), _) => self.named_type(name),
            (None, Head { defines: Some(output), .. }) => Some(StepType::Like(output)),
            (None, Head { like: Some(like), .. }) if !keeps_type => {
                Some(StepType::Like(Source::Output(like, 0)))
            }
            (None, _) if outputs[0].ty == ArgumentType::Shape => self
                .model()
                .types
                .iter()
                .position(|ty| ty.class == TypeClass::Shape)
                .map(TypeId)
                .map(StepType::Of),
            (None, _) if sources.is_empty() => {
                self.refuse(at, "a step without inputs needs a `type`")
            }
            (None, _) => Some(StepType::FirstOperand),
        }
    }

    /// A type variable of the operation that is rewritten, a tensor, or an element type.
    fn named_type(&mut self, written: &Code) -> Option<StepType> {
        let (name, own) = (written.get_ref().as_str(), self.operator(self.names.operations[0].1));
        let variable = own.variables.iter().position(|variable| variable.name == name);
        let has_it = |it: &Argument| {
            Some(it.ty) == variable.map(ArgumentType::Variable) && it.presence == Presence::Required
        };
        let input = own.inputs.iter().position(has_it).map(|it| Source::Input(0, it));
        let argument =
            input.or(own.outputs.iter().position(has_it).map(|it| Source::Output(0, it)));
        let is_type = self.model().types.iter().any(|ty| ty.name == name);
        match argument.or(self.names.source(self.model(), name).filter(|_| !is_type)) {
            Some(source) => Some(StepType::Like(source)),
            None => self
                .formulas
                .plan
                .checker
                .element_type(&Spanned::new(written.span(), name.to_owned()))
                .map(StepType::Of),
        }
    }

    fn attributes(
        &mut self,
        at: &Text,
        written: &syntax::RewriteStep,
        head: Head,
    ) -> Option<Vec<(usize, StepAttribute)>> {
        let given = Vec::from_iter(
            written.attributes.iter().map(|(name, value)| self.attribute(head, name, value)),
        );
        let mut all: Vec<(usize, StepAttribute)> = given.into_iter().collect::<Option<_>>()?;
        let from = head.like.unwrap_or(0);
        let (operator, other) =
            (self.operator(head.operator), self.operator(self.names.operations[from].1));
        for (slot, attribute) in operator.attributes.iter().enumerate() {
            let is_required = attribute.presence == Presence::Required;
            let is_plain = !matches!(attribute.kind, AttributeKind::Tensor(..));
            let is_taken_over =
                head.like.is_some() || is_required || is_plain && head.defines.is_some();
            match other
                .attributes
                .iter()
                .position(|it| it.name == attribute.name)
                .filter(|_| is_taken_over)
            {
                _ if all.iter().any(|(given, _)| *given == slot) => {}
                Some(theirs) => all.push((slot, StepAttribute::Copy(from, theirs))),
                None if is_required => {
                    return self.refuse(
                        at,
                        format!("`{}` needs the attribute `{}`", operator.name, attribute.name),
                    );
                }
                None => {}
            }
        }
        Some(all)
    }

    fn attribute(
        &mut self,
        head: Head,
        name: &Text,
        written: &Spanned<Item>,
    ) -> Option<(usize, StepAttribute)> {
        let checker = &mut *self.formulas.plan.checker;
        let attributes = &checker.model.operators[head.operator].attributes;
        let slot = find(
            &mut checker.diagnostics,
            "attribute",
            name,
            attributes.iter().map(|it| &it.name),
        )?;
        let Some(code) = code(written) else {
            return self.refuse(written, "expected an expression, in a string");
        };
        let formula = match attributes[slot].kind {
            AttributeKind::Bool => self.formulas.formula(&code, Answer::Truth),
            AttributeKind::Number(_) => self.formulas.formula(&code, Answer::Number),
            AttributeKind::Tensor(ArgumentType::Fixed(_) | ArgumentType::Shape, _) => {
                self.formulas.formula(&code, Answer::List)
            }
            AttributeKind::Tensor(..) => self.formulas.number_or_list(&code),
            AttributeKind::Type(..) => {
                return Some((slot, StepAttribute::Type(self.named_type(&code)?)));
            }
            AttributeKind::Enum(id) => {
                let (value, values) = (
                    Spanned::new(code.span(), code.get_ref().to_string()),
                    &checker.model[id].values,
                );
                find(&mut checker.diagnostics, "value", &value, values.iter().map(|it| &it.name))?;
                return Some((slot, StepAttribute::Name(value.into_inner())));
            }
            AttributeKind::Text | AttributeKind::Graph { .. } => {
                self.refuse(name, "a step cannot set a string or a graph")
            }
        };
        Some((slot, StepAttribute::Formula(formula?)))
    }
}

fn code(item: &Spanned<Item>) -> Option<Code> {
    match item.get_ref() {
        Item::Bool(flag) => Some(Spanned::new(item.span(), flag.to_string().into())),
        _ => Item::code(item),
    }
}

fn as_written(name: &Text, step: &syntax::RewriteStep) -> WrittenStep {
    let names = [("like", &step.like), ("each", &step.each)].into_iter();
    let names =
        names.filter_map(|(key, name)| Some((key, Expression::new(name.as_ref()?.get_ref()))));
    let codes = [
        ("items", &step.items),
        ("type", &step.ty),
        ("shape", &step.shape),
        ("when", &step.when),
        ("only", &step.only),
    ];
    let codes =
        codes.into_iter().filter_map(|(key, code)| Some((key, code.as_ref()?.get_ref().clone())));
    let attributes = step
        .attributes
        .iter()
        .filter_map(|(name, it)| Some((name.to_string(), code(it)?.into_inner())));
    WrittenStep {
        name: name.to_string(),
        inputs: step.inputs.iter().map(|input| input.get_ref().clone()).collect(),
        attributes: attributes.collect(),
        keys: names.chain(codes).collect(),
    }
}
