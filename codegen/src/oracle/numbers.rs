//! The functions of a number.

use std::cmp::Ordering;

use super::lists::list_of;
use super::value::{Gap, Outcome, Sorted, Value, both, decided, defined, integer};
use crate::model::{Arithmetic, Number, OfNumber};

pub fn arithmetic(op: Arithmetic, a: Outcome<Number>, b: Outcome<Number>) -> Outcome<Number> {
    let (a, b) = both(integer(a), integer(b))?;
    defined(match op {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Sub => a.checked_sub(b),
        Arithmetic::Mul => a.checked_mul(b),
        Arithmetic::Div => a.checked_div(b),
        Arithmetic::Rem => a.checked_rem(b),
    })
}

/// No comparison with a NaN holds.
pub fn compare(a: Outcome<Number>, b: Outcome<Number>, is: fn(Ordering) -> bool) -> Outcome<bool> {
    Ok(match both(a, b)? {
        (Number::Int(a), Number::Int(b)) => is(a.cmp(&b)),
        (a, b) => a.float().partial_cmp(&b.float()).is_some_and(is),
    })
}

pub fn equal(a: Outcome<Number>, b: Outcome<Number>) -> Outcome<bool> {
    compare(a, b, Ordering::is_eq)
}

pub fn least(a: Outcome<Number>, b: Outcome<Number>) -> Outcome<Number> {
    if compare(b, a, Ordering::is_lt)? { b } else { a }
}

pub fn greatest(a: Outcome<Number>, b: Outcome<Number>) -> Outcome<Number> {
    if compare(b, a, Ordering::is_gt)? { b } else { a }
}

pub fn abs(a: Outcome<Number>) -> Outcome<Number> {
    match a? {
        Number::Int(a) => defined(a.checked_abs()),
        Number::Float(a) => Ok(Number::Float(a.abs())),
    }
}

/// `a`, or `b` if that is unknown.
pub fn first_known(a: Outcome<Number>, b: Outcome<Number>) -> Outcome<Number> {
    if a == Err(Gap::Unknown) { b } else { a }
}

pub fn call(function: OfNumber, a: Outcome<Number>, others: &[Outcome]) -> Outcome {
    let b = || others[0].number();
    let integers = || both(integer(a), integer(b()));
    Ok(match function {
        OfNumber::Is => equal(a, b())?.into(),
        OfNumber::Below => compare(a, b(), Ordering::is_lt)?.into(),
        OfNumber::AtMost => compare(a, b(), Ordering::is_le)?.into(),
        OfNumber::Above => compare(a, b(), Ordering::is_gt)?.into(),
        OfNumber::AtLeast => compare(a, b(), Ordering::is_ge)?.into(),
        OfNumber::Or => first_known(a, b())?.into(),
        OfNumber::Least => least(a, b())?.into(),
        OfNumber::Greatest => greatest(a, b())?.into(),
        OfNumber::Abs => abs(a)?.into(),
        OfNumber::IsNan => a?.float().is_nan().into(),
        OfNumber::ExactDiv => {
            let (a, b) = integers()?;
            defined(a.checked_div(b).filter(|quotient| quotient * b == a))?.into()
        }
        OfNumber::CeilDiv => {
            let (a, b) = integers()?;
            let rounded_up = |quotient| quotient + i64::from(a % b != 0 && (a < 0) == (b < 0));
            defined(a.checked_div(b).map(rounded_up))?.into()
        }
        OfNumber::Pow2 => {
            let a = integer(a)?;
            defined((0..63).contains(&a).then(|| 1 << a))?.into()
        }
        OfNumber::Log2Floor => defined(integer(a)?.checked_ilog2().map(i64::from))?.into(),
        OfNumber::Log2Ceil => {
            let a = u64::try_from(integer(a)?).ok().filter(|a| *a > 0);
            defined(a.map(|a| a.next_power_of_two().ilog2().into()))?.into()
        }
        OfNumber::IsPowerOfTwo => u64::try_from(integer(a)?).is_ok_and(u64::is_power_of_two).into(),
        OfNumber::Until => {
            let (start, end) = integers()?;
            let length = end.checked_sub(start).ok_or(Gap::Undefined)?;
            Value::List(list_of(length, |index| Ok(Number::Int(start + index as i64)))?)
        }
        OfNumber::Repeat => {
            let count = b()?;
            Value::List(list_of(decided(integer(Ok(count)))?, |_| a)?)
        }
    })
}
