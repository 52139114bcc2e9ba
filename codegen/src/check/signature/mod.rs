//! Checks the arguments of an operator: here its inputs and outputs.

mod attributes;
mod shapes;

use super::SpecChecker;
use super::names::find;
use crate::model::{
    Argument, ArgumentType, Arity, AttributeKind, Constness, Operator, Presence, Rank, Shape,
    TypeId, VersionId,
};
use crate::syntax::{self, Entries, Item, OperatorFile, Spanned, Text};

/// The validator keeps one bit for each.
const MOST_ARGUMENTS: usize = 32;

const INPUT_KEYS: &[&str] = &[
    "shape",
    "shapes",
    "rank",
    "holds",
    "list",
    "scale",
    "constant",
    "constant_unless",
    "default",
    "optional",
    "since",
    "help",
];
const OUTPUT_KEYS: &[&str] = &["shape", "shapes", "rank", "list", "scale", "value", "help"];

/// Returns whether every argument is there, so that rules can be checked against them.
pub fn check(checker: &mut SpecChecker, operator: &mut Operator, file: &OperatorFile) -> bool {
    for table in [&file.inputs, &file.attributes, &file.outputs] {
        if let Some((name, _)) = table.get_index(MOST_ARGUMENTS) {
            let message = format!(
                "an operator may have {MOST_ARGUMENTS} each of inputs, attributes and outputs"
            );
            checker.diagnostics.error(name.span(), message);
            return false;
        }
    }
    operator.inputs = side(checker, operator, &file.inputs, "an input", INPUT_KEYS);
    optional_inputs(checker, operator, file);
    operator.outputs = side(checker, operator, &file.outputs, "an output", OUTPUT_KEYS);
    let attributes = file
        .attributes
        .iter()
        .map(|(name, attribute)| attributes::check(checker, operator, name, attribute));
    let Some(attributes) = attributes.collect::<Vec<_>>().into_iter().collect() else {
        return false;
    };
    operator.attributes = attributes;

    for (output, written) in operator.outputs.iter_mut().zip(file.outputs.values()) {
        let Some(value) = &written.value else { continue };
        let is_it = |attribute: &crate::model::Attribute| {
            Some(&*attribute.name) == value.get_ref().as_name()
                && matches!(attribute.kind, AttributeKind::Tensor(..))
        };
        output.constness = match operator.attributes.iter().position(is_it) {
            Some(index) => Constness::Attribute(index),
            None => Constness::Folded(value.get_ref().clone()),
        };
        let can_fold =
            output.ty == ArgumentType::Shape || matches!(output.constness, Constness::Attribute(_));
        if !can_fold || output.arity != Arity::One {
            checker.diagnostics.error(
                value.span(),
                "`value` is a tensor attribute, or an expression for a single shape",
            );
        }
    }
    attributes::check_effect(checker, operator, file);
    shapes::report_shapeless_outputs(checker, operator, file);
    true
}

fn side(
    checker: &mut SpecChecker,
    operator: &Operator,
    table: &Entries<syntax::Argument>,
    what: &str,
    keys: &[&str],
) -> Vec<Argument> {
    if let Some((name, _)) =
        table.iter().filter(|(_, argument)| argument.list || argument.scale.is_some()).nth(1)
    {
        checker
            .diagnostics
            .error(name.span(), "only one of the inputs, and one of the outputs, can be a list");
    }
    table
        .iter()
        .map(|(name, written)| {
            refuse_other_keys(checker, written, what, keys);
            argument(checker, operator, name, written)
        })
        .collect()
}

fn argument(
    checker: &mut SpecChecker,
    operator: &Operator,
    name: &Text,
    written: &syntax::Argument,
) -> Argument {
    let ty = argument_type(checker, operator, &written.ty, &[]).unwrap_or(ArgumentType::Any);
    let arity = match written.scale.as_ref().and_then(|scale| variable(checker, operator, scale)) {
        Some(variable) => Arity::WithScale(variable),
        None if written.list || written.scale.is_some() => Arity::List,
        None => Arity::One,
    };
    let is_misshapen = if arity == Arity::One {
        !written.shapes.is_empty()
    } else {
        written.shape.is_some() || !written.holds.is_empty()
    };
    if is_misshapen {
        checker
            .diagnostics
            .error(name.span(), "a list has `shapes`, and a single value has `shape` or `holds`");
    }
    let constness = match written.constant_unless.as_ref().and_then(|name| checker.feature(name)) {
        Some(feature) => Constness::RequiredUnless(feature),
        None if written.constant => Constness::Required,
        None => Constness::Free,
    };
    let shapes = shapes::read(checker, written);
    let rank = shapes::rank(checker, written, ty, &shapes);
    let holds = written.holds.iter().map(Text::to_string).collect();
    Argument {
        name: name.to_string(),
        ty,
        rank,
        arity,
        constness,
        shapes,
        holds,
        presence: Presence::Required,
        since: VersionId(0),
        help: written.help.clone(),
    }
}

/// Operands are told apart by position alone, so only the last inputs can be left out.
fn optional_inputs(checker: &mut SpecChecker, operator: &mut Operator, file: &OperatorFile) {
    let has_list = operator.inputs.iter().any(|input| input.arity != Arity::One);
    let mut follows_optional = false;
    for (input, (name, written)) in operator.inputs.iter_mut().zip(&file.inputs) {
        input.presence = attributes::presence(checker, AttributeKind::Number(input.ty), written);
        input.since = checker.version_or(written.since.as_ref(), input.since);
        let is_optional = input.presence != Presence::Required;
        let has_one_element =
            input.rank == Rank::Exactly(0) || input.shapes.first().is_some_and(Shape::is_unit);
        let problem = if is_optional && has_list {
            "cannot be left out, as the operator takes a list"
        } else if written.default.is_some() && !has_one_element {
            "can have a `default` only if its shape is `[1]`"
        } else if !is_optional && follows_optional {
            "follows an input that may be left out, so it needs a `default` or `optional` too"
        } else if !is_optional && input.since > operator.since {
            "is newer than its operator, so it needs a `default` or `optional`"
        } else {
            follows_optional |= is_optional;
            continue;
        };
        checker.diagnostics.error(name.span(), format!("`{name}` {problem}"));
    }
}

fn variable(checker: &mut SpecChecker, operator: &Operator, name: &Text) -> Option<usize> {
    find(
        &mut checker.diagnostics,
        "type variable",
        name,
        operator.variables.iter().map(|variable| &variable.name),
    )
}

/// `others` are further names that would have been right here.
fn argument_type(
    checker: &mut SpecChecker,
    operator: &Operator,
    name: &Text,
    others: &[String],
) -> Option<ArgumentType> {
    let words = ["shape".to_owned(), "any".to_owned()];
    let variables = operator.variables.iter().map(|variable| &variable.name);
    let renamed = checker.model.types.iter().position(|ty| ty.formerly.contains(name.get_ref()));
    if let Some(index) = renamed.filter(|_| variables.clone().all(|own| own != name.get_ref())) {
        return Some(ArgumentType::Fixed(TypeId(index)));
    }
    let names = words
        .iter()
        .chain(variables)
        .chain(checker.model.types.iter().map(|ty| &ty.name))
        .chain(others);
    Some(match find(&mut checker.diagnostics, "type", name, names)? {
        0 => ArgumentType::Shape,
        1 => ArgumentType::Any,
        index if index - 2 < operator.variables.len() => ArgumentType::Variable(index - 2),
        index => ArgumentType::Fixed(TypeId(index - 2 - operator.variables.len())),
    })
}

fn refuse_other_keys(
    checker: &mut SpecChecker,
    written: &syntax::Argument,
    what: &str,
    allowed: &[&str],
) {
    let syntax::Argument {
        ty,
        shape,
        shapes,
        rank,
        holds,
        list,
        scale,
        constant,
        constant_unless,
        value,
        binds,
        default,
        optional,
        since,
        alias,
        takes,
        gives,
        repeats,
        help,
    } = written;
    let given = [
        ("shape", shape.is_some()),
        ("shapes", !shapes.is_empty()),
        ("rank", rank.is_some()),
        ("holds", !holds.is_empty()),
        ("list", *list),
        ("scale", scale.is_some()),
        ("constant", *constant),
        ("constant_unless", constant_unless.is_some()),
        ("value", value.is_some()),
        ("binds", binds.is_some()),
        ("default", default.is_some()),
        ("optional", *optional),
        ("since", since.is_some()),
        ("alias", alias.is_some()),
        ("takes", takes.is_some()),
        ("gives", gives.is_some()),
        ("repeats", *repeats),
        ("help", help.is_some()),
    ];
    for (key, _) in given.into_iter().filter(|(key, is_given)| *is_given && !allowed.contains(key))
    {
        checker.diagnostics.error(ty.span(), format!("`{key}` means nothing on {what}"));
    }
    if shape.is_some() && !holds.is_empty() {
        checker.diagnostics.error(ty.span(), "`holds` already gives the shape");
    }
}

/// The shape of the argument, or of each position of a list.
pub fn patterns(written: &syntax::Argument) -> Vec<Spanned<Item>> {
    let length = written.holds.first().map(|first| {
        let length = Spanned::new(first.span(), Item::Int(written.holds.len() as i64));
        Spanned::new(first.span(), Item::List(vec![length]))
    });
    written.shape.iter().chain(&written.shapes).cloned().chain(length).collect()
}
