//! The functions of the rule language, on values that are wholly known.

use std::cmp::Ordering;

use super::Oracle;
use super::evaluate::{FUEL, Gap, Outcome, Value};
use super::tensors::{of_tensor, of_tensors};
use crate::model::*;

pub fn arithmetic(operation: Arithmetic, a: i64, b: i64) -> Outcome {
    defined(match operation {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Sub => a.checked_sub(b),
        Arithmetic::Mul => a.checked_mul(b),
        Arithmetic::Div => a.checked_div(b),
        Arithmetic::Rem => a.checked_rem(b),
    })
}

/// A function of a closure, from what that gave for each item.
pub fn each(each: Each, results: Vec<Outcome>) -> Outcome {
    let [no, yes] = [false, true].map(|truth| Ok(Value::Truth(truth)));
    match (each, results.iter().find_map(|result| result.clone().err())) {
        (Each::All, _) if results.contains(&no) => no,
        (Each::Any, _) if results.contains(&yes) => yes,
        (_, Some(gap)) => Err(gap),
        (Each::All, _) => yes,
        (Each::Any, _) => no,
        (Each::Count, _) => count(results.iter().filter(|result| **result == yes).count()),
        (Each::Map, _) => results
            .into_iter()
            .map(|result| result?.number())
            .collect::<Outcome<_>>()
            .map(Value::List),
    }
}

pub fn apply(
    oracle: &Oracle<'_>,
    case: &Case,
    function: Function,
    first: &Value,
    rest: &[Value],
) -> Outcome {
    let truth = |truth: bool| Ok(Value::Truth(truth));
    match (function, first) {
        (Function::Number(function), Value::Number(a)) => of_number(function, *a, rest),
        (Function::List(function), Value::List(items)) => of_list(function, items, rest),
        (Function::Tensor(function), Value::Tensor(holder, item)) => {
            let default = match (*holder, oracle.operator.type_at(*holder, *item)) {
                (Holder::Input(index), ty) => {
                    default_of(&oracle.operator.inputs[index].presence, ty)
                }
                _ => None,
            };
            match case.tensors(*holder).get(*item).or(default.as_ref()) {
                Some(tensor) => of_tensor(function, tensor, rest),
                None if function == OfTensor::IsPresent => truth(false),
                None => Err(Gap::Unknown),
            }
        }
        (Function::Tensors(function), Value::Tensors(holders)) => {
            of_tensors(function, case, holders, rest)
        }
        (Function::Truth(OfTruth::Is) | Function::Type(OfType::Is), _) => truth(*first == rest[0]),
        (Function::Type(function), Value::Type(id)) => of_type(function, &oracle.model[*id]),
        (Function::Enum(OfEnum::Number), Value::Choice(_, number)) => defined(Some(*number)),
        (Function::Graph(OfGraph::Inputs), Value::Graph(index)) => {
            Ok(Value::Tensors(vec![Holder::Takes(*index)]))
        }
        (Function::Graph(OfGraph::Outputs), Value::Graph(index)) => {
            Ok(Value::Tensors(vec![Holder::Yields(*index)]))
        }
        _ => Err(Gap::Beyond),
    }
}

/// What an input that is left out stands for.
fn default_of(presence: &Presence, ty: ArgumentType) -> Option<Tensor> {
    let Presence::DefaultInt(value) = presence else { return None };
    let element = if let ArgumentType::Fixed(id) = ty { id } else { TypeId::default() };
    Some(Tensor { element, dims: vec![Some(1)], values: Some(vec![Number::Int(*value)]) })
}

fn of_type(function: OfType, ty: &Type) -> Outcome {
    let is = |class: TypeClass| Ok(Value::Truth(ty.class == class));
    match function {
        OfType::IsInteger => is(TypeClass::Integer),
        OfType::IsFloat => is(TypeClass::Float),
        OfType::IsBlockScaled => is(TypeClass::BlockScaled),
        OfType::Bits => defined(Some(ty.bits.into())),
        OfType::Block => defined(Some(ty.block.into())),
        _ => Err(Gap::Beyond),
    }
}

fn of_number(function: OfNumber, a: Number, rest: &[Value]) -> Outcome {
    let b = rest.first().map_or(Ok(a), |b| b.clone().number())?;
    let is = |test: fn(Ordering) -> bool| Ok(Value::Truth(compare(a, b).is_some_and(test)));
    match (function, a, b) {
        (OfNumber::Is, ..) => is(Ordering::is_eq),
        (OfNumber::Below, ..) => is(Ordering::is_lt),
        (OfNumber::AtMost, ..) => is(Ordering::is_le),
        (OfNumber::Above, ..) => is(Ordering::is_gt),
        (OfNumber::AtLeast, ..) => is(Ordering::is_ge),
        (OfNumber::IsNan, ..) => Ok(Value::Truth(a.float().is_nan())),
        (OfNumber::Least, ..) => {
            Ok(Value::Number(if compare(b, a) == Some(Ordering::Less) { b } else { a }))
        }
        (OfNumber::Greatest, ..) => {
            Ok(Value::Number(if compare(a, b) == Some(Ordering::Less) { b } else { a }))
        }
        (OfNumber::Abs, Number::Float(a), _) => Ok(Value::Number(Number::Float(a.abs()))),
        (_, Number::Int(a), Number::Int(b)) => match function {
            OfNumber::ExactDiv => defined(a.checked_div(b).filter(|quotient| quotient * b == a)),
            OfNumber::CeilDiv => defined(
                a.checked_div(b)
                    .map(|quotient| quotient + i64::from(a % b != 0 && (a < 0) == (b < 0))),
            ),
            OfNumber::Abs => defined(a.checked_abs()),
            OfNumber::Pow2 => defined((0..63).contains(&a).then(|| 1 << a)),
            OfNumber::Log2Floor => defined(a.checked_ilog2().map(i64::from)),
            OfNumber::Log2Ceil => {
                defined(a.checked_ilog2().map(|log| i64::from(log) + i64::from(a.count_ones() > 1)))
            }
            OfNumber::IsPowerOfTwo => Ok(Value::Truth(a > 0 && a.count_ones() == 1)),
            OfNumber::Until => list(a..b),
            OfNumber::Repeat => list((0..b).map(|_| a)),
            _ => Err(Gap::Beyond),
        },
        _ => Err(Gap::Unknown),
    }
}

pub fn of_list(function: OfList, items: &[Number], rest: &[Value]) -> Outcome {
    let place =
        |index: usize| usize::try_from(rest[index].clone().integer()?).map_err(|_| Gap::Undefined);
    let part =
        |part: Option<&[Number]>| part.map(|items| Value::List(items.into())).ok_or(Gap::Undefined);
    let item = |item: Option<&Number>| item.copied().map(Value::Number).ok_or(Gap::Undefined);
    let truth = |truth: bool| Ok(Value::Truth(truth));
    match (function, rest) {
        (OfList::Least | OfList::Greatest, _) => {
            let pick = if function == OfList::Least { OfNumber::Least } else { OfNumber::Greatest };
            items.iter().try_fold(item(items.first())?, |best, next| {
                of_number(pick, best.number()?, &[Value::Number(*next)])
            })
        }
        (OfList::Length, _) => count(items.len()),
        (OfList::At, _) => item(items.get(place(0)?)),
        (OfList::Last, _) => item(items.last()),
        (OfList::Common, _) => item(items.first()).map_err(|_| Gap::Unknown),
        (OfList::Sum, _) => defined(integers(items)?.into_iter().try_fold(0, i64::checked_add)),
        (OfList::Product, _) => defined(integers(items)?.into_iter().try_fold(1, i64::checked_mul)),
        (OfList::AllEqual, _) => truth(items.windows(2).all(|pair| pair[0] == pair[1])),
        (OfList::IsPermutation, _) => {
            let mut places = integers(items)?;
            places.sort_unstable();
            truth(places.into_iter().eq(0..items.len() as i64))
        }
        (OfList::Slice, _) => part(items.get(place(0)?..place(1)?)),
        (OfList::Skip, _) => part(items.get(place(0)?..)),
        (OfList::With | OfList::Without, _) => {
            let at = Some(place(0)?).filter(|at| *at < items.len()).ok_or(Gap::Undefined)?;
            let new = rest.get(1).cloned().map(Value::number).transpose()?;
            part(Some(&[&items[..at], new.as_slice(), &items[at + 1..]].concat()))
        }
        (_, [Value::List(other)]) => {
            let one = Number::Int(1);
            let pairs = items.iter().zip(other.iter());
            let broadcasts = items.len() == other.len()
                && pairs.clone().all(|(a, b)| a == b || *a == one || *b == one);
            match function {
                OfList::Is => truth(*items == **other),
                OfList::Concat => part(Some(&[items, other].concat())),
                OfList::BroadcastsWith => truth(broadcasts),
                OfList::Broadcast if broadcasts => {
                    Ok(Value::List(pairs.map(|(a, b)| if *a == one { *b } else { *a }).collect()))
                }
                OfList::Broadcast => Err(Gap::Undefined),
                _ => Err(Gap::Beyond),
            }
        }
        _ => Err(Gap::Beyond),
    }
}

pub fn integers(items: &[Number]) -> Outcome<Vec<i64>> {
    items.iter().map(|item| Value::Number(*item).integer()).collect()
}

fn compare(a: Number, b: Number) -> Option<Ordering> {
    match (a, b) {
        (Number::Int(a), Number::Int(b)) => Some(a.cmp(&b)),
        _ => a.float().partial_cmp(&b.float()),
    }
}

pub fn defined(value: Option<i64>) -> Outcome {
    value.map(|value| Value::Number(Number::Int(value))).ok_or(Gap::Undefined)
}

pub fn count(count: usize) -> Outcome {
    defined(Some(count as i64))
}

pub fn list(items: impl Iterator<Item = i64>) -> Outcome {
    let is_short = items.size_hint().0 <= FUEL;
    is_short.then(|| Value::List(items.map(Number::Int).collect())).ok_or(Gap::Beyond)
}
