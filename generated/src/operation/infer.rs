//! Outputs that are left out: their types come from the rows, and their shapes from the rules.

use super::answer::AnswerBuilder;
use super::outputs::Outputs;
use super::{Answer, Legality};
use crate::Kind;
use crate::any::Target;
use crate::rules::Num;
use crate::tables::{
    Argument, ArgumentType, Arity, AttributeKind, Operator, Pattern, Row, Tuple, TypeClass, TypeId,
};
use crate::validate::{AttributeValue, Check, Element, Operation, Side, Validator, Value};

pub struct Inference<'a> {
    pub validator: Validator,
    pub operator: &'static Operator,
    pub operation: &'a Operation<'a>,
}

impl Inference<'_> {
    /// `is_typed` if the operation has its results, some of them unranked.
    pub fn run(&self, is_typed: bool, builder: &mut AnswerBuilder<'_>) {
        let outputs = &mut builder.answer.outputs;
        let is_decided = if is_typed {
            outputs.copy(self.operation.results);
            self.take_yielded_shapes(outputs);
            true
        } else {
            self.choose_types(outputs)
        };
        if outputs.is_lost {
            return builder.give_up(&"the outputs cannot be inferred; give their types and shapes");
        }
        self.infer_shapes(outputs);
        self.judge(builder);

        let Target { tables, ids: target } = builder.target;
        let outputs = &mut builder.answer.outputs;
        let may_be_dynamic = tables[target.version].dynamic_shapes;
        let has_shapes = outputs.tensors().all(|output| {
            output.dims().is_some_and(|mut dims| may_be_dynamic || dims.all(|size| size.is_some()))
        });
        if !is_decided {
            outputs.is_lost = true;
            builder.give_up(&"the inputs do not decide the outputs' element types; give them");
        } else if !has_shapes || outputs.is_lost {
            builder.give_up(&"the inputs do not decide the outputs' shapes; give them");
        }
    }

    /// Validates the operation with the outputs as they stand.
    fn judge(&self, builder: &mut AnswerBuilder<'_>) {
        // What is unknown of an inferred shape is no fault of the caller's.
        let given = || self.operation.operands.iter().chain(self.operation.results);
        if self.operation.operands.iter().all(|value| value.dims.is_some()) {
            builder.silence(Kind::Shape, Check::Unranked);
        }
        if !given().any(|value| value.dims.is_some_and(|dims| dims.contains(&Num::Unknown))) {
            builder.silence(Kind::Shape, Check::DynamicShape);
        }
        builder.answer.outputs.forget_elements();
        Outputs::with_values(
            builder,
            |builder| &builder.answer.outputs,
            |builder, results| {
                self.validator.validate(
                    self.operator,
                    &Operation { results, ..*self.operation },
                    builder,
                );
            },
        );
    }

    /// What the answer would be with these outputs.
    fn trial(&self, outputs: Outputs) -> Answer {
        let Validator { tables, target: ids, .. } = self.validator;
        let mut answer = Answer::new(tables);
        answer.outputs = outputs;
        self.judge(&mut AnswerBuilder::new(Target { tables, ids }, &mut answer, &mut |_| {}));
        answer
    }

    fn infer_shapes(&self, outputs: &mut Outputs) {
        Outputs::with_values(
            outputs,
            |outputs| outputs,
            |outputs, results| {
                self.validator.validate(
                    self.operator,
                    &Operation { results, ..*self.operation },
                    outputs,
                );
            },
        );
        while let Some((result, count)) = outputs.unsized_shape().filter(|_| !outputs.is_lost) {
            // With no element it may be empty, or a rule may wait for the length: MLIR writes the
            // empty shape with one unused element too.
            let settles = |length: &i64| {
                let mut tried = outputs.clone();
                tried.set_length(result, Some(*length));
                let answer = self.trial(tried);
                answer.is_legal() && answer.skipped() == 0
            };
            let length =
                if count > 0 { Some(count as i64) } else { [1, 0].into_iter().find(settles) };
            outputs.set_length(result, length);
        }
    }

    /// Returns whether the types are the only ones that could do.
    fn choose_types(&self, outputs: &mut Outputs) -> bool {
        let (operator, Validator { tables, target, .. }) = (self.operator, self.validator);
        let is_open = |output: &Argument| match output.ty {
            ArgumentType::Variable(variable) => bound(operator, self.operation, variable).is_none(),
            _ => false,
        };
        if !operator.outputs.iter().any(is_open) {
            return self.seed(outputs, Tuple::EMPTY);
        }
        let pattern = self.pattern();
        let rows = operator.rows_matching(pattern);
        let is_legal = |row: &&Row| {
            let mut tried = Outputs::new(tables);
            self.seed(&mut tried, row.tuple);
            self.infer_shapes(&mut tried);
            self.trial(tried).legality() != Legality::Illegal
        };
        let differs = |a: &Row, b: &Row| {
            operator
                .outputs
                .iter()
                .any(|output| self.type_of(output, a.tuple) != self.type_of(output, b.tuple))
        };
        let mut offered = rows.clone().filter(|row| row.is_enabled(&target));
        let Some(first) = offered.clone().next() else {
            // The row that is closest to legal has the most useful problem.
            let least = tables.least_missing(rows.clone().flat_map(Row::alternatives), &target);
            let row =
                rows.clone().find(|row| tables.least_missing(row.alternatives(), &target) == least);
            let row = row.or_else(|| operator.nearest_row(tables, pattern, &target));
            return self.seed(outputs, row.map_or(Tuple::EMPTY, |row| row.tuple));
        };
        if !offered.clone().any(|row| differs(row, first)) {
            return self.seed(outputs, first.tuple);
        }
        let chosen = offered.find(is_legal).unwrap_or(first);
        self.seed(outputs, chosen.tuple)
            && !offered.any(|row| differs(row, chosen) && is_legal(&row))
    }

    /// The columns that the inputs and attributes bind. An input's absent scale has rows of its own.
    fn pattern(&self) -> Pattern {
        let operator = self.operator;
        (0..operator.column_count).fold(Pattern::exact(Tuple::EMPTY), |mut pattern, column| {
            match bound(operator, self.operation, column) {
                Some(ty) => pattern.tuple = pattern.tuple.with(column, ty),
                None if operator
                    .inputs
                    .iter()
                    .any(|input| input.arity == Arity::WithScale(column)) => {}
                None => pattern = pattern.with_wild(column),
            }
            pattern
        })
    }

    /// Starts the outputs, with the types of `row` where nothing else binds them. Returns whether
    /// each has a type.
    fn seed(&self, outputs: &mut Outputs, row: Tuple) -> bool {
        outputs.clear();
        let mut is_typed = true;
        for (index, output) in self.operator.outputs.iter().enumerate() {
            if output.arity == Arity::List {
                let yielded = self.yielded(index);
                is_typed &= yielded.is_some();
                outputs.copy(yielded.unwrap_or_default());
            } else {
                let ty = self.type_of(output, row);
                is_typed &= ty.is_some();
                outputs.push(ty.unwrap_or(TypeId(0)));
            }
            if let Arity::WithScale(scale) = output.arity
                && let Some(ty) = bound(self.operator, self.operation, scale).or(row.get(scale))
            {
                outputs.push(ty);
            }
        }
        is_typed
    }

    fn type_of(&self, output: &Argument, row: Tuple) -> Option<TypeId> {
        match output.ty {
            ArgumentType::Variable(variable) => {
                bound(self.operator, self.operation, variable).or(row.get(variable))
            }
            ArgumentType::Fixed(id) => Some(id),
            ArgumentType::Shape => {
                self.validator.tables.find_type(|ty| ty.class == TypeClass::Shape)
            }
            ArgumentType::Any => None,
        }
    }

    fn take_yielded_shapes(&self, outputs: &mut Outputs) {
        for list in 0..self.operator.outputs.len() {
            let results =
                Side::Outputs.range(self.operator.outputs, list, self.operation.results.len());
            for (result, value) in results.zip(self.yielded(list).unwrap_or_default()) {
                value
                    .dims
                    .inspect(|dims| outputs.set_shape(result, dims.iter().map(|size| size.int())));
            }
        }
    }

    /// What a nested graph gives to a list of outputs.
    fn yielded(&self, list: usize) -> Option<&[Value<'_>]> {
        let (index, _) = self.operator.graphs().find(|(_, wiring)| wiring.gives == Some(list))?;
        let AttributeValue::Graph { outputs, .. } = self.operation.attributes[index] else {
            return None;
        };
        Some(outputs)
    }
}

/// The type that the first input or attribute of a variable gives it.
pub fn bound(operator: &Operator, operation: &Operation<'_>, variable: usize) -> Option<TypeId> {
    let wanted = ArgumentType::Variable(variable);
    let mut inputs = operator.inputs.iter().enumerate().filter_map(|(index, input)| {
        let item = (0..2).find(|item| input.type_of_item(*item) == wanted)?;
        let range = Side::Inputs.range(operator.inputs, index, operation.operands.len());
        Some(operation.operands.get(range)?.get(item)?.element)
    });
    let mut attributes = operator.attributes.iter().zip(operation.attributes).filter_map(
        |(attribute, value)| match (&attribute.kind, value.or_default(attribute)) {
            (AttributeKind::Tensor(ty, _), AttributeValue::Tensor(tensor)) if *ty == wanted => {
                Some(tensor.element)
            }
            (AttributeKind::Type(_, binds), _) if *binds != variable => None,
            (AttributeKind::Type(..), AttributeValue::Type(element)) => Some(element),
            (AttributeKind::Type(info, _), value) => value.member_of(info)?.ty.map(Element::Known),
            _ => None,
        },
    );
    match inputs.next().or_else(|| attributes.next())? {
        Element::Known(id) => Some(id),
        Element::Foreign(_) => None,
    }
}
