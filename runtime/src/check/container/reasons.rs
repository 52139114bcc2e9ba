//! Why a kernel was left on the CPU, as far as a device's rules can tell.
//!
//! `spec/formats/executorch.toml` says which TOSA operation a call would have become in a delegate.
//! That operation is built from the call's arguments, with the types that they had before they were
//! dequantized, and is held to the device's rules alone.

use tosa_tables::rules::{Num, Numbers};
use tosa_tables::tables::{
    Argument, ArgumentType, AttributeKind, Kernel, KernelArgument, Operator, Target, TypeId,
};
use tosa_tables::validate::{Check, Data, Element, Validator};
use tosa_tables::{AttributeValue, Problem, Tensor, any};

use super::placement::Calls;
use crate::limits::LIST_LENGTH;
use crate::printable::printable;
use crate::read::container::method::Value;

/// What a call says of one argument of the operator.
struct Given {
    name: &'static str,
    source: &'static KernelArgument,
    /// The sizes of a tensor, or the items of an attribute.
    items: Vec<Num>,
    element: Option<TypeId>,
    is_constant: bool,
}

/// The first thing that the device of `target` has against a call of the kernel `name`.
pub fn likely(calls: &Calls<'_>, name: &str, arguments: &[u32], target: Target) -> Option<String> {
    let tables = calls.tables;
    let kernels = tables.executorch.kernels.iter().filter(|kernel| kernel.names.contains(&name));
    let mut fitting = kernels.filter_map(|it| Some((it.operator, fit(calls, it, arguments)?)));
    let (operator, given) = fitting.next()?;
    let operator = tables.operator(operator)?;

    let tensor = |argument: &Argument, element: &dyn Fn(&Given) -> Option<TypeId>| {
        let given = given.iter().find(|given| given.name == argument.name);
        let element = given.and_then(element).map_or(Element::Foreign("?"), Element::Known);
        let dims = given.map(|given| Numbers::Nums(&given.items));
        let tensor = Tensor { tables, element, dims, data: Data::None };
        // What the call does not give, such as a zero point, the lowering would add as a constant.
        if given.is_none_or(|given| given.is_constant) { tensor.constant() } else { tensor }
    };
    let inputs = operator.inputs.iter().map(|input| tensor(input, &|given| given.element));
    let outputs = operator.outputs.iter();
    let outputs = outputs.map(|output| tensor(output, &|_| result_type(operator, output, &given)));
    let (inputs, outputs) = (Vec::from_iter(inputs), Vec::from_iter(outputs));
    let attributes = Vec::from_iter(given.iter().filter_map(|given| attribute(operator, given)));
    let operation = any::Operator { tables, entry: operator }.on(&inputs);
    let operation = operation.with_attributes(&attributes).with_outputs(&outputs);

    let mut reason = None;
    let validator = Validator { tables, target, allow_legacy_rows: false };
    validator.validate_for_device(&operation, &mut |problem: Problem<'_>| {
        if problem.is_broken() && reason.is_none() {
            reason = Some(match problem.check {
                Check::Rule(id) => format!("as {}, it is {problem} [{id}]", operator.name),
                _ => problem.to_string(),
            });
        }
    });
    reason.map(printable)
}

/// `None` if the entry is not about this call.
fn fit(calls: &Calls<'_>, kernel: &'static Kernel, arguments: &[u32]) -> Option<Vec<Given>> {
    let items = |at: usize| arguments.get(at).map_or(Vec::new(), |value| items_of(calls, *value));
    if kernel.when.iter().any(|it| items(it.at).get(it.item) != Some(&Num::Int(it.is))) {
        return None;
    }
    let given = |(name, source): &'static (&'static str, KernelArgument)| {
        let all = source.at.map(items).unwrap_or_default();
        let missing = source.fill.map_or(Num::Unknown, Num::Int);
        let items = match source.take.iter().max() {
            None => all,
            Some(last) if all.len() > last + 1 => return None,
            Some(_) => source.take.iter().map(|at| *all.get(*at).unwrap_or(&missing)).collect(),
        };
        let tensor = source.at.and_then(|at| calls.before_dequantize(*arguments.get(at)?));
        let element = tensor.and_then(|it| calls.tables.parse_type(calls.element(it)?).ok());
        let is_constant = tensor.is_some_and(|tensor| tensor.is_constant);
        Some(Given { name, source, items, element, is_constant })
    };
    kernel.arguments.iter().map(given).collect()
}

fn items_of(calls: &Calls<'_>, value: u32) -> Vec<Num> {
    let number = |value: &u32| match calls.method.value(*value) {
        Value::Number(number) => Num::Int(*number),
        _ => Num::Unknown,
    };
    match calls.method.value(value) {
        Value::Tensor(tensor) => tensor.sizes.iter().map(|it| Num::Int((*it).into())).collect(),
        Value::List(items) => items.iter().take(LIST_LENGTH).map(number).collect(),
        Value::Number(_) | Value::Other => vec![number(&value)],
    }
}

/// The kernel gives floats, so the type is that of the first row that the inputs match.
fn result_type(operator: &Operator, output: &Argument, given: &[Given]) -> Option<TypeId> {
    let ArgumentType::Variable(column) = output.ty else { return None };
    let bound = |column: usize| {
        let of_column =
            |input: &&Argument| matches!(input.ty, ArgumentType::Variable(it) if it == column);
        let mut inputs = operator.inputs.iter().filter(of_column);
        inputs.find_map(|input| given.iter().find(|given| given.name == input.name)?.element)
    };
    operator.rows_matching(operator.pattern(bound)).next()?.tuple.get(column)
}

fn attribute<'g>(operator: &Operator, given: &'g Given) -> Option<(&'g str, AttributeValue<'g>)> {
    let declared = &operator.attributes[operator.attribute_index(given.name.as_bytes())?];
    let value = match (given.source.word, &declared.kind, &given.items[..]) {
        (Some(word), ..) => AttributeValue::Text(word),
        // PyTorch counts a negative axis from the end, which the rules would misread.
        (_, AttributeKind::Number(_), items) => {
            AttributeValue::Int(items.first()?.int().filter(|number| *number >= 0)?)
        }
        (_, _, items) => AttributeValue::List(items),
    };
    Some((given.name, value))
}
