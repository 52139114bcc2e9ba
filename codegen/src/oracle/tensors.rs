//! The functions of the rule language that read tensors.

use super::evaluate::{FUEL, Gap, Outcome, Value};
use super::functions::{count, defined, integers, list, of_list};
use super::same_types;
use crate::model::{Case, Holder, Number, OfList, OfTensor, OfTensors, Tensor};

/// The tensors of a list.
pub fn items(case: &Case, holders: &[Holder]) -> Vec<Value> {
    let of = |holder: Holder| {
        (0..case.tensors(holder).len()).map(move |item| Value::Tensor(holder, item))
    };
    holders.iter().copied().flat_map(of).collect()
}

pub fn of_tensors(function: OfTensors, case: &Case, holders: &[Holder], rest: &[Value]) -> Outcome {
    let all = |holders: &[Holder]| {
        Vec::from_iter(holders.iter().flat_map(|at| case.tensors(*at)).cloned())
    };
    match (function, rest) {
        (OfTensors::Length, _) => count(items(case, holders).len()),
        (OfTensors::At, [item]) => {
            let item = usize::try_from(item.clone().integer()?).map_err(|_| Gap::Unknown)?;
            let absent = holders.first().map(|holder| Value::Tensor(*holder, item));
            items(case, holders).into_iter().nth(item).or(absent).ok_or(Gap::Unknown)
        }
        (OfTensors::Join, _) => Ok(Value::List(
            all(holders).iter().map(elements).collect::<Outcome<Vec<_>>>()?.concat().into(),
        )),
        (OfTensors::SameTypes, [Value::Tensors(others)]) => {
            let (tensors, others) = (all(holders), all(others));
            tensors.iter().chain(&others).try_for_each(|tensor| dims(tensor).map(drop))?;
            Ok(Value::Truth(same_types(&tensors, &others)))
        }
        _ => Err(Gap::Beyond),
    }
}

pub fn of_tensor(function: OfTensor, tensor: &Tensor, rest: &[Value]) -> Outcome {
    let values =
        || tensor.values.as_deref().filter(|values| !values.is_empty()).ok_or(Gap::Unknown);
    match (function, rest) {
        (OfTensor::Rank, _) => count(tensor.dims.len()),
        (OfTensor::Shape, _) => list(dims(tensor)?.into_iter()),
        (OfTensor::Size, _) => dims(tensor).and_then(|_| defined(tensor.count())),
        (OfTensor::Dim, [axis]) => {
            let axis = usize::try_from(axis.clone().integer()?).ok();
            let size = axis.and_then(|axis| tensor.dims.get(axis)).ok_or(Gap::Undefined)?;
            defined(*size).map_err(|_| Gap::Unknown)
        }
        (OfTensor::Element, _) => Ok(Value::Type(tensor.element)),
        (OfTensor::Values, _) => Ok(Value::List(elements(tensor)?.into())),
        (OfTensor::Value, _) => Ok(Value::Number(values()?[0])),
        (OfTensor::Least, _) => of_list(OfList::Least, values()?, &[]),
        (OfTensor::Greatest, _) => of_list(OfList::Greatest, values()?, &[]),
        (OfTensor::IsConstant, _) => Ok(Value::Truth(tensor.values.is_some())),
        (
            OfTensor::Sums | OfTensor::AbsSums | OfTensor::Minima | OfTensor::Maxima,
            [axis, zero @ ..],
        ) => along_axis(function, tensor, axis.clone().integer()?, zero.first()),
        (OfTensor::IsPresent, _) => Ok(Value::Truth(true)),
        (OfTensor::HasZero, _) => {
            Ok(Value::Truth(values()?.iter().any(|value| value.float() == 0.0)))
        }
        (OfTensor::IsFinite, _) => {
            Ok(Value::Truth(values()?.iter().all(|value| value.float().is_finite())))
        }
        (OfTensor::HasRepeats, _) => {
            let width = dims(tensor)?.last().map_or(1, |width| *width.max(&1) as usize);
            let repeats = |row: &[Number]| (1..row.len()).any(|at| row[..at].contains(&row[at]));
            Ok(Value::Truth(if values()?.len() == 1 {
                width > 1
            } else {
                values()?.chunks(width).any(repeats)
            }))
        }
        _ => Err(Gap::Beyond),
    }
}

/// For each index of `axis`, a reduction of the elements that have it.
fn along_axis(function: OfTensor, tensor: &Tensor, axis: i64, zero: Option<&Value>) -> Outcome {
    let (values, dims) = (integers(&elements(tensor)?)?, dims(tensor)?);
    let from = usize::try_from(axis).ok().and_then(|axis| dims.get(axis..)?.split_first());
    let (size, inner) =
        from.filter(|_| dims.iter().all(|size| *size >= 1)).ok_or(Gap::Undefined)?;
    let zero = zero.cloned().map(Value::integer).transpose()?;
    let runs = values.chunks(inner.iter().product::<i64>() as usize);
    let reduction = match function {
        OfTensor::Minima => OfList::Least,
        OfTensor::Maxima => OfList::Greatest,
        _ => OfList::Sum,
    };
    let reduced = (0..*size as usize).map(|index| {
        let values = runs.clone().skip(index).step_by(*size as usize).flatten();
        let values = values
            .map(|value| zero.map_or(*value, |zero| value.saturating_sub(zero).saturating_abs()));
        of_list(reduction, &Vec::from_iter(values.map(Number::Int)), &[])?.number()
    });
    reduced.collect::<Outcome<_>>().map(Value::List)
}

fn dims(tensor: &Tensor) -> Outcome<Vec<i64>> {
    tensor.dims.iter().map(|size| size.ok_or(Gap::Unknown)).collect()
}

fn elements(tensor: &Tensor) -> Outcome<Vec<Number>> {
    let values = tensor.values.as_ref().ok_or(Gap::Unknown)?;
    let count = tensor.count().and_then(|count| usize::try_from(count).ok());
    let count = count.filter(|count| *count <= FUEL).ok_or(Gap::Beyond)?;
    Ok(values.iter().copied().cycle().take(count).collect())
}
