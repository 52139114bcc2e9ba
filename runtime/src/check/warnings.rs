//! Where a pass would mislead: the model is taken, but does not mean to TOSA what its text says.

use tosa_tables::rules::Num;
use tosa_tables::tables::{Argument, ArgumentType, Constness, TypeClass};
use tosa_tables::validate::{Element, Side, Validator};
use tosa_tables::{Kind, Operation, Problem};

use super::Pass;
use crate::graph::{Attribute, Graph, Node, Run, Sign, ValueId, Viewer};
use crate::report::diagnostic::Diagnostic;

#[inline]
pub fn wildcards(
    viewer: &mut Viewer<'_>,
    node: &Node,
    validator: &Validator,
    pass: &mut impl Pass,
) {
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
        value.is_shape() && least() == Some(Num::Int(-1))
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

/// TOSA's integers have no signedness, so an operator copies or reads the same bits whatever the
/// file calls them.
pub fn signs(graph: &Graph<'_>, node: &Node, pass: &mut impl Pass) {
    let operator = node.operator;
    let mut inputs = integers(graph, Side::Inputs, operator.inputs, node.operands);
    let outputs = Vec::from_iter(integers(graph, Side::Outputs, operator.outputs, node.results));
    let word = |is_unsigned: bool| if is_unsigned { "unsigned" } else { "signed" };
    let unread =
        inputs.clone().chain(outputs.iter().copied()).find_map(|(argument, is_unsigned)| {
            let flag = format!("{}_unsigned", argument.name);
            let slot = is_unsigned.then(|| operator.attribute_index(flag.as_bytes()))??;
            let is_set = matches!(graph.attributes_of(node)[slot], Attribute::Bool(true));
            let name = argument.name;
            (!is_set).then(|| {
                format!("{name} is unsigned, but is taken as signed since {flag} is false")
            })
        });
    let changed = || {
        inputs.find_map(|(input, from)| {
            let is_same_type = |output: &Argument| {
                output.ty == input.ty && matches!(input.ty, ArgumentType::Variable(_))
            };
            let (output, _) = outputs.first().filter(|(it, to)| is_same_type(it) && *to != from)?;
            let (from, to) = (word(from), word(!from));
            let (input, output) = (input.name, output.name);
            Some(format!("{input} is {from} and {output} is {to}, but no value is converted"))
        })
    };
    if let Some(message) = unread.or_else(changed) {
        pass.warn(
            Diagnostic::new(Kind::Type, "signedness", operator.name, node.site, message).warning(),
        );
    }
}

/// The integer tensors among `values`, less parameters such as zero points, which converters write
/// with either sign. With each, its argument and whether it is unsigned.
fn integers<'g>(
    graph: &'g Graph<'_>,
    side: Side,
    arguments: &'static [Argument],
    values: Run,
) -> impl Iterator<Item = (&'static Argument, bool)> + Clone + 'g {
    let is_integer = move |value: &&ValueId| match graph.type_of(**value).element {
        Element::Known(id) => graph.tables[id].class == TypeClass::Integer,
        Element::Foreign(_) => false,
    };
    let data = arguments.iter().enumerate().filter(|(_, one)| one.constness == Constness::Free);
    data.flat_map(move |(index, argument)| {
        let own = graph.linked(values).get(side.range(arguments, index, values.len()));
        let own = own.unwrap_or_default().iter().filter(is_integer);
        own.map(move |value| (argument, graph.type_of(*value).sign == Sign::Unsigned))
    })
}
