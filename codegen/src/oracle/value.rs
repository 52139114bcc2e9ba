//! The values of the rule language, and the ways in which an expression can lack one.

use std::rc::Rc;

use crate::model::{Holder, Number, TypeId};

#[derive(Clone, PartialEq)]
pub enum Value {
    Number(Number),
    Truth(bool),
    List(List),
    Type(TypeId),
    /// The value of an enum: its name and its number.
    Choice(Rc<str>, i64),
    /// It may be absent.
    Tensor(Holder, usize),
    /// All that these hold.
    Tensors(Vec<Holder>),
    Graph(usize),
}

/// An item may lack a value where its list has a length.
pub type List = Rc<[Outcome<Number>]>;

/// Why an expression has no value. Of two, the later one prevails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The case does not fix it.
    Unknown,
    Undefined,
    /// The oracle cannot tell: it would take too long, or more than the one operation.
    Undecided,
}

pub type Outcome<T = Value> = Result<T, Gap>;

/// Both values, or the gap that prevails.
pub fn both<A, B>(a: Outcome<A>, b: Outcome<B>) -> Outcome<(A, B)> {
    match (a, b) {
        (Err(a), Err(b)) => Err(a.max(b)),
        (a, b) => Ok((a?, b?)),
    }
}

/// For a list's length or a position in it. Where that is unknown, the validator may still know
/// some items of the list, which the oracle does not follow.
pub fn decided<T>(outcome: Outcome<T>) -> Outcome<T> {
    outcome.map_err(|gap| if gap == Gap::Unknown { Gap::Undecided } else { gap })
}

/// `&&` over any number of conditions: false if one is, whatever the others are.
pub fn all(conditions: impl IntoIterator<Item = Outcome<bool>>) -> Outcome<bool> {
    let mut worst = None;
    for condition in conditions {
        if condition == Ok(false) {
            return Ok(false);
        }
        worst = worst.max(condition.err());
    }
    worst.map_or(Ok(true), Err)
}

pub fn any(conditions: impl IntoIterator<Item = Outcome<bool>>) -> Outcome<bool> {
    Ok(!all(conditions.into_iter().map(|condition| Ok(!condition?)))?)
}

/// `||`: true if either side is. Otherwise a gap on the left hides one on the right.
pub fn or(left: Outcome<bool>, right: impl FnOnce() -> Outcome<bool>) -> Outcome<bool> {
    match left {
        Ok(true) => left,
        Ok(false) => right(),
        Err(_) => match right() {
            right @ (Ok(true) | Err(Gap::Undecided)) => right,
            _ => left,
        },
    }
}

/// An integer, or undefined for none.
pub fn defined(value: Option<i64>) -> Outcome<Number> {
    value.map(Number::Int).ok_or(Gap::Undefined)
}

/// Arithmetic on a float is unknown.
pub fn integer(number: Outcome<Number>) -> Outcome<i64> {
    match number? {
        Number::Int(value) => Ok(value),
        Number::Float(_) => Err(Gap::Unknown),
    }
}

macro_rules! sorts {
    ($($variant:ident($ty:ty) $getter:ident,)*) => {
        $(impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*

        /// An outcome as that of its sort, which the compiler has checked.
        pub trait Sorted {
            $(fn $getter(&self) -> Outcome<$ty>;)*
        }

        impl Sorted for Outcome {
            $(fn $getter(&self) -> Outcome<$ty> {
                match self.clone()? {
                    Value::$variant(value) => Ok(value),
                    _ => unreachable!("the sorts have been checked"),
                }
            })*
        }
    };
}
sorts! {
    Number(Number) number,
    Truth(bool) truth,
    List(List) list,
    Type(TypeId) ty,
    Tensors(Vec<Holder>) holders,
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Number(Number::Int(value))
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        (count as i64).into()
    }
}
