//! The functions of a tensor, and of a list of tensors.

use super::lists::{list_of, position, product, reduce, same, sum};
use super::numbers::{abs, arithmetic, greatest, least};
use super::value::{Gap, List, Outcome, Sorted, Value, all, both, decided, integer};
use crate::model::{Arithmetic, Case, Holder, Number, OfTensor, OfTensors, Tensor};

/// The tensors of a list.
pub fn items(case: &Case, holders: &[Holder]) -> Vec<Value> {
    let of = |holder: Holder| {
        (0..case.tensors(holder).len()).map(move |item| Value::Tensor(holder, item))
    };
    holders.iter().copied().flat_map(of).collect()
}

pub fn call_on_list(
    function: OfTensors,
    case: &Case,
    holders: &[Holder],
    others: &[Outcome],
) -> Outcome {
    let tensors =
        |holders: &[Holder]| Vec::from_iter(holders.iter().flat_map(|at| case.tensors(*at)));
    Ok(match function {
        OfTensors::Length => tensors(holders).len().into(),
        OfTensors::At => {
            let index = integer(others[0].number()).ok().and_then(|at| usize::try_from(at).ok());
            let (index, first) = index.zip(holders.first()).ok_or(Gap::Undecided)?;
            items(case, holders).into_iter().nth(index).unwrap_or(Value::Tensor(*first, index))
        }
        OfTensors::Join => {
            let lists = tensors(holders).into_iter().map(|tensor| decided(values(tensor)));
            Value::List(lists.collect::<Outcome<Vec<_>>>()?.concat().into())
        }
        OfTensors::SameTypes => {
            let (ours, theirs) = (tensors(holders), tensors(&others[0].holders()?));
            let alike = |(a, b): (&&Tensor, &&Tensor)| {
                Ok(a.element == b.element && same(&shape(a), &shape(b))?)
            };
            (ours.len() == theirs.len() && all(ours.iter().zip(&theirs).map(alike))?).into()
        }
    })
}

/// `given` is `None` for a tensor that was left out.
pub fn call(function: OfTensor, given: Option<&Tensor>, others: &[Outcome]) -> Outcome {
    let tensor = given.ok_or(Gap::Unknown);
    // One for all, if it is a splat.
    let stored = || tensor?.values.as_deref().filter(|all| !all.is_empty()).ok_or(Gap::Unknown);
    let numbers = || stored().map(|values| values.iter().copied().map(Ok));
    let axis = || integer(others[0].number());
    Ok(match function {
        OfTensor::IsPresent => given.is_some().into(),
        OfTensor::IsConstant => given.is_some_and(|tensor| tensor.values.is_some()).into(),
        OfTensor::Uses => return Err(Gap::Undecided),
        OfTensor::Rank => tensor?.dims.len().into(),
        OfTensor::Shape => shape(tensor?).into(),
        OfTensor::Size => size(tensor?)?.into(),
        OfTensor::Dim => dim(tensor, axis())?.into(),
        OfTensor::Element => tensor?.element.into(),
        OfTensor::Values => values(tensor?)?.into(),
        OfTensor::Value => stored()?[0].into(),
        OfTensor::Least => reduce(numbers()?, least)?.into(),
        OfTensor::Greatest => reduce(numbers()?, greatest)?.into(),
        OfTensor::HasZero => stored()?.iter().any(|value| value.float() == 0.0).into(),
        OfTensor::IsFinite => stored()?.iter().all(|value| value.float().is_finite()).into(),
        OfTensor::HasRepeats => {
            let width = tensor?.dims.last().map_or(Some(1), |width| *width);
            let (stored, width) = (stored()?, width.ok_or(Gap::Unknown)?.max(1) as usize);
            // Floats are not searched.
            if matches!(stored[0], Number::Float(_)) {
                return Err(if width > 1 { Gap::Unknown } else { Gap::Undecided });
            }
            let repeats = |row: &[Number]| (1..row.len()).any(|at| row[..at].contains(&row[at]));
            (stored.len() == 1 && width > 1 || stored.chunks(width).any(repeats)).into()
        }
        OfTensor::Sums => along(tensor, axis(), sum)?.into(),
        OfTensor::AbsSums => {
            let distance = |value| abs(arithmetic(Arithmetic::Sub, value, others[1].number()));
            along(tensor, axis(), |values| sum(values.into_iter().map(distance)))?.into()
        }
        OfTensor::Minima => along(tensor, axis(), |values| reduce(values, least))?.into(),
        OfTensor::Maxima => along(tensor, axis(), |values| reduce(values, greatest))?.into(),
    })
}

/// For each index of `axis`, a reduction of the elements that have it.
fn along(
    tensor: Outcome<&Tensor>,
    axis: Outcome<i64>,
    reduction: impl Fn(Vec<Outcome<Number>>) -> Outcome<Number>,
) -> Outcome<List> {
    let length = integer(dim(tensor, axis))?;
    let (tensor, axis) = both(tensor, axis)?;
    let values = decided(values(tensor))?;
    let inner = integer(product(shape(tensor)[axis as usize + 1..].iter().copied()))?;
    let runs = values.chunks(inner.max(1) as usize);
    list_of(length, |index| {
        reduction(runs.clone().skip(index).step_by(length as usize).flatten().copied().collect())
    })
}

fn shape(tensor: &Tensor) -> List {
    tensor.dims.iter().map(|size| size.map(Number::Int).ok_or(Gap::Unknown)).collect()
}

fn dim(tensor: Outcome<&Tensor>, axis: Outcome<i64>) -> Outcome<Number> {
    let axis = axis.and_then(|axis| position(axis, usize::MAX));
    let (tensor, axis) = both(tensor, axis)?;
    *shape(tensor).get(axis).ok_or(Gap::Undefined)?
}

fn size(tensor: &Tensor) -> Outcome<Number> {
    product(shape(tensor).iter().copied())
}

fn values(tensor: &Tensor) -> Outcome<List> {
    let mut stored = tensor.values.iter().flatten().cycle();
    list_of(integer(size(tensor))?, |_| stored.next().copied().ok_or(Gap::Unknown))
}
