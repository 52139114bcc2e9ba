//! Checks attributes, and that an operator has those that its effect relies on.

use super::{argument_type, refuse_other_keys, shapes};
use crate::check::SpecChecker;
use crate::check::names::find;
use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Effect, EnumId, Operator, Presence,
    Shape, TypeClass, VersionId,
};
use crate::syntax::{self, Item, OperatorFile, Spanned, Text};

pub fn check(
    checker: &mut SpecChecker,
    operator: &Operator,
    name: &Text,
    written: &syntax::Argument,
) -> Option<Attribute> {
    let shapes = shapes::read(checker, written);
    let kind = attribute_kind(checker, operator, written, &shapes)?;
    let own_keys: &[&str] = match kind {
        AttributeKind::Bool | AttributeKind::Number(_) | AttributeKind::Enum(_) => &["default"],
        AttributeKind::Tensor(..) => &["shape", "rank", "holds"],
        AttributeKind::Type(..) => &["binds"],
        AttributeKind::Graph { .. } => &["takes", "gives", "repeats"],
        AttributeKind::Text => &[],
    };
    let what = format!("an attribute of type `{}`", written.ty);
    refuse_other_keys(
        checker,
        written,
        &what,
        &[own_keys, &["optional", "since", "alias"]].concat(),
    );

    let presence = presence(checker, kind, written);
    let since = checker.version_or(written.since.as_ref(), VersionId(0));
    if since > operator.since && presence == Presence::Required {
        checker.diagnostics.error(
            name.span(),
            format!("`{name}` is newer than its operator, so it needs a `default`"),
        );
    }
    Some(Attribute {
        name: name.to_string(),
        alias: written.alias.as_ref().map(Text::to_string),
        kind,
        presence,
        since,
        shape: shapes.into_iter().next(),
        holds: written.holds.iter().map(Text::to_string).collect(),
    })
}

fn attribute_kind(
    checker: &mut SpecChecker,
    operator: &Operator,
    written: &syntax::Argument,
    shapes: &[Shape],
) -> Option<AttributeKind> {
    let name = written.ty.get_ref();
    if let Some(id) =
        checker.model.enums.iter().position(|declared| declared.name == *name).map(EnumId)
    {
        return match &written.binds {
            Some(variable) => type_attribute(checker, operator, id, variable),
            None => Some(AttributeKind::Enum(id)),
        };
    }
    match name.as_str() {
        "string" => return Some(AttributeKind::Text),
        "graph" => return graph(checker, operator, written),
        _ => {}
    }
    let enums = checker.model.enums.iter().map(|declared| declared.name.clone());
    let others: Vec<String> = enums.chain(["string".into(), "graph".into()]).collect();
    Some(match argument_type(checker, operator, &written.ty, &others)? {
        ty if ty == ArgumentType::Shape || !shapes.is_empty() || written.rank.is_some() => {
            AttributeKind::Tensor(ty, shapes::rank(checker, written, ty, shapes))
        }
        ArgumentType::Fixed(id) if checker.model[id].class == TypeClass::Bool => {
            AttributeKind::Bool
        }
        ty => AttributeKind::Number(ty),
    })
}

fn type_attribute(
    checker: &mut SpecChecker,
    operator: &Operator,
    id: EnumId,
    variable: &Text,
) -> Option<AttributeKind> {
    if let Some(value) = checker.model[id].values.iter().find(|value| value.ty.is_none()) {
        let message = format!("`binds` needs an enum of types, but `{}` has no `type`", value.name);
        checker.diagnostics.error(variable.span(), message);
    }
    Some(AttributeKind::Type(id, super::variable(checker, operator, variable)?))
}

fn graph(
    checker: &mut SpecChecker,
    operator: &Operator,
    written: &syntax::Argument,
) -> Option<AttributeKind> {
    let Some(takes) = &written.takes else {
        checker
            .diagnostics
            .error(written.ty.span(), "a graph needs `takes`, the input list that it receives");
        return None;
    };
    let mut list = |what: &str, name: &Text, arguments: &[Argument]| {
        let lists = arguments
            .iter()
            .filter(|argument| argument.arity == Arity::List)
            .map(|argument| &argument.name);
        find(&mut checker.diagnostics, what, name, lists)?;
        arguments.iter().position(|argument| argument.name == *name.get_ref())
    };
    let takes = list("input list", takes, &operator.inputs)?;
    let gives =
        written.gives.as_ref().and_then(|gives| list("output list", gives, &operator.outputs));
    Some(AttributeKind::Graph { takes, gives, repeats: written.repeats })
}

pub fn presence(
    checker: &mut SpecChecker,
    kind: AttributeKind,
    written: &syntax::Argument,
) -> Presence {
    match &written.default {
        Some(default) => default_value(checker, kind, default),
        None if written.optional => Presence::Optional,
        None => Presence::Required,
    }
}

fn default_value(
    checker: &mut SpecChecker,
    kind: AttributeKind,
    default: &Spanned<Item>,
) -> Presence {
    match (kind, default.get_ref()) {
        (AttributeKind::Bool, Item::Bool(value)) => Presence::DefaultBool(*value),
        (AttributeKind::Number(ty), Item::Int(value)) => {
            if let ArgumentType::Fixed(id) = ty
                && checker.model[id].class == TypeClass::Integer
                && !matches!(value >> (checker.model[id].bits.clamp(1, 64) - 1), -1 | 0)
            {
                let message = format!("{value} is no {} value", checker.model[id].name);
                checker.diagnostics.error(default.span(), message);
            }
            Presence::DefaultInt(*value)
        }
        (AttributeKind::Enum(id), Item::Text(name)) => {
            let values = checker.model[id].values.iter().map(|value| &value.name);
            find(
                &mut checker.diagnostics,
                "value",
                &Spanned::new(default.span(), name.clone()),
                values,
            );
            Presence::DefaultName(name.clone())
        }
        _ => {
            checker.diagnostics.error(default.span(), "this default is not of the argument's type");
            Presence::Optional
        }
    }
}

pub fn check_effect(checker: &mut SpecChecker, operator: &Operator, file: &OperatorFile) {
    use AttributeKind::{Tensor, Text, Type};
    let Some(effect) = &file.effect else { return };
    let kinds: Vec<AttributeKind> =
        operator.attributes.iter().map(|attribute| attribute.kind).collect();
    let (fits, needs) = match effect.get_ref() {
        Effect::DeclaresVariable => (
            matches!(kinds[..], [Text, Tensor(ArgumentType::Shape, _), Type(..), Tensor(..), ..]),
            "a name, a shape, a type and an initial value as its first attributes",
        ),
        Effect::ReadsVariable => (
            matches!(kinds[..], [Text, ..]) && operator.outputs.len() == 1,
            "a name as its first attribute, and one output",
        ),
        Effect::WritesVariable => (
            matches!(kinds[..], [Text, ..]) && operator.inputs.len() == 1,
            "a name as its first attribute, and one input",
        ),
    };
    if !fits {
        checker
            .diagnostics
            .error(effect.span(), format!("an operator with this effect needs {needs}"));
    }
}
