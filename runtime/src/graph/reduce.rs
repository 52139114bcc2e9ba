//! Reduces a stored constant along an axis, in one pass over its data.
//!
//! Any number of operations may share a constant, and each may ask for another reduction of it. So
//! the extremes of every reduction are kept, which is all that most rules want, but whole results
//! only while they take less memory than the constant does.

use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use tosa_tables::rules::{Along, Num, Reduction};

use super::Scalar;
use super::constant::{Storage, Stored, hex_byte};

/// How many whole results of one constant are kept.
const MOST_KEPT: usize = 4;
/// A result of fewer elements is as quick to compute again as to look up.
const LEAST_ELEMENTS_KEPT: usize = MOST_KEPT * size_of::<Num>();

/// What has been computed of one constant.
#[derive(Default)]
pub(super) struct Reductions(Mutex<Known>);

#[derive(Default)]
struct Known {
    extremes: HashMap<Along, Option<(Num, Num)>>,
    whole: Vec<(Along, Reduced)>,
}

impl Reductions {
    pub fn at(&self, stored: &Stored<'_>, along: Along, index: usize) -> Num {
        let is_sparse = matches!(stored.storage, Storage::Sparse(_));
        if !is_sparse && along.outer * along.inner < LEAST_ELEMENTS_KEPT {
            return walk(stored, along, index);
        }
        let whole = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner).whole;
        if let Some((_, reduced)) = whole.iter().find(|(known, _)| *known == along) {
            return reduced.at(index);
        }
        if whole.len() == MOST_KEPT {
            if !is_sparse {
                return walk(stored, along, index);
            }
            // The zeros of a sparse constant are too many to walk.
            whole.remove(0);
        }
        let reduced = Reduced::of(stored, along);
        let result = reduced.at(index);
        whole.push((along, reduced));
        result
    }

    /// `None` for a sparse constant, whose axis may be too long to have extremes.
    pub fn extremes(&self, stored: &Stored<'_>, along: Along) -> Option<(Num, Num)> {
        if matches!(stored.storage, Storage::Sparse(_)) {
            return None;
        }
        let extremes = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner).extremes;
        *extremes.entry(along).or_insert_with(|| match of_narrow_integers(stored, along) {
            Some(results) => {
                let least = results.iter().copied().min().map(Num::Int);
                least.zip(results.iter().copied().max().map(Num::Int))
            }
            None => (0..along.size)
                .map(|index| walk(stored, along, index))
                .map(|result| (result, result))
                .reduce(|(least, greatest), (it, _)| (least.least(it), greatest.greatest(it))),
        })
    }
}

fn walk(stored: &Stored<'_>, along: Along, index: usize) -> Num {
    along.walk(index, |at| stored.get(at).unwrap_or(Num::Unknown))
}

/// The result for each index of the axis.
enum Reduced {
    Dense(Vec<Num>),
    /// For the indices that have an entry, and for all others.
    Sparse(HashMap<usize, Num>, Num),
}

impl Reduced {
    fn of(stored: &Stored<'_>, along: Along) -> Self {
        match &stored.storage {
            Storage::Sparse(entries) => Self::of_entries(entries, stored.scalar, along),
            _ => Self::Dense(match of_narrow_integers(stored, along) {
                Some(results) => results.into_iter().map(Num::Int).collect(),
                None => (0..along.size).map(|index| walk(stored, along, index)).collect(),
            }),
        }
    }

    fn of_entries(entries: &[(usize, u64)], scalar: Scalar, along: Along) -> Self {
        let zero = scalar.decode(0);
        let (reduction, each) = (along.reduction, along.outer * along.inner);
        let mut groups: HashMap<usize, (Num, usize)> = HashMap::new();
        for &(at, word) in entries {
            let value = reduction.of_run(scalar.decode(word), 1);
            groups
                .entry(at / along.inner % along.size)
                .and_modify(|(so_far, count)| {
                    (*so_far, *count) = (reduction.merge(*so_far, value), *count + 1)
                })
                .or_insert((value, 1));
        }
        let with_zeros =
            |(index, (value, count)): (usize, (Num, usize))| match each.saturating_sub(count) {
                0 => (index, value),
                zeros => (index, reduction.merge(value, reduction.of_run(zero, zeros))),
            };
        Self::Sparse(groups.into_iter().map(with_zeros).collect(), reduction.of_run(zero, each))
    }

    fn at(&self, index: usize) -> Num {
        match self {
            Self::Dense(results) => results.get(index).copied().unwrap_or(Num::Unknown),
            Self::Sparse(results, rest) => *results.get(&index).unwrap_or(rest),
        }
    }
}

/// Weights are integers of one or two bytes. No sum of those can overflow, so the loop has no test.
fn of_narrow_integers(stored: &Stored<'_>, along: Along) -> Option<Vec<i64>> {
    let (mask, sign) = stored.scalar.narrow_integer()?;
    let decode =
        move |low: u8, high: u8| (i32::from(u16::from_le_bytes([low, high])) & mask ^ sign) - sign;
    match (&stored.storage, stored.scalar.bytes()) {
        (Storage::Bytes(bytes), 1) => reduce(bytes, along, |&[byte]| decode(byte, 0)),
        (Storage::Bytes(bytes), 2) => reduce(bytes, along, |&[low, high]| decode(low, high)),
        (Storage::Hex(digits), 1) => reduce::<2>(digits, along, |pair| decode(hex_byte(pair), 0)),
        (Storage::Hex(digits), 2) => {
            reduce::<4>(digits, along, |pairs| decode(hex_byte(pairs), hex_byte(&pairs[2..])))
        }
        _ => None,
    }
}

fn reduce<const WIDTH: usize>(
    data: &[u8],
    along: Along,
    decode: impl Fn(&[u8; WIDTH]) -> i32,
) -> Option<Vec<i64>> {
    let elements = data.as_chunks().0.get(..along.outer * along.size * along.inner)?;
    let value = |element: &[u8; WIDTH]| i64::from(decode(element));
    Some(match along.reduction {
        Reduction::Sum => fold(elements, along, 0, |sum, element| sum + value(element)),
        Reduction::AbsSum(zero_point) => {
            let zero_point =
                i32::try_from(zero_point).ok().filter(|point| point.unsigned_abs() <= 1 << 16)?;
            let distance = |element| i64::from((decode(element) - zero_point).unsigned_abs());
            fold(elements, along, 0, |sum, element| sum + distance(element))
        }
        Reduction::Least => {
            fold(elements, along, i64::MAX, |least, element| least.min(value(element)))
        }
        Reduction::Greatest => {
            fold(elements, along, i64::MIN, |most, element| most.max(value(element)))
        }
    })
}

fn fold<'e, T>(
    elements: &'e [T],
    along: Along,
    start: i64,
    step: impl Fn(i64, &'e T) -> i64,
) -> Vec<i64> {
    let mut results = vec![start; along.size];
    for slab in elements.chunks_exact(along.size * along.inner) {
        if along.inner == 1 {
            results
                .iter_mut()
                .zip(slab)
                .for_each(|(result, element)| *result = step(*result, element));
        } else {
            for (result, run) in results.iter_mut().zip(slab.chunks_exact(along.inner)) {
                *result = run.iter().fold(*result, &step);
            }
        }
    }
    results
}
