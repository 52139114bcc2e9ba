//! What the names that an operator declares stand for, in its own rules and in its neighbours'.

use std::collections::BTreeMap;

use super::{Form, Sort, Typed};
use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Expr, Fact, OfList, OfTensor,
    Operator, Rank, Shape,
};

/// Its arguments but strings, its type variables and sizes, and the names in `holds`. `read` says
/// of which operation a fact is.
pub fn arguments(operator: &Operator, read: impl Fn(Fact) -> Expr) -> BTreeMap<String, Typed> {
    let mut names = BTreeMap::new();
    let mut add = |name: &String, (sort, fact): (Sort, Fact), holds: &[String]| {
        names.insert(name.clone(), sort.of(read(fact)));
        for (index, name) in holds.iter().enumerate() {
            let item =
                read(fact).call(OfTensor::Values, []).call(OfList::At, [Expr::Int(index as i64)]);
            names.insert(name.clone(), Sort::Number.of(item));
        }
    };
    for (index, input) in operator.inputs.iter().enumerate() {
        add(&input.name, argument(input, index, [Fact::Input, Fact::InputList]), &input.holds);
    }
    for (index, declared) in operator.attributes.iter().enumerate() {
        if let Some(value) = attribute(declared, index) {
            add(&declared.name, value, &declared.holds);
        }
    }
    for (index, output) in operator.outputs.iter().enumerate() {
        add(&output.name, argument(output, index, [Fact::Output, Fact::OutputList]), &[]);
    }
    for (index, variable) in operator.variables.iter().enumerate() {
        add(&variable.name, (Sort::Type, Fact::Variable(index)), &[]);
    }
    for (index, name) in operator.sizes.iter().enumerate() {
        add(name, (Sort::Number, Fact::Size(index)), &[]);
    }
    names
}

fn argument(
    argument: &Argument,
    index: usize,
    [single, list]: [fn(usize) -> Fact; 2],
) -> (Sort, Fact) {
    let Argument { ty, rank, shapes, holds, .. } = argument;
    match argument.arity {
        Arity::One => (Sort::Tensor(form(*ty, *rank, shapes.first(), holds)), single(index)),
        Arity::List | Arity::WithScale(_) => (Sort::Tensors, list(index)),
    }
}

fn attribute(attribute: &Attribute, index: usize) -> Option<(Sort, Fact)> {
    Some(match attribute.kind {
        AttributeKind::Bool => (Sort::Truth, Fact::Flag(index)),
        AttributeKind::Number(_) => (Sort::Number, Fact::Number(index)),
        AttributeKind::Enum(id) => (Sort::Enum(id), Fact::Choice(index)),
        AttributeKind::Graph { .. } => (Sort::Graph, Fact::Graph(index)),
        AttributeKind::Tensor(ArgumentType::Fixed(_), Rank::Exactly(1)) => {
            (Sort::Tensor(Form::Vector), Fact::Tensor(index))
        }
        AttributeKind::Tensor(ty, rank) => (
            Sort::Tensor(form(ty, rank, attribute.shape.as_ref(), &attribute.holds)),
            Fact::Tensor(index),
        ),
        AttributeKind::Type(_, variable) => (Sort::Type, Fact::Variable(variable)),
        AttributeKind::Text => return None,
    })
}

fn form(ty: ArgumentType, rank: Rank, shape: Option<&Shape>, holds: &[String]) -> Form {
    if ty == ArgumentType::Shape || !holds.is_empty() {
        Form::Vector
    } else if rank == Rank::Exactly(0) || shape.is_some_and(Shape::is_unit) {
        Form::Scalar
    } else {
        Form::Tensor
    }
}
