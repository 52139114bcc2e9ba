//! Checks the inputs that may be left out.

use super::SpecChecker;
use crate::model::{Argument, Arity, AttributeKind, Operator, Presence, Rank, Shape};
use crate::syntax::OperatorFile;

impl SpecChecker {
    /// Operands are told apart by position alone, so only the last inputs can be left out.
    pub(super) fn optional_inputs(&mut self, operator: &mut Operator, file: &OperatorFile) {
        let has_list = operator.inputs.iter().any(|input| input.arity != Arity::One);
        let mut follows_optional = false;
        for (input, (name, written)) in operator.inputs.iter_mut().zip(&file.inputs) {
            input.presence = self.presence(AttributeKind::Number(input.ty), written);
            input.since = self.version_or(written.since.as_ref(), input.since);
            let is_optional = input.presence != Presence::Required;
            let problem = if is_optional && has_list {
                "cannot be left out, as the operator takes a list"
            } else if written.default.is_some() && !has_one_element(input) {
                "can have a `default` only if its shape is `[1]`"
            } else if !is_optional && follows_optional {
                "follows an input that may be left out, so it needs a `default` or `optional` too"
            } else if !is_optional && input.since > operator.since {
                "is newer than its operator, so it needs a `default` or `optional`"
            } else {
                follows_optional |= is_optional;
                continue;
            };
            self.diagnostics.error(name.span(), format!("`{name}` {problem}"));
        }
    }
}

fn has_one_element(input: &Argument) -> bool {
    input.rank == Rank::Exactly(0) || input.shapes.first().is_some_and(Shape::is_unit)
}
