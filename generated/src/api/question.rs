//! The question about one operation: is it legal, why not, and what are its results?

use super::answer::{Answer, Recording, Results, VerdictBuilder};
use super::infer::Inference;
use super::outputs::{Outputs, Single};
use crate::any::Target;
use crate::operation::Data;
use crate::rules::{List, Num, Numbers};
use crate::tables::{TypeClass, TypeInfo};
use crate::text::{counted, lazy};
use crate::validate::{Check, Observer, Validator};
use crate::{AttributeValue, Kind, Operation, Problem, Tensor};

impl Operation<'_> {
    /// Whether `target` allows the operation, and what its results are.
    #[inline]
    #[must_use]
    pub fn check(&self, target: impl Into<Target>) -> Answer {
        self.explain(target, |_| {})
    }

    /// The same, and calls `each` with every problem and every skipped rule.
    ///
    /// ```
    /// use tosa_tables::{ElementType::*, Kind, Op, Target, Tensor};
    ///
    /// let inputs = [Tensor::new(I64, &[2, 3]), Tensor::new(I64, &[1, 3])];
    /// let mut problems = Vec::new();
    /// Op::Add.on(&inputs).explain("1.1,pro_int".parse::<Target>()?, |problem| {
    ///     problems.push((problem.kind(), problem.to_string()));
    /// });
    /// assert_eq!(problems, [(Kind::Extension, "add on i64 needs the int64 extension".into())]);
    /// # Ok::<(), tosa_tables::ParseError>(())
    /// ```
    #[inline]
    pub fn explain(&self, target: impl Into<Target>, mut each: impl FnMut(Problem<'_>)) -> Answer {
        let Target { tables, ids: target } = target.into();
        let validator = Validator { tables, target, allow_legacy_rows: false };
        let builder = &mut VerdictBuilder::new(&mut each);
        self.check_data(builder);
        let Some(single) = Single::of(self.outputs, tables) else {
            return self.answer(&validator, builder);
        };
        validator.validate(self, builder);
        Answer { verdict: builder.finish(), results: Results::Single(single) }
    }

    /// Answers where the rules may have something to add to the outputs.
    fn answer(&self, validator: &Validator, builder: &mut VerdictBuilder<'_>) -> Answer {
        let mut outputs = Outputs::new(validator.tables);
        let is_whole = self.has_outputs && self.outputs.iter().all(|output| output.dims.is_some());
        match self.operator.entry_in(validator.tables) {
            Some(operator) if !is_whole => {
                Inference { validator, operator, operation: self }.run(&mut outputs, builder);
            }
            _ => {
                outputs.copy(self.outputs);
                validator.validate(self, &mut Recording { outputs: &mut outputs, builder });
            }
        }
        Answer { verdict: builder.finish(), results: Results::Any(outputs) }
    }

    /// Refuses data that does not fit its tensor, as a file's reader would have.
    fn check_data(&self, builder: &mut VerdictBuilder<'_>) {
        let mut check = |tensor: &Tensor<'_>| match tensor.data {
            Data::None | Data::Stored(_) | Data::Given(Numbers::Ints([])) => {}
            // Mostly it is a zero point, which every type of eight bits or more can hold.
            Data::Given(Numbers::Ints([-128..=255]))
                if tensor.type_info().is_some_and(|it| it.bits >= 8) => {}
            Data::Given(data) => check_data(tensor, data, builder),
        };
        self.inputs.iter().for_each(&mut check);
        self.outputs.iter().for_each(&mut check);
        for (_, value) in self.attributes {
            if let AttributeValue::Tensor(tensor) = value {
                check(tensor);
            }
        }
    }
}

#[inline(never)]
fn check_data(tensor: &Tensor<'_>, data: Numbers<'_>, builder: &mut VerdictBuilder<'_>) {
    let misfit = tensor.type_info().and_then(|info| data.iter().find(|it| !is_value_of(*it, info)));
    if misfit.is_none() && (data.len() <= 1 || tensor.dims.product() == Num::count(data.len())) {
        return;
    }
    let (shown, count) = (tensor.without_data(), counted(data.len(), "value"));
    let message = lazy(|f| match misfit {
        Some(value) => {
            let name = shown.element_name();
            write!(f, "a constant {shown} holds {value}, which is no {name} value")
        }
        None => write!(f, "a constant {shown} has {count}; give one, or one for each element"),
    });
    builder.problem(Problem::new(Kind::Attribute, Check::Rule("constant-data"), &message));
}

/// Whether the type has this value, read as signed or as unsigned.
#[inline]
fn is_value_of(value: Num, info: &TypeInfo) -> bool {
    match (info.class, value) {
        (TypeClass::Bool, Num::Int(value)) => matches!(value, 0 | 1),
        (TypeClass::Integer, Num::Int(value)) => matches!(value >> (info.bits - 1), -1..=1),
        (TypeClass::Bool | TypeClass::Integer | TypeClass::Shape, Num::Float(_)) => false,
        _ => true,
    }
}
