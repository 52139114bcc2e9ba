//! The functions of a list.

use std::cmp::Ordering;

use super::evaluate::FUEL;
use super::numbers::{arithmetic, compare, equal, first_known, greatest, least};
use super::value::{Gap, List, Outcome, Sorted, Value, all, any, both, decided, integer, or};
use crate::model::{Arithmetic, Number, OfList};

type Item = Outcome<Number>;

const ZERO: Item = Ok(Number::Int(0));
const ONE: Item = Ok(Number::Int(1));

/// Empty if `length` is not positive.
pub fn list_of(length: i64, item: impl FnMut(usize) -> Item) -> Outcome<List> {
    let length = Some(length.max(0)).filter(|length| *length <= FUEL as i64);
    Ok((0..length.ok_or(Gap::Undecided)? as usize).map(item).collect())
}

/// `index` as a position in a list of this length.
pub fn position(index: i64, length: usize) -> Outcome<usize> {
    usize::try_from(index).ok().filter(|index| *index < length).ok_or(Gap::Undefined)
}

pub fn sum(items: impl IntoIterator<Item = Item>) -> Item {
    items.into_iter().fold(ZERO, |a, b| arithmetic(Arithmetic::Add, a, b))
}

pub fn product(items: impl IntoIterator<Item = Item>) -> Item {
    items.into_iter().fold(ONE, |a, b| arithmetic(Arithmetic::Mul, a, b))
}

/// Undefined for no items.
pub fn reduce(items: impl IntoIterator<Item = Item>, step: fn(Item, Item) -> Item) -> Item {
    items.into_iter().reduce(step).unwrap_or(Err(Gap::Undefined))
}

pub fn same(a: &[Item], b: &[Item]) -> Outcome<bool> {
    Ok(a.len() == b.len() && all(a.iter().zip(b).map(|(a, b)| equal(*a, *b)))?)
}

pub fn call(function: OfList, list: Outcome<List>, others: &[Outcome]) -> Outcome {
    let items = || list.clone().map(|list| (0..list.len()).map(move |index| list[index]));
    let with_index = |at: usize| both(decided(list.clone()), decided(integer(others[at].number())));
    let with_other = || both(decided(list.clone()), decided(others[0].list()));
    let joined = |parts: &[&[Item]]| Value::List(parts.concat().into());
    Ok(match function {
        OfList::Length => list?.len().into(),
        OfList::Last => items()?.next_back().unwrap_or(Err(Gap::Undefined))?.into(),
        OfList::Sum => sum(items()?)?.into(),
        OfList::Product => product(items()?)?.into(),
        OfList::Least => reduce(items()?, least)?.into(),
        OfList::Greatest => reduce(items()?, greatest)?.into(),
        OfList::Common => items()?.fold(Err(Gap::Unknown), first_known)?.into(),
        OfList::AllEqual => {
            let common = items()?.fold(Err(Gap::Unknown), first_known);
            (items()?.len() <= 1 || all(items()?.map(|item| equal(item, common)))?).into()
        }
        OfList::IsPermutation => {
            let mut places = Vec::from_iter(items()?.filter_map(|item| integer(item).ok()));
            places.sort_unstable();
            // Where a place is lacking, an item without a value may be it.
            let is_complete = places.into_iter().eq(0..items()?.len() as i64);
            (is_complete || any(items()?.map(|item| item.map(|_| false)))?).into()
        }
        OfList::At => {
            let (list, index) = both(decided(list), integer(others[0].number()))?;
            list[position(index, list.len())?]?.into()
        }
        OfList::Slice | OfList::Skip => {
            let end = others.get(1).map(|end| decided(integer(end.number()))).transpose();
            let ((list, start), end) = both(with_index(0), end)?;
            let end = position(end.unwrap_or(list.len() as i64), list.len() + 1)?;
            joined(&[&list[position(start, end + 1)?..end]])
        }
        OfList::With | OfList::Without => {
            let (list, index) = with_index(0)?;
            let (index, new) = (position(index, list.len())?, others.get(1).map(Sorted::number));
            joined(&[&list[..index], new.as_slice(), &list[index + 1..]])
        }
        OfList::Is => with_other().and_then(|(a, b)| same(&a, &b))?.into(),
        OfList::Concat => with_other().map(|(a, b)| joined(&[&a, &b]))?,
        OfList::Or => {
            let (list, other) = (decided(list)?, others[0].list().unwrap_or_default());
            let fill = |index: usize| other.get(index).copied().unwrap_or(Err(Gap::Unknown));
            list_of(list.len() as i64, |index| first_known(list[index], fill(index)))?.into()
        }
        OfList::Broadcast => {
            let (a, b) = with_other()?;
            if a.len() != b.len() {
                return Err(Gap::Undefined);
            }
            list_of(a.len() as i64, |axis| broadcast(a[axis], b[axis]))?.into()
        }
        OfList::BroadcastsWith => {
            let (a, b) = with_other()?;
            let fits = |(&a, &b)| or(or(equal(a, b), || equal(a, ONE)), || equal(b, ONE));
            all(a.iter().zip(&*b).map(fits))?.into()
        }
    })
}

/// A size that is known and not 1 decides, since the other must then be equal to it or 1.
fn broadcast(a: Item, b: Item) -> Item {
    match (a, b) {
        (Ok(Number::Int(1)), size) | (size, Ok(Number::Int(1))) => size,
        (Ok(Number::Float(_)), _) | (_, Ok(Number::Float(_))) => Err(Gap::Undecided),
        (Err(Gap::Unknown), size) | (size, Err(Gap::Unknown)) => size,
        _ if compare(a, b, Ordering::is_ne)? => Err(Gap::Undefined),
        _ => a,
    }
}
