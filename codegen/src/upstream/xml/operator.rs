//! Reads one `<operator>`.

use std::collections::BTreeMap;

use super::argument::Signature;
use super::bounds::{MOST_LIMITS, MOST_VARIABLES};
use super::expression::{Translated, is_rank, translate};
use super::rows::Table;
use super::{Element, Read, Types};
use crate::language::Expression;
use crate::upstream::common::{Argument, Category, CommonSpec, Limit, Operator, Shape};

/// `room` is how many more rows the file may have.
pub fn read(
    element: Element<'_>,
    group: Element<'_>,
    spec: &CommonSpec,
    types: &Types,
    room: &mut usize,
) -> Read<Operator> {
    let variables = variables(element)?;
    let elements = element.child("arguments")?.some_children("argument")?;
    let signature = Signature { elements: &elements, variables: &variables, spec, types };
    let (mut arguments, mut free) = (Vec::<Argument>::new(), Vec::new());
    for &element in &elements {
        let argument = signature.argument(element, &mut free)?;
        element
            .first(&argument.name, arguments.iter().find(|known| known.name == argument.name))?;
        let is_input = |one: &Argument, optional| {
            one.category == Category::Input && one.optional == Some(optional)
        };
        if is_input(&argument, false) && arguments.iter().any(|earlier| is_input(earlier, true)) {
            return Err(element.fault("an input that is required cannot follow an optional one"));
        }
        arguments.push(argument);
    }
    arguments.sort_by_key(|argument| argument.category);
    let mut operator = Operator {
        group: group.words(group.attribute("name")?, '-')?,
        limits: limits(&signature)?,
        rows: Table { variables: &variables, spec, types }.rows(element, room)?,
        arguments,
        variables,
        free,
    };
    mark_lone_symbols(&mut operator);
    Ok(operator)
}

fn variables(operator: Element<'_>) -> Read<Vec<String>> {
    let mut names = Vec::new();
    for element in operator.optional_child("types")?.iter().flat_map(|types| types.children("type"))
    {
        let name = element.name()?;
        element.first(&name, names.iter().find(|known| **known == name))?;
        if names.len() == MOST_VARIABLES {
            return Err(
                element.fault(format!("an operator may have {MOST_VARIABLES} type variables"))
            );
        }
        names.push(name);
    }
    Ok(names)
}

/// The XML hangs a limit on some argument, but it binds the whole operator.
fn limits(signature: &Signature<'_>) -> Read<Vec<Limit>> {
    let mut limits = Vec::new();
    for element in signature.elements.iter().flat_map(|argument| argument.children("levellimit")) {
        let (value, max) = (element.attribute("value")?, element.attribute("limit")?);
        if !signature.spec.levels.values().all(|level| level.contains_key(max)) {
            return Err(element.unknown("limit", max));
        }
        // The argument's range of ranks says this already.
        if max == "MAX_RANK" && is_rank(value, |name| signature.input_with(name).is_some()) {
            continue;
        }
        let Some(Translated::Known(of)) = translate(value, |shape| signature.input_with(shape))
        else {
            return Err(element.unknown("form of value", value));
        };
        let limit = Limit { of, max: max.to_owned() };
        if limits.len() == MOST_LIMITS {
            return Err(element.fault(format!("an operator may have {MOST_LIMITS} limits")));
        } else if !limits.contains(&limit) {
            limits.push(limit);
        }
    }
    Ok(limits)
}

/// A dimension whose name occurs nowhere else demands nothing, and the TOML may write `_` for it.
fn mark_lone_symbols(operator: &mut Operator) {
    let dimensions = operator.arguments.iter().flat_map(|argument| argument.shape.dimensions());
    let expressions = dimensions.map(|dimension| &dimension.text);
    let expressions = expressions.chain(operator.limits.iter().map(|limit| &limit.of));
    let declared = operator.arguments.iter().map(|argument| &argument.name);
    let declared = declared.chain(&operator.variables).map(String::as_str);
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for name in expressions.flat_map(Expression::names).chain(declared) {
        *counts.entry(name.to_owned()).or_default() += 1;
    }
    for argument in &mut operator.arguments {
        let Shape::Dimensions(dimensions) = &mut argument.shape else { continue };
        for dimension in dimensions {
            let is_lone = dimension.text.as_name().is_some_and(|symbol| counts[symbol] == 1);
            dimension.synonym = is_lone.then(|| Expression::new("_"));
        }
    }
}
