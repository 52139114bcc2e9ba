//! One operation: an operator, its tensors and its attributes.
//!
//! A caller builds these types from its own data, the runtime builds them from a graph, and the
//! validator reads them where they lie. Everything is borrowed, so there is no limit on their size.

mod attribute;
mod data;
mod tensor;

use core::fmt;

pub use attribute::AttributeValue;
pub use data::{Data, Elements, Summary};
pub use tensor::{Element, Tensor};

use crate::any::Operator;
use crate::rules::Neighbours;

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
#[derive(Clone, Copy)]
#[must_use]
pub struct Operation<'a> {
    #[doc(hidden)]
    pub operator: Operator,
    #[doc(hidden)]
    pub inputs: &'a [Tensor<'a>],
    #[doc(hidden)]
    pub attributes: &'a [(&'a str, AttributeValue<'a>)],
    #[doc(hidden)]
    pub outputs: &'a [Tensor<'a>],
    /// If not, `outputs` is empty and they are to be inferred.
    #[doc(hidden)]
    pub has_outputs: bool,
    /// How many graphs of TOSA operators enclose it.
    #[doc(hidden)]
    pub nesting: usize,
    /// Whether its file lets -1 stand for a size that is to be worked out.
    #[doc(hidden)]
    pub wildcards: bool,
    /// Whether its file may leave a size or an attribute to be given when the model is run.
    #[doc(hidden)]
    pub has_late_values: bool,
    /// `None` if it stands in no graph.
    #[doc(hidden)]
    pub neighbours: Option<&'a dyn Neighbours>,
}

impl<'a> Operation<'a> {
    #[inline]
    pub(crate) fn new(operator: Operator, inputs: &'a [Tensor<'a>]) -> Self {
        Self {
            operator,
            inputs,
            attributes: &[],
            outputs: &[],
            has_outputs: false,
            nesting: 0,
            wildcards: false,
            has_late_values: false,
            neighbours: None,
        }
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
        Self { outputs, has_outputs: true, ..self }
    }
}

impl fmt::Debug for Operation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Operation")
            .field("operator", &self.operator)
            .field("inputs", &self.inputs)
            .field("attributes", &self.attributes)
            .field("outputs", &self.has_outputs.then_some(self.outputs))
            .finish()
    }
}
