//! The shapes that the user gives a model's inputs.

use std::fmt;

use tosa_tables::rules::Num;

use super::propagate::meet;
use crate::Checker;
use crate::graph::{Builder, Built, ValueId};
use crate::limits;
use crate::printable::make_printable;
use crate::report::diagnostic::Diagnostic;

const FORM: &str = "write NAME=SHAPE, as in %arg0=1x49x10x1 or 0=1x49x10x1, or batch=SIZE";

#[derive(Clone)]
pub struct InputShape {
    /// As it was given, for messages.
    text: String,
    name: String,
    dims: Vec<Num>,
}

/// Text that is not the shape of an input.
#[derive(Clone, Debug)]
pub struct InputError(String);

impl Checker {
    /// Gives the shape of one of the model's inputs, as `NAME=SHAPE`: `%arg0=1x49x10x1`, or by
    /// position `0=1x49x10x1`. A `?` leaves a dimension as it is. `batch=1` sets the first dimension
    /// of every input in which it is `?`.
    ///
    /// A model of any format is then judged with all the shapes that follow from its inputs.
    ///
    /// ```
    /// use tosa_compliance::{Checker, Verdict};
    ///
    /// let model = "func.func @main(%x: tensor<?x4xf32>) {
    ///   %y = tosa.exp %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
    ///   return
    /// }";
    /// let checker = Checker::new().target("1.0,pro_fp")?;
    /// assert_eq!(checker.validate(model).verdict(), Verdict::Fail);
    /// assert_eq!(checker.input("batch=1")?.validate(model).verdict(), Verdict::Pass);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn input(mut self, input: &str) -> Result<Self, InputError> {
        let refuse = |problem: &str| InputError::new(input, problem);
        let (name, shape) = input.split_once('=').ok_or_else(|| refuse("there is no `=`"))?;
        let dims = parse_shape(shape.trim())
            .ok_or_else(|| refuse("each size must be a positive number or `?`"))?;
        self.inputs.push(InputShape { text: input.into(), name: name.trim().into(), dims });
        Ok(self)
    }
}

impl InputShape {
    /// A compiled program has no size left to set. As on any static model, `batch` does nothing.
    pub fn refusal_if_compiled(&self) -> Option<Diagnostic> {
        let refusal = || InputError::new(&self.text, "the shapes of a compiled program are fixed");
        (!self.name.eq_ignore_ascii_case("batch"))
            .then(|| Diagnostic::unreadable(None, refusal().0))
    }

    pub fn apply(&self, graph: &mut Builder<'_>) -> Built<()> {
        let refuse = |problem: &str| Box::new(InputError::new(&self.text, problem).diagnostic());
        let inputs: Vec<(usize, ValueId)> = graph
            .entry_points()
            .flat_map(|function| graph.linked(function.inputs).iter().copied().enumerate())
            .collect();
        let (name, wanted) = (&self.name, self.name.parse::<usize>());
        let is_chosen = |(position, value): &&(usize, ValueId)| match &wanted {
            Ok(wanted) => wanted == position,
            Err(_) => graph.input_name(*value) == Some(name.trim_start_matches('%').as_bytes()),
        };
        let chosen = Vec::from_iter(inputs.iter().filter(is_chosen).map(|(_, value)| *value));
        match (&chosen[..], &self.dims[..]) {
            _ if inputs.is_empty() => Err(refuse(
                "the model has no entry point with inputs: a function that nothing calls",
            )),
            ([], [size]) if name.eq_ignore_ascii_case("batch") => {
                inputs.iter().for_each(|(_, value)| set_batch(graph, *value, *size));
                Ok(())
            }
            ([], _) => Err(refuse(&format!("no entry point of the model has an input `{name}`"))),
            ([value], dims) => {
                let declared = graph.view(*value).without_data().to_string();
                let refined = meet(graph.type_of(*value).dims.as_deref(), Some(dims))
                    .ok_or_else(|| refuse(&format!("the input is declared as {declared}")))?;
                graph.set_dims(*value, refined.as_deref());
                Ok(())
            }
            _ => Err(refuse(&format!("{} functions have an input `{name}`", chosen.len()))),
        }
    }
}

impl InputError {
    fn new(input: &str, problem: &str) -> Self {
        let mut message = format!("in the input shape `{input}`: {problem}");
        make_printable(&mut message);
        Self(message)
    }

    pub(crate) fn diagnostic(self) -> Diagnostic {
        Diagnostic::unreadable(None, self.0).help(FORM)
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {FORM}", self.0)
    }
}

impl std::error::Error for InputError {}

/// `1x?x3`; nothing at all is the shape of rank 0.
fn parse_shape(text: &str) -> Option<Vec<Num>> {
    let size = |size: &str| match size.trim() {
        "?" => Some(Num::Unknown),
        size => size.parse().ok().filter(|size| *size >= 1).map(Num::Int),
    };
    let dims: Vec<Num> = text
        .split(['x', 'X', ','])
        .filter(|_| !text.is_empty())
        .map(size)
        .collect::<Option<_>>()?;
    (dims.len() <= limits::RANK).then_some(dims)
}

fn set_batch(graph: &mut Builder<'_>, value: ValueId, size: Num) {
    let mut dims = graph.type_of(value).dims.clone();
    if let Some(first @ Num::Unknown) = dims.as_mut().and_then(|dims| dims.first_mut()) {
        *first = size;
        graph.set_dims(value, dims.as_deref());
    }
}
