//! Outputs that are left out: their types come from the rows, and their shapes from the rules.
//!
//! The outputs start unranked, with the types of a row that the inputs match. One run of the
//! validator then tells their ranks and sizes, and a second judges the whole operation. If the
//! matching rows differ in their outputs, each is tried so, and exactly one must be legal.

use super::answer::{Legality, Recording, Verdict, VerdictBuilder};
use super::outputs::Outputs;
use crate::rules::{Num, Numbers};
use crate::tables::{
    Argument, ArgumentType, Arity, AttributeKind, Operator, Presence, Row, Tuple, TypeClass, TypeId,
};
use crate::validate::{Check, Element, Observer, Side, Validator};
use crate::{AttributeValue, Operation, Problem, Tensor};

pub struct Inference<'a> {
    pub validator: &'a Validator,
    pub operator: &'static Operator,
    pub operation: &'a Operation<'a>,
}

impl Inference<'_> {
    pub fn run(&self, outputs: &mut Outputs, builder: &mut VerdictBuilder<'_>) {
        let is_decided = if self.operation.has_outputs {
            outputs.copy(self.operation.outputs);
            self.take_yielded_shapes(outputs);
            true
        } else {
            self.choose_types(outputs)
        };
        if outputs.is_lost {
            return builder.give_up(&"the outputs cannot be inferred; give their types and shapes");
        }
        self.infer_shapes(outputs);
        self.validate(outputs, builder);

        let Validator { tables, target, .. } = *self.validator;
        let may_be_dynamic = tables[target.version].dynamic_shapes;
        let has_shapes = (0..outputs.count()).map(|index| outputs.tensor(index)).all(|output| {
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
    fn validate(&self, outputs: &mut Outputs, builder: &mut VerdictBuilder<'_>) {
        let Operation { inputs, outputs: given, .. } = *self.operation;
        let are_ranked = inputs.iter().all(|input| input.dims.is_some());
        let is_dynamic = |tensor: &Tensor<'_>| tensor.dims.is_some_and(Numbers::has_unknown);
        let are_static = !inputs.iter().chain(given).any(is_dynamic);
        builder.excused =
            [are_ranked.then_some(Check::Unranked), are_static.then_some(Check::DynamicShape)];
        outputs.forget_elements();
        self.validate_with(&outputs.clone(), &mut Recording { outputs, builder });
    }

    /// `outputs` is a copy, since the observer adds to the original.
    fn validate_with(&self, outputs: &Outputs, observer: &mut dyn Observer) {
        outputs.with_types(|outputs| {
            self.validator.validate(&self.operation.with_outputs(outputs), observer);
        });
    }

    /// What the verdict would be with these outputs.
    fn trial(&self, mut outputs: Outputs) -> Verdict {
        let mut ignore = |_: Problem<'_>| {};
        let mut builder = VerdictBuilder::new(&mut ignore);
        self.validate(&mut outputs, &mut builder);
        builder.verdict
    }

    fn infer_shapes(&self, outputs: &mut Outputs) {
        self.validate_with(&outputs.clone(), outputs);
        while let Some((result, count)) = outputs.unsized_shape().filter(|_| !outputs.is_lost) {
            // With no element it may be empty, or a rule may wait for the length: MLIR writes the
            // empty shape with one unused element too.
            let settles = |length: &i64| {
                let mut tried = outputs.clone();
                tried.set_length(result, Num::Int(*length));
                let verdict = self.trial(tried);
                verdict.legality == Legality::Legal && verdict.skipped == 0
            };
            let length =
                if count > 0 { Some(count as i64) } else { [1, 0].into_iter().find(settles) };
            outputs.set_length(result, length.map_or(Num::Unknown, Num::Int));
        }
    }

    /// Returns whether the types are the only ones that could do.
    fn choose_types(&self, outputs: &mut Outputs) -> bool {
        let (operator, Validator { tables, target, .. }) = (self.operator, *self.validator);
        let is_open = |output: &Argument| match output.ty {
            ArgumentType::Variable(variable) => self.bound(variable).is_none(),
            _ => false,
        };
        if !operator.outputs.iter().any(is_open) {
            return self.seed(outputs, Tuple::EMPTY);
        }
        let pattern = operator.pattern(|column| self.bound(column));
        let rows = operator.rows_matching(pattern);
        let is_legal = |row: &&Row| {
            let mut tried = Outputs::new(tables);
            self.seed(&mut tried, row.tuple);
            self.infer_shapes(&mut tried);
            self.trial(tried).legality != Legality::Illegal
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
                && let Some(ty) = self.bound(scale).or(row.get(scale))
            {
                outputs.push(ty);
            }
        }
        is_typed
    }

    fn type_of(&self, output: &Argument, row: Tuple) -> Option<TypeId> {
        match output.ty {
            ArgumentType::Variable(variable) => self.bound(variable).or(row.get(variable)),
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
                Side::Outputs.range(self.operator.outputs, list, self.operation.outputs.len());
            for (result, tensor) in results.zip(self.yielded(list).unwrap_or_default()) {
                tensor.dims.inspect(|dims| outputs.set_shape(result, dims.iter()));
            }
        }
    }

    /// What a nested graph gives to a list of outputs.
    fn yielded(&self, list: usize) -> Option<&[Tensor<'_>]> {
        let (index, _) = self.operator.graphs().find(|(_, wiring)| wiring.gives == Some(list))?;
        let AttributeValue::Graph { outputs, .. } = self.attribute(index)? else { return None };
        Some(outputs)
    }

    fn attribute(&self, index: usize) -> Option<AttributeValue<'_>> {
        let mut given = self.operation.attributes.iter();
        match given.find(|(name, _)| self.operator.attribute_index(name.as_bytes()) == Some(index))
        {
            Some((_, value)) => Some(*value),
            None => match self.operator.attributes[index].presence {
                Presence::DefaultName(name) => Some(name.into()),
                _ => None,
            },
        }
    }

    /// The type that the first input or attribute of a variable gives it.
    fn bound(&self, variable: usize) -> Option<TypeId> {
        let (operator, tables) = (self.operator, self.validator.tables);
        let (wanted, tensors) = (ArgumentType::Variable(variable), self.operation.inputs);
        let mut inputs = operator.inputs.iter().enumerate().filter_map(|(index, input)| {
            let item = (0..2).find(|item| input.type_of_item(*item) == wanted)?;
            let range = Side::Inputs.range(operator.inputs, index, tensors.len());
            Some(tensors.get(range)?.get(item)?.element_in(tables))
        });
        let attributes = operator.attributes.iter().enumerate();
        let mut attributes = attributes.filter_map(|(index, attribute)| match attribute.kind {
            AttributeKind::Tensor(ty, _) if ty == wanted => match self.attribute(index)? {
                AttributeValue::Tensor(tensor) => Some(tensor.element_in(tables)),
                _ => None,
            },
            AttributeKind::Type(info, binds) if binds == variable => {
                self.attribute(index)?.named_type(info, tables)
            }
            _ => None,
        });
        match inputs.next().or_else(|| attributes.next())? {
            Element::Known(id) => Some(id),
            Element::Foreign(_) => None,
        }
    }
}
