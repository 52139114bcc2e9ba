//! Builds the steps of one rewrite, for the operations that it has matched.
//!
//! A step is built when its result is first asked for, starting from those that replace an output.
//! So a step that is left out never has its formulas evaluated, nor do those that feed only it.
//! Each step is simplified as it is built: one that leaves its input as it is gives that input, and
//! one that moves constants gives a constant.

use hashbrown::{HashMap, HashSet};
use tosa_tables::rules::Num;
use tosa_tables::tables::{
    ArgumentType, Arity, AttributeKind, Formula, Operator, Rewrite, Source, Step, StepAttribute,
    StepInput, StepType,
};
use tosa_tables::validate::Element;

use super::fold::{Mover, argument};
use super::formula::Binding;
use super::infer::result_shapes;
use super::workspace::{Recipe, Tried, Workspace};
use crate::graph::{Attribute, NodeId, Scalar, Type, TypeRef, Value, ValueId};
use crate::limits;

/// The nodes that go, and those that take their place, each after the ones that feed it.
pub struct Replacement {
    pub old: Vec<NodeId>,
    pub new: Vec<NodeId>,
}

pub struct Application<'w, 'a> {
    work: &'w mut Workspace<'a>,
    rewrite: &'static Rewrite,
    binding: Binding,
    /// The numbers of each range.
    ranges: Vec<Vec<i64>>,
    /// By step and by position in its range. A step that has no result has an empty list.
    results: HashMap<(usize, usize), Vec<ValueId>>,
    producers: HashMap<ValueId, NodeId>,
    shapes: HashMap<(Vec<i64>, NodeId), ValueId>,
    /// The constants of one element, by its bits, the value that spells its type, and their place.
    scalars: HashMap<(Option<u64>, Option<ValueId>, NodeId), Vec<ValueId>>,
    /// The matched operation in whose place new nodes stand.
    place: NodeId,
}

impl<'w, 'a> Application<'w, 'a> {
    pub fn run(
        work: &'w mut Workspace<'a>,
        rewrite: &'static Rewrite,
        binding: Binding,
    ) -> Tried<Replacement> {
        let ranges = rewrite.ranges.iter().map(|range| binding.integers(work, *range));
        let (ranges, place) = (ranges.collect::<Tried<_>>()?, binding.nodes[0]);
        let (results, producers, shapes, scalars) = Default::default();
        Self { work, rewrite, binding, ranges, results, producers, shapes, scalars, place }
            .replacement()
    }

    fn replacement(mut self) -> Tried<Replacement> {
        let mut old = Vec::from_iter(self.rewrite.steps.is_empty().then_some(self.place));
        let mut last = Vec::new();
        for (index, step) in self.rewrite.steps.iter().enumerate() {
            let Some(Source::Output(operation, position)) = step.defines else { continue };
            let node = self.binding.nodes[operation];
            let output = *self.work.results(node).get(position).ok_or("a result is missing")?;
            let value = *self.step(index, 0)?.first().ok_or("the result would be empty")?;
            last.push(self.define(node, output, value)?);
            old.extend((!old.contains(&node)).then_some(node));
        }
        let (mut new, mut seen) = (Vec::new(), HashSet::new());
        while let Some(node) = last.pop() {
            if seen.insert(node) {
                new.push(node);
                last.extend(
                    self.work.operands(node).iter().filter_map(|it| self.producers.get(it)),
                );
            }
        }
        new.sort_unstable();
        Ok(Replacement { old, new })
    }

    /// Adds a node that gives what `value` holds as `output`.
    fn define(&mut self, place: NodeId, output: ValueId, value: ValueId) -> Tried<NodeId> {
        self.work.refine(output, self.work.graph.type_of(value).dims.clone());
        let Some(&node) =
            self.producers.get(&value).filter(|it| self.work.results(**it).len() == 1)
        else {
            return self.work.add_copy(place, value, output);
        };
        let (operands, attributes) = (&self.work.operands(node), &self.work.attributes(node));
        let operator = self.work.graph[node].operator;
        self.work.add(place, &Recipe { operator, operands, attributes, results: &[output] })
    }

    /// The tensors at `source`, for a step at `position` of `range`. One that is not repeated takes
    /// all the results of one that is.
    fn tensors(
        &mut self,
        source: Source,
        range: Option<usize>,
        position: usize,
    ) -> Tried<Vec<ValueId>> {
        let (step, result) = match source {
            Source::Input(operation, input) => {
                return Ok(argument(self.work, self.binding.nodes[operation], input));
            }
            Source::Output(operation, output) => {
                let results = self.work.results(self.binding.nodes[operation]);
                return Ok(Vec::from_iter(results.get(output).copied()));
            }
            Source::Step(step, result) => (step, result),
        };
        let positions = match self.rewrite.steps[step].each {
            None => 0..1,
            Some(own) if range == Some(own) => position..position + 1,
            Some(own) => 0..self.ranges[own].len(),
        };
        let mut tensors = Vec::new();
        for position in positions {
            tensors.extend(self.step(step, position)?.get(result));
        }
        Ok(tensors)
    }

    fn step(&mut self, index: usize, position: usize) -> Tried<Vec<ValueId>> {
        if let Some(known) = self.results.get(&(index, position)) {
            return Ok(known.clone());
        }
        let step = &self.rewrite.steps[index];
        let (place, numbers) = (self.place, self.binding.numbers.clone());
        if let Some(range) = step.each {
            let number = Num::Int(self.ranges[range][position]);
            self.binding.numbers[self.rewrite.choices.len() + range] = number;
        }
        self.place = self.binding.nodes[self.latest_operation(step)];
        let results = self.build(step, position)?;
        (self.place, self.binding.numbers) = (place, numbers);
        self.results.insert((index, position), results.clone());
        Ok(results)
    }

    /// A step that needs something of a neighbour which comes later stands in that one's place.
    fn latest_operation(&self, step: &Step) -> usize {
        let mut steps = vec![false; self.rewrite.steps.len()];
        let mut sources = Vec::from_iter(step.defines.into_iter().chain(tensor_inputs(step)));
        let mut latest = 0;
        while let Some(source) = sources.pop() {
            match source {
                Source::Step(earlier, _) if !std::mem::replace(&mut steps[earlier], true) => {
                    sources.extend(tensor_inputs(&self.rewrite.steps[earlier]));
                }
                Source::Input(operation @ 1.., _) | Source::Output(operation @ 1.., _)
                    if matches!(self.rewrite.neighbours[operation - 1].at, Source::Output(..)) =>
                {
                    latest = latest.max(operation);
                }
                _ => {}
            }
        }
        latest
    }

    fn build(&mut self, step: &'static Step, position: usize) -> Tried<Vec<ValueId>> {
        if !self.binding.holds(self.work, step.only)? {
            return Ok(Vec::new());
        }
        if !self.binding.holds(self.work, step.when)? {
            return self.operand(step, step.inputs[0], position);
        }
        let operator = self.work.graph.tables.operator(step.operator);
        let operator = operator.ok_or_else(|| format!("there is no operator {}", step.operator))?;
        let has_list = operator.inputs.iter().any(|input| input.arity != Arity::One);
        let mut operands = Vec::new();
        for input in step.inputs {
            let tensors = self.operand(step, *input, position)?;
            if tensors.is_empty()
                && !has_list
                && matches!(input, StepInput::Tensor(Source::Step(..)))
            {
                return Ok(Vec::new());
            }
            operands.extend(tensors);
        }
        if has_list {
            operands.retain(|operand| self.work.graph.type_of(*operand).count() != Some(0));
        }
        match &operands[..] {
            [] if has_list => Ok(Vec::new()),
            // An operator of two inputs combines the results of a repeated step in turn.
            [first, others @ ..]
                if step.inputs.len() == 1
                    && operator.inputs.len() == 2
                    && !has_list
                    && !operator.inputs[1].is_optional =>
            {
                others.iter().try_fold(vec![*first], |total, next| {
                    self.operation(step, position, operator, &[total[0], *next])
                })
            }
            _ => self.operation(step, position, operator, &operands),
        }
    }

    fn operand(&mut self, step: &Step, input: StepInput, position: usize) -> Tried<Vec<ValueId>> {
        match input {
            StepInput::Tensor(source) => {
                let tensors = self.tensors(source, step.each, position)?;
                let Some(items) = step.items.filter(|_| self.is_list(source)) else {
                    return Ok(tensors);
                };
                let item = |item: i64| tensors.get(usize::try_from(item).ok()?).copied();
                let picked = self.binding.integers(self.work, items)?.into_iter().map(item);
                picked
                    .collect::<Option<_>>()
                    .ok_or_else(|| format!("`{}` reaches outside the list", items.text))
            }
            StepInput::Shape(sizes) => self.shape(sizes).map(|shape| vec![shape]),
            StepInput::Scalar(value, ty, rank_of) => {
                let like = rank_of.map(|it| self.tensors(it, step.each, position)).transpose()?;
                let dims =
                    like.and_then(|like| self.work.graph.type_of(*like.first()?).dims.as_ref());
                let ones = vec![Num::Int(1); dims.map_or(1, |dims| dims.len())];
                let result = self.fresh((step, position), ty, &[], Some(ones.into()))?;
                let constant = self.constant(value, self.work.graph[result].ty)?;
                self.scalar(constant, result).map(|scalar| vec![scalar])
            }
        }
    }

    fn is_list(&self, source: Source) -> bool {
        let Source::Input(operation, input) = source else { return false };
        self.work.graph[self.binding.nodes[operation]].operator.inputs[input].arity != Arity::One
    }

    fn shape(&mut self, formula: Formula) -> Tried<ValueId> {
        let key = (self.binding.integers(self.work, formula)?, self.place);
        if let Some(&known) = self.shapes.get(&key) {
            return Ok(known);
        }
        let result = self.work.fresh_shape(key.0.len());
        self.producers.insert(result, self.work.add_shape(self.place, &key.0, result)?);
        self.shapes.insert(key, result);
        Ok(result)
    }

    /// Gives `constant` as `result`, unless an earlier step has the same one.
    fn scalar(&mut self, constant: Value, result: ValueId) -> Tried<ValueId> {
        let (work, place) = (&*self.work, self.place);
        let word = work.graph.contents(constant).and_then(|contents| contents.splat());
        let key = (word, work.spelled_as(result), place);
        let is_same = |known: &&ValueId| work.graph.type_of(**known) == work.graph.type_of(result);
        if let Some(known) = self.scalars.get(&key).into_iter().flatten().find(is_same) {
            return Ok(*known);
        }
        self.scalars.entry(key).or_default().push(result);
        self.give(constant, result).map(|()| result)
    }

    fn give(&mut self, constant: Value, result: ValueId) -> Tried<()> {
        let node = self.work.add_constant(self.place, constant, result)?;
        self.producers.insert(result, node);
        Ok(())
    }

    fn operation(
        &mut self,
        step: &Step,
        position: usize,
        operator: &'static Operator,
        operands: &[ValueId],
    ) -> Tried<Vec<ValueId>> {
        let dims: Option<Box<[Num]>> = match step.shape {
            Some(shape) => {
                Some(self.binding.integers(self.work, shape)?.into_iter().map(Num::Int).collect())
            }
            None if step.inputs.is_empty() => self.stated_dims(step),
            None => None,
        };
        if step.shape.is_some()
            && dims.iter().flatten().any(|size| *size == Num::Int(0))
            && !operator.is_shape_constant()
        {
            return Ok(Vec::new());
        }
        let results = operator
            .outputs
            .iter()
            .map(|_| self.fresh((step, position), step.ty, operands, dims.clone()));
        let results: Vec<ValueId> = results.collect::<Tried<_>>()?;
        let attributes = step.attributes.iter().map(|&(slot, value)| {
            let kind = &operator.attributes[slot].kind;
            Ok((slot, self.attribute((step, position), kind, value, results[0])?))
        });
        let attributes = &attributes.collect::<Tried<Vec<_>>>()?;
        let node = self
            .work
            .add(self.place, &Recipe { operator, operands, attributes, results: &results })?;
        self.producers.extend(results.iter().map(|result| (*result, node)));

        let validator = self.binding.validator;
        let shapes = result_shapes(&self.work.graph, &self.work.folds, node, &validator);
        results
            .iter()
            .zip(shapes)
            .for_each(|(it, dims)| self.work.graph.set_dims(*it, dims.as_deref()));
        let Some(mover) = Mover::of(self.work, node, validator) else { return Ok(results) };
        if let Some(input) = mover.unchanged(self.work) {
            return Ok(vec![input]);
        }
        if operands.iter().all(|operand| self.work.graph.is_constant(*operand))
            && let Ok(constant) = mover.fold(self.work)
        {
            self.give(constant, results[0])?;
        }
        Ok(results)
    }

    /// The shape of the output that the step replaces.
    fn stated_dims(&self, step: &Step) -> Option<Box<[Num]>> {
        let Source::Output(operation, position) = step.defines? else { return None };
        let output = *self.work.results(self.binding.nodes[operation]).get(position)?;
        self.work.graph.type_of(output).dims.clone()
    }

    fn fresh(
        &mut self,
        (step, position): (&Step, usize),
        ty: StepType,
        operands: &[ValueId],
        dims: Option<Box<[Num]>>,
    ) -> Tried<ValueId> {
        if dims.as_ref().is_some_and(|dims| dims.len() > limits::RANK) {
            return Err(limits::exceeded("the rank of a tensor", limits::RANK));
        }
        let like = match ty {
            StepType::Of(id) => {
                return Ok(self.work.fresh(Type::new(Element::Known(id), dims), None));
            }
            StepType::Like(source) => self.tensors(source, step.each, position)?.first().copied(),
            StepType::FirstOperand => operands.first().copied(),
        };
        let like = like.ok_or("a tensor is missing")?;
        Ok(self.work.fresh(Type { dims, ..*self.work.graph.type_of(like) }, Some(like)))
    }

    fn attribute(
        &mut self,
        (step, position): (&Step, usize),
        kind: &AttributeKind,
        value: StepAttribute,
        result: ValueId,
    ) -> Tried<Attribute<'a>> {
        let (formula, result_type) = match value {
            StepAttribute::Formula(formula) => (formula, self.work.graph[result].ty),
            StepAttribute::Name(name) => return Ok(Attribute::Word(name)),
            StepAttribute::Copy(operation, slot) => {
                return Ok(self.work.attributes(self.binding.nodes[operation])[slot].1);
            }
            StepAttribute::Type(ty) => {
                let like = self.fresh((step, position), ty, &[], None)?;
                let ty = Type::new(self.work.graph.type_of(like).element, None);
                return Ok(Attribute::Type(self.work.graph.add_type(ty)));
            }
        };
        let first = |this: &Self| this.binding.numbers(this.work, formula).map(|items| items[0]);
        Ok(match kind {
            AttributeKind::Bool => Attribute::Bool(first(self)? == Num::Int(1)),
            AttributeKind::Tensor(ArgumentType::Fixed(_) | ArgumentType::Shape, _) => {
                let items = self.binding.numbers(self.work, formula)?;
                self.work.graph.list(items).map_err(|refusal| refusal.message)?
            }
            AttributeKind::Tensor(..) => Attribute::Tensor(self.constant(formula, result_type)?),
            _ => Attribute::Number(first(self)?, TypeRef::UNSTATED),
        })
    }

    /// A constant of type `ty`. The formula gives each of its elements, or one for all.
    fn constant(&mut self, formula: Formula, ty: TypeRef) -> Tried<Value> {
        let (items, text) = (self.binding.numbers(self.work, formula)?, formula.text);
        let scalar = Scalar::of(self.work.graph.tables, &self.work.graph[ty]);
        let words: Option<Vec<u64>> = items.iter().map(|item| scalar.word_of(*item)).collect();
        let words = words.ok_or_else(|| format!("`{text}` does not fit its type"))?;
        if words.len() != 1 && Some(words.len()) != self.work.graph[ty].count() {
            return Err(format!("`{text}` has {} items, which do not fill its shape", words.len()));
        }
        self.work.reserve(words.len() * scalar.bytes())?;
        Ok(self.work.graph.constant_of_words(ty, &words))
    }
}

fn tensor_inputs(step: &Step) -> impl Iterator<Item = Source> {
    step.inputs.iter().filter_map(|input| match *input {
        StepInput::Tensor(source) => Some(source),
        StepInput::Shape(_) | StepInput::Scalar(..) => None,
    })
}
