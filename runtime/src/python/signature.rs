//! What an operator takes and gives, for a caller of `check_op`.

use serde_json::{Value, json};
use tosa_tables::any::{Argument, Attribute, Operator, Rule};

pub fn of(operator: Operator) -> Value {
    json!({
        "op": operator.name(),
        "inputs": Value::from_iter(operator.inputs().map(argument)),
        "attributes": Value::from_iter(operator.attributes().map(attribute)),
        "outputs": Value::from_iter(operator.outputs().map(argument)),
        "rules": Value::from_iter(operator.rules().map(rule)),
    })
}

fn argument(argument: Argument) -> Value {
    json!({
        "name": argument.name(),
        "type": argument.type_variable().or(argument.fixed_type().map(|ty| ty.name())),
        "min_rank": argument.min_rank(),
        "max_rank": argument.max_rank(),
        "is_list": argument.is_list(),
        "is_optional": argument.is_optional(),
        "must_be_constant": argument.must_be_constant(),
    })
}

fn attribute(attribute: Attribute) -> Value {
    json!({
        "name": attribute.name(),
        "takes": attribute.takes(),
        "choices": Value::from_iter(attribute.choices()),
        "is_required": attribute.is_required(),
    })
}

fn rule(rule: Rule) -> Value {
    json!({ "id": rule.id(), "require": rule.condition(), "help": rule.help() })
}
