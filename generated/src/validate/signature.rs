//! Which values belong to which argument, and whether there are the right number of them.

use core::ops::Range;

use super::{Check, Kind};
use crate::rules::{Facts, Operands, Reporter};
use crate::tables::{Argument, Arity, Operator};
use crate::text::{counted, lazy, write_joined};
use crate::{Operation, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Inputs,
    Outputs,
}

impl Side {
    #[inline]
    pub(crate) fn of<'a>(
        self,
        operator: &Operator,
        operation: &Operation<'a>,
    ) -> (&'static [Argument], &'a [Tensor<'a>]) {
        match self {
            Self::Inputs => (operator.inputs, operation.inputs),
            Self::Outputs => (operator.outputs, operation.outputs),
        }
    }

    /// The positions, among `count` values, of argument `index`. At most one argument is a list,
    /// and the range of an input that is left out is empty.
    #[inline]
    pub fn range(self, arguments: &[Argument], index: usize, count: usize) -> Range<usize> {
        if count == arguments.len() {
            return index..index + 1;
        }
        let end_of = |index: usize| (index + 1 + count).saturating_sub(arguments.len());
        match arguments.iter().position(|argument| argument.arity != Arity::One) {
            Some(list) if index == list => index..end_of(index).max(index),
            Some(list) if index > list => end_of(index - 1)..end_of(index),
            _ => index.min(count)..(index + 1).min(count),
        }
    }
}

#[inline]
pub(super) fn check_counts(
    operator: &Operator,
    operation: &Operation<'_>,
    reporter: &mut Reporter<'_>,
) -> bool {
    let is_one_each = operation.inputs.len() == operator.inputs.len()
        && operation.outputs.len() == operator.outputs.len();
    is_one_each || check_other_counts(operator, operation, reporter)
}

fn check_other_counts(
    operator: &Operator,
    operation: &Operation<'_>,
    reporter: &mut Reporter<'_>,
) -> bool {
    for (side, noun) in [(Side::Inputs, "operand"), (Side::Outputs, "result")] {
        let (arguments, values) = side.of(operator, operation);
        let declared = arguments.len();
        if values.len() == declared {
            continue;
        }
        let (least, most) = match arguments
            .iter()
            .map(|argument| argument.arity)
            .find(|arity| *arity != Arity::One)
        {
            Some(Arity::List) => (declared - 1, usize::MAX),
            Some(_) => (declared, declared + 1),
            None => (arguments.iter().filter(|argument| !argument.is_optional).count(), declared),
        };
        if !(least..=most).contains(&values.len()) {
            let message = lazy(|f| {
                write!(f, "it has {}, but must have {least}", counted(values.len(), noun))?;
                match most - least {
                    0 => {}
                    1 => write!(f, " or {most}")?,
                    _ if most == usize::MAX => f.write_str(" or more")?,
                    _ => write!(f, " to {most}")?,
                }
                f.write_str(if declared == 0 { "" } else { ": " })?;
                write_joined(f, arguments.iter().map(|argument| argument.name), ", ")
            });
            reporter.fault(Kind::Structure, Check::Count, &message);
        }
    }
    !reporter.failed
}

/// Each nested graph must take and give the lists that it is wired to.
#[cold]
pub(super) fn check_graphs(facts: &Facts<'_>, reporter: &mut Reporter<'_>) {
    for (index, wiring) in facts.operator.graphs() {
        let (name, graph) = (facts.operator.attributes[index].name, facts.graph(index));
        let mut compare = |verb: &str, actual: Operands<'_>, list: &str, expected: Operands<'_>| {
            let message = format_args!("{name} {verb} {actual}, but {list} is {expected}");
            reporter.settle(
                Kind::Structure,
                Check::SignatureOf(name),
                actual.same_types(expected),
                &message,
            );
        };
        let (taken, inputs) =
            (facts.operator.inputs[wiring.takes].name, facts.input_list(wiring.takes));
        compare("takes", graph.inputs(), taken, inputs);
        if wiring.repeats {
            compare("yields", graph.outputs(), taken, inputs);
        } else if let Some(gives) = wiring.gives {
            compare(
                "yields",
                graph.outputs(),
                facts.operator.outputs[gives].name,
                facts.output_list(gives),
            );
        }
    }
}
