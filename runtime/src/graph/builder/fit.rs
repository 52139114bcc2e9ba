//! Whether the data of a constant fits its type. It is measured here, and decoded only on demand.

use std::borrow::Cow;

use tosa_tables::rules::Num;
use tosa_tables::text::counted;
use tosa_tables::validate::Element;

use crate::graph::constant::{Storage, hex_byte, little_endian};
use crate::graph::{Constant, Graph, Literal, Scalar, Sign, Type};

/// The elements of a constant, as a file has them. Numbers are little-endian.
pub enum Data<'a> {
    /// It is not in the file.
    Elsewhere,
    /// Every element is this.
    Splat(Literal),
    /// Each element in whole bytes, or elements of less than a byte with no gap between them.
    Bytes(Cow<'a, [u8]>),
    /// The same, as two hexadecimal digits a byte.
    Hex(&'a [u8]),
    /// Either of those, which may also hold one element that stands for all.
    OrSplat(Box<Data<'a>>),
    /// Elements with no gap between them, except that a boolean takes a byte. Padding may follow.
    Padded(&'a [u8]),
    /// Zero, except where the coordinates, one for each dimension, place each of the values.
    Sparse { coordinates: Vec<i64>, values: Box<Data<'a>> },
    /// The reader has found this fault in it.
    Invalid(String),
}

/// The constant that `data` is as a `ty`, or why it is none.
#[inline]
pub fn measure<'a>(
    graph: &Graph<'a>,
    ty: &Type<'a>,
    data: Data<'a>,
) -> Result<Constant<'a>, String> {
    let has_data = !matches!(data, Data::Elsewhere);
    let constant = fit(graph, ty, data)?;
    if has_data { fit_scales(graph, ty).map(|()| constant) } else { Ok(constant) }
}

#[inline]
fn fit<'a>(graph: &Graph<'a>, ty: &Type<'a>, data: Data<'a>) -> Result<Constant<'a>, String> {
    // A type that TOSA lacks, or a size that it does not allow, is a finding of its own.
    if !Scalar::is_known(ty) {
        return Ok(Constant::Opaque);
    }
    let scalar = Scalar::of(graph.tables, ty);
    let count = if matches!(data, Data::Splat(_)) { None } else { ty.count() };
    match (data, count) {
        (Data::Invalid(problem), _) => Err(problem),
        (Data::Splat(literal), _) => match scalar.encode(literal) {
            Some(word) => Ok(Constant::splat(word, scalar, ty)),
            None => {
                let sign = if ty.sign == Sign::Unsigned { "unsigned " } else { "" };
                let (value, name) = (literal.untyped(), ty.element.name(graph.tables));
                Err(format!("the constant holds {value}, which is no {sign}{name} value"))
            }
        },
        (Data::Elsewhere, _) | (_, None) => Ok(Constant::Opaque),
        (Data::Sparse { coordinates, values }, _) => fit_sparse(graph, ty, &coordinates, *values),
        (Data::OrSplat(data), Some(count)) => match only_element(&data, scalar, count) {
            Some(word) => Ok(Constant::splat(word, scalar, ty)),
            None => fit(graph, ty, *data),
        },
        (data, Some(count)) => Ok(match storage(data, scalar, count)? {
            // Zero points and shifts are such, and need no allocation.
            Storage::Bytes(only) if count == 1 && !scalar.is_opaque() => {
                Constant::splat(little_endian(&only), scalar, ty)
            }
            storage => Constant::stored(storage, scalar, ty),
        }),
    }
}

fn fit_sparse<'a>(
    graph: &Graph<'a>,
    ty: &Type<'a>,
    coordinates: &[i64],
    values: Data<'a>,
) -> Result<Constant<'a>, String> {
    let dims = ty.dims.as_deref().unwrap_or_default();
    let places = coordinates.chunks(dims.len().max(1));
    let listed = Type { dims: Some(Box::new([Num::count(places.len())])), ..*ty };
    let values = fit(graph, &listed, values)?;
    if matches!(values, Constant::Opaque) {
        return Ok(values);
    }
    let entry = |(position, place): (usize, &[i64])| {
        let index = place.iter().zip(dims).try_fold(0, |index, (at, size)| {
            let size = size.int().filter(|size| (0..*size).contains(at))?;
            Some(index * size as usize + *at as usize)
        });
        match index.filter(|_| place.len() >= dims.len()) {
            Some(index) => Ok((index, values.word(position).unwrap_or(0))),
            None => Err(format!("the constant has a value at {place:?}, outside its shape")),
        }
    };
    let mut entries = places.enumerate().map(entry).collect::<Result<Vec<_>, _>>()?;
    // As in MLIR, the first value for a place counts.
    entries.sort_by_key(|(index, _)| *index);
    entries.dedup_by_key(|(index, _)| *index);
    Ok(Constant::stored(Storage::Sparse(entries), Scalar::of(graph.tables, ty), ty))
}

#[inline]
fn fit_scales<'a>(graph: &Graph<'a>, ty: &Type<'a>) -> Result<(), String> {
    let Element::Known(element) = ty.element else { return Ok(()) };
    let block = graph.tables[element].block as usize;
    // Part of a block is a finding of its own.
    if block == 1 || !ty.row_length().is_multiple_of(block) {
        return Ok(());
    }
    let scales = graph.scales(ty).len();
    match ty.count().map(|count| count / block) {
        Some(blocks) if blocks != scales => Err(format!(
            "the constant has {}, but its type holds {}",
            counted(scales, "scale"),
            counted(blocks, "block")
        )),
        _ => Ok(()),
    }
}

/// The element that stands for all, if `data` is no more than that.
fn only_element(data: &Data<'_>, scalar: Scalar, count: usize) -> Option<u64> {
    let bytes = match data {
        Data::Bytes(bytes) if bytes.len() == scalar.bytes() => bytes.to_vec(),
        Data::Hex(digits) if digits.len() == 2 * scalar.bytes() => unhex(digits),
        _ => return None,
    };
    // MLIR 22 packs eight booleans into that byte, and later releases do not.
    let may_be_packed = scalar.bits == 1 && count <= 8 && bytes != [1];
    (!may_be_packed).then(|| little_endian(&bytes))
}

fn unhex(digits: &[u8]) -> Vec<u8> {
    digits.chunks_exact(2).map(hex_byte).collect()
}

fn storage(data: Data<'_>, scalar: Scalar, count: usize) -> Result<Storage<'_>, String> {
    let whole = count.saturating_mul(scalar.bytes());
    let packed = count.saturating_mul(scalar.bits.into()).div_ceil(8);
    let is_small = scalar.bits < 8;
    let (found, needed) = match data {
        Data::Bytes(bytes) if bytes.len() == whole => return Ok(Storage::Bytes(bytes)),
        Data::Bytes(bytes) if is_small && bytes.len() == packed => {
            return Ok(Storage::Packed(bytes));
        }
        Data::Hex(digits) if digits.len() / 2 == whole => return Ok(Storage::Hex(digits)),
        Data::Hex(digits) if is_small && digits.len() / 2 == packed => {
            return Ok(Storage::Packed(unhex(digits).into()));
        }
        Data::Padded(bytes) if is_small && scalar.bits > 1 => match bytes.get(..packed) {
            Some(bytes) => return Ok(Storage::Packed(bytes.into())),
            None => (bytes.len(), packed),
        },
        Data::Padded(bytes) => match bytes.get(..whole) {
            Some(bytes) => return Ok(Storage::Bytes(bytes.into())),
            None => (bytes.len(), whole),
        },
        Data::Bytes(bytes) => (bytes.len(), whole),
        Data::Hex(digits) => (digits.len() / 2, whole),
        _ => (0, whole),
    };
    Err(format!("the constant has {} of data, but its type needs {needed}", counted(found, "byte")))
}
