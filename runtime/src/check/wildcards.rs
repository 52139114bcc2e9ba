//! Warns of a -1 that stands for a size: the model is taken, but not every reader of MLIR takes it.

use tosa_tables::rules::{Num, Numbers};
use tosa_tables::tables::{Argument, ArgumentType};
use tosa_tables::validate::{Data, Validator};
use tosa_tables::{Kind, Operation, Problem};

use super::Pass;
use crate::graph::{Node, Viewer};
use crate::report::diagnostic::Diagnostic;

#[inline]
pub fn warn(viewer: &mut Viewer<'_>, node: &Node, validator: &Validator, pass: &mut impl Pass) {
    let position = wildcard_operand(viewer, node, validator);
    if let Some(Argument { name, .. }) = position.and_then(|at| node.operator.inputs.get(at)) {
        let message = format!(
            "{name} holds -1 for a size to be worked out, which the specification and LLVM 24 refuse"
        );
        let diagnostic =
            Diagnostic::new(Kind::Shape, "inferred-size", node.operator.name, node.site, message);
        pass.warn(
            diagnostic.help("`tosa-check infer` writes the size where it is known").warning(),
        );
    }
}

/// The position of the shape operand, if the operation passes only because its format lets -1
/// stand for a size.
#[inline]
pub fn wildcard_operand(
    viewer: &mut Viewer<'_>,
    node: &Node,
    validator: &Validator,
) -> Option<usize> {
    let mut inputs = node.operator.inputs.iter();
    let takes_shape = inputs.any(|input| matches!(input.ty, ArgumentType::Shape));
    if !takes_shape || !viewer.graph.has_wildcards() {
        return None;
    }
    let position = viewer.graph.linked(node.operands).iter().position(|operand| {
        let value = viewer.view(*operand);
        let least = || value.elements()?.summary().map(|summary| summary.least);
        match value.data {
            Data::Given(Numbers::Nums(sizes)) if !sizes.contains(&Num::Int(-1)) => false,
            _ => value.is_shape() && least() == Some(Num::Int(-1)),
        }
    })?;
    viewer.with_operation(node, |operation| {
        let passes = |wildcards: bool| {
            let mut has_fault = false;
            let mut trial = |problem: Problem<'_>| has_fault |= problem.is_fault();
            validator.validate(&Operation { wildcards, ..*operation }, &mut trial);
            !has_fault
        };
        (passes(true) && !passes(false)).then_some(position)
    })
}
