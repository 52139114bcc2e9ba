//! The question about one operation: is it legal, why not, and what are its results?

mod answer;
mod attribute;
mod data;
mod infer;
mod lower;
mod outputs;
mod problem;
mod tensor;

pub use answer::{Answer, Legality};
pub use attribute::AttributeValue;
pub use problem::{Problem, RuleId};
pub use tensor::Tensor;

use self::answer::AnswerBuilder;
use self::lower::{Full, Lowering};
use crate::Kind;
use crate::any::{Operator, Refusal, Target};
use crate::rules::Num;
use crate::validate::{self, Check, Element, Validator, Value};

/// An operator on some inputs. [`Op::on`](crate::Op::on) starts one.
///
/// ```
/// use tosa_tables::{ElementType::*, Op, Target, Tensor};
///
/// let target: Target = "1.0,pro_int,8k".parse()?;
/// let answer = Op::Argmax
///     .on(&[Tensor::new(I8, &[2, 3])])
///     .with_attributes(&[("axis", 1.into())])
///     .check(target);
/// assert!(answer.is_legal());
/// assert_eq!(answer.output(0), Some(Tensor::new(I32, &[2])));
/// # Ok::<(), tosa_tables::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Operation<'a> {
    operator: Operator,
    inputs: &'a [Tensor<'a>],
    attributes: &'a [(&'a str, AttributeValue<'a>)],
    outputs: Option<&'a [Tensor<'a>]>,
}

impl<'a> Operation<'a> {
    #[inline]
    pub(crate) fn new(operator: Operator, inputs: &'a [Tensor<'a>]) -> Self {
        Self { operator, inputs, attributes: &[], outputs: None }
    }

    /// This operation with these attributes, in any order. One that has a default may be left out.
    #[inline]
    pub fn with_attributes(self, attributes: &'a [(&'a str, AttributeValue<'a>)]) -> Self {
        Self { attributes, ..self }
    }

    /// This operation with these outputs, which are otherwise inferred. Where only the element type
    /// is the caller's choice, as for `cast`, give a [`Tensor::unranked`].
    #[inline]
    pub fn with_outputs(self, outputs: &'a [Tensor<'a>]) -> Self {
        Self { outputs: Some(outputs), ..self }
    }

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
        let target = target.into();
        let mut answer = Answer::new(target.tables);
        self.ask(&mut AnswerBuilder::new(target, &mut answer, &mut each));
        answer
    }

    /// The validator reads from the stack, of which a larger operation takes more.
    fn ask(&self, builder: &mut AnswerBuilder<'_>) {
        let asked = self
            .ask_within::<8, 32, 8>(builder)
            .or_else(|Full| self.ask_within::<96, 512, 32>(builder))
            .or_else(|Full| self.ask_within::<1536, 12288, 32>(builder));
        if asked.is_err() {
            builder.give_up(&"the operation is past the limit of 1536 tensors or 12288 sizes");
        }
    }

    #[inline(never)]
    fn ask_within<const VALUES: usize, const NUMBERS: usize, const ATTRIBUTES: usize>(
        &self,
        builder: &mut AnswerBuilder<'_>,
    ) -> Result<(), Full> {
        let values = &mut [NO_VALUE; VALUES];
        let numbers = &mut [Num::Unknown; NUMBERS];
        let attributes = &mut [validate::AttributeValue::Absent; ATTRIBUTES];
        self.ask_in(Lowering::new(builder.target.tables, values, numbers), attributes, builder)
    }

    fn ask_in<'s>(
        &self,
        mut lowering: Lowering<'s>,
        attributes: &mut [validate::AttributeValue<'s>],
        builder: &mut AnswerBuilder<'_>,
    ) -> Result<(), Full>
    where
        'a: 's,
    {
        let Target { tables, ids: target } = builder.target;
        let Some(operator) = self.operator.entry_in(tables) else {
            builder.refuse(Kind::Structure, Check::UnknownOperator, &Refusal::OtherTables);
            return Ok(());
        };
        let attributes = attributes.get_mut(..operator.attributes.len()).ok_or(Full)?;
        let operands = lowering.tensors(self.inputs)?;
        let results = lowering.tensors(self.outputs.unwrap_or_default())?;
        lowering.attributes(operator, self.attributes, attributes)?;
        let operation = validate::Operation {
            operands,
            results,
            attributes,
            nesting: 0,
            wildcards: false,
            neighbours: None,
        };
        lowering.report_mistakes(operator, builder);

        let validator = Validator { tables, target, allow_legacy_rows: false };
        if self.outputs.is_some() && results.iter().all(|result| result.dims.is_some()) {
            builder.answer.outputs.copy(results);
            validator.validate(operator, &operation, builder);
        } else {
            let is_typed = self.outputs.is_some();
            infer::Inference { validator, operator, operation: &operation }.run(is_typed, builder);
        }
        Ok(())
    }
}

const NO_VALUE: Value<'static> =
    Value { element: Element::Foreign(""), dims: None, elements: None };
