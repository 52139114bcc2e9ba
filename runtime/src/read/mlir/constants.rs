//! `dense`, `dense_resource` and `sparse` constants.

use tosa_tables::rules::Num;
use tosa_tables::tables::Tables;

use super::cursor::{Cursor, Parsed, site_at};
use super::resources::Resources;
use super::types::Types;
use super::{dialects, literals};
use crate::graph::{Builder, Data, Scalar, Type, TypeRef, Value};

/// Reads what follows `keyword`: `<DATA> : TYPE`, or `<TYPE : DATA>`.
pub fn read<'a>(
    keyword: &[u8],
    cursor: &mut Cursor<'a>,
    types: &mut Types<'a>,
    resources: &mut Resources<'a>,
    builder: &mut Builder<'a>,
) -> Parsed<Value> {
    let opening = cursor.position;
    cursor.expect(b'<')?;
    // Up to LLVM 15, a constant that was left out.
    if keyword == b"opaque" {
        *cursor = Cursor::at(cursor.text, opening);
        cursor.skip_brackets()?;
        let ty = type_after_data(cursor, types, builder)?;
        return Ok(builder.constant(ty, Data::Elsewhere));
    }
    if keyword == b"dense_resource" {
        let name = cursor.word_or_string()?;
        cursor.expect(b'>')?;
        let ty = type_after_data(cursor, types, builder)?;
        return Ok(resources.constant(name, ty, builder));
    }
    if keyword == b"dense"
        && let Some(data) = untyped_data(cursor)?
    {
        let ty = type_after_data(cursor, types, builder)?;
        return Ok(builder.constant(ty, data));
    }
    // The type says how to store the elements, so they are first stepped over to find it.
    let is_type_first =
        cursor.peek() == b'!' || matches!(cursor.peek_word(), b"tensor" | b"vector" | b"memref");
    let first = is_type_first.then(|| constant_type(cursor, types, builder)).transpose()?;
    if is_type_first {
        cursor.expect(b':')?;
    }
    let body = *cursor;
    match memchr::memchr3(b'>', b'"', b'/', body.rest()) {
        Some(end) if body.rest()[end] == b'>' => _ = cursor.take(end + 1),
        _ => {
            *cursor = Cursor::at(cursor.text, opening);
            cursor.skip_brackets()?;
        }
    }
    let ty = first.map_or_else(|| type_after_data(cursor, types, builder), Ok)?;
    let data = typed_data(body, builder.tables, &builder[ty], keyword == b"sparse")?;
    Ok(builder.constant(ty, data))
}

/// Reads `"0x..."` or one number, and the `>` after it. These can be read before their type.
#[inline(always)]
fn untyped_data<'a>(cursor: &mut Cursor<'a>) -> Parsed<Option<Data<'a>>> {
    match cursor.peek() {
        b'"' => {
            let data = literals::hex_data(literals::hex_string(cursor)?);
            cursor.expect(b'>').map(|()| Some(data))
        }
        b'0'..=b'9' | b'-' => {
            let start = cursor.position;
            if let Ok(splat) = literals::literal(cursor)
                && cursor.eat(b'>')
            {
                return Ok(Some(Data::Splat(splat)));
            }
            *cursor = Cursor::at(cursor.text, start);
            Ok(None)
        }
        _ => Ok(None),
    }
}

#[inline]
fn type_after_data<'a>(
    cursor: &mut Cursor<'a>,
    types: &mut Types<'a>,
    builder: &mut Builder<'a>,
) -> Parsed<TypeRef> {
    cursor.expect(b':')?;
    constant_type(cursor, types, builder)
}

fn constant_type<'a>(
    cursor: &mut Cursor<'a>,
    types: &mut Types<'a>,
    builder: &mut Builder<'a>,
) -> Parsed<TypeRef> {
    let stated = types.read_like(None, cursor, builder)?;
    dialects::constant_type(builder, stated.ty, site_at(stated.span.start))
}

/// The elements at `at`, up to the `>` that ends the constant.
fn typed_data<'a>(
    mut at: Cursor<'a>,
    tables: &'static Tables,
    ty: &Type<'a>,
    is_sparse: bool,
) -> Parsed<Data<'a>> {
    // Strings and complex numbers have a grammar of their own, and TOSA has neither.
    if !Scalar::is_known(ty) {
        return Ok(Data::Elsewhere);
    }
    let mut coordinates = Vec::new();
    if is_sparse && at.peek() != b'>' {
        let sizes = literals::nested_lists(&mut at, |at| {
            literals::literal(at).map(|place| coordinates.push(place.untyped().int().unwrap_or(-1)))
        })?;
        // A bare number is one place, with that coordinate on every axis.
        if sizes.is_some_and(|sizes| sizes.is_empty()) {
            coordinates
                .resize(ty.dims.as_ref().map_or(1, |dims| dims.len().max(1)), coordinates[0]);
        }
        at.expect(b',')?;
    }
    let (data, sizes) = literals::elements(&mut at, Scalar::of(tables, ty))?;
    at.expect(b'>')?;
    if is_sparse {
        return Ok(Data::Sparse { coordinates, values: Box::new(data) });
    }
    let has_elements = ty.count().is_some_and(|count| count > 0);
    if let (Some(sizes), Some(dims), true) = (sizes, &ty.dims, has_elements)
        && !sizes.iter().map(|size| Num::count(*size)).eq(dims.iter().copied())
    {
        let shown = ty.view(tables);
        let problem = format!("the constant lists {sizes:?} values, but its type is {shown}");
        return Ok(Data::Invalid(problem));
    }
    Ok(data)
}
