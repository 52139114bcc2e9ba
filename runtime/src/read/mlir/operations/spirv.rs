//! The grammar of the SPIR-V dialect, whose graphs hold TOSA's operators under other names.

use tosa_tables::tables::SpirvFormat;
use tosa_tables::text::counted;

use super::Head;
use crate::graph::{Attribute, TypeRef, ValueId};
use crate::read::mlir::cursor::{Cursor, Parsed, error_at};
use crate::read::mlir::parser::{Parser, miscount};
use crate::read::mlir::types::{Stated, spirv_is_read_only};
use crate::read::mlir::values::Use;
use crate::read::spirv::Translation;
use crate::read::spirv::dialect::{ConstantForm, begin_operation};

/// Reads the operation that has `name` after the dialect's prefix. If there is none of that name,
/// notes a finding, reads nothing and returns false.
pub fn operation<'a>(
    parser: &mut Parser<'a, '_>,
    head: &Head<'a>,
    format: &'static SpirvFormat,
    name: &[u8],
) -> Parsed<bool> {
    if parser.mentions.is_some() {
        return spirv_is_read_only(head.name_start);
    }
    let Some(entry) = begin_operation(parser.builder, format, name, head.site())? else {
        return Ok(false);
    };
    let operands = arguments(parser, head)?;
    let result = signature(parser, head, &operands)?;
    parser.builder.extend_site(parser.cursor.last_end);
    let value = only_result(parser, head, result.ty, true)?;
    let Parser { cursor, builder, types, .. } = parser;
    let members = match builder.operation().operator.outputs {
        [_] => Vec::new(),
        _ => types.struct_members(Cursor::at(cursor.text, result.span.start), builder)?,
    };
    Translation { builder, format, entry }.end_bundled(&operands, value, &members).map(|()| true)
}

/// `axis = 0, %a, %b {attributes}`, or `(%a, %b) <{axis = 0 : i32}> {attributes}`.
fn arguments<'a>(parser: &mut Parser<'a, '_>, head: &Head<'a>) -> Parsed<Vec<(ValueId, Use<'a>)>> {
    if head.is_generic {
        parser.cursor.expect(b'(')?;
    } else {
        while let name @ [_, ..] = parser.cursor.word() {
            parser.cursor.expect(b'=')?;
            parser.operation_attribute(name, true, &mut Default::default())?;
            parser.cursor.expect(b',')?;
        }
    }
    let (mut operands, mut has_more) = (Vec::new(), parser.cursor.peek() == b'%');
    while has_more {
        operands.push(parser.used_value()?);
        has_more = parser.cursor.eat(b',');
    }
    if head.is_generic {
        parser.cursor.expect(b')')?;
    }
    parser.properties_and_attributes(|parser, name, has_value| {
        parser.operation_attribute(name, has_value, &mut Default::default())
    })?;
    Ok(operands)
}

/// `: A, B -> R`, or `: (A, B) -> R`. Returns `R`.
fn signature(
    parser: &mut Parser<'_, '_>,
    head: &Head<'_>,
    operands: &[(ValueId, Use<'_>)],
) -> Parsed<Stated> {
    let Parser { cursor, builder, types, .. } = parser;
    let first_type = types.stack.len();
    cursor.expect(b':')?;
    if cursor.peek() == b'(' {
        types.push_tuple(cursor, builder)?;
    } else {
        types.push_list(cursor, builder)?;
    }
    let types = types.stack.split_off(first_type);
    if types.len() != operands.len() {
        return miscount(head.name_start, "has", operands.len(), "operand", types.len());
    }
    for ((value, _), stated) in operands.iter().zip(types) {
        builder.state_type(*value, stated.ty);
    }
    result_type(parser)
}

/// `-> R`, or `-> (R)`.
fn result_type(parser: &mut Parser<'_, '_>) -> Parsed<Stated> {
    if !parser.cursor.eat_marks(b"->") {
        return Err(parser.cursor.expected("`->` and the type of the result"));
    }
    let is_parenthesized = parser.cursor.eat(b'(');
    let result = parser.ty()?;
    if is_parenthesized { parser.cursor.expect(b')').map(|()| result) } else { Ok(result) }
}

/// An operation of SPIR-V has one result.
fn only_result(
    parser: &mut Parser<'_, '_>,
    head: &Head<'_>,
    ty: TypeRef,
    is_judged: bool,
) -> Parsed<ValueId> {
    match head.named_results {
        0 => Ok(parser.builder.fresh(ty)),
        1 => {
            let definition = parser.result_names[head.first_result_name];
            Ok(parser.values.define(definition, ty, is_judged, parser.builder))
        }
        named => Err(error_at(
            head.start,
            format!("this names {} but has one", counted(named, "result")),
        )),
    }
}

/// Like `arith.constant`, the dialect's constants feed TOSA's operations and are not judged.
pub fn constant(parser: &mut Parser<'_, '_>, head: &Head<'_>, form: ConstantForm) -> Parsed<()> {
    parser.builder.set_subject("", head.site());
    let (value, ty) =
        if head.is_generic { generic_constant(parser)? } else { custom_constant(parser, form)? };
    let constant = form.constant(parser.builder, value, ty);
    let result = only_result(parser, head, ty, false)?;
    parser.builder.make_constant(result, constant);
    Ok(())
}

/// `() <{value = ...}> : () -> T`
fn generic_constant<'a>(parser: &mut Parser<'a, '_>) -> Parsed<(Attribute<'a>, TypeRef)> {
    let mut value = Attribute::Absent;
    b"()".iter().try_for_each(|mark| parser.cursor.expect(*mark))?;
    parser.properties_and_attributes(|parser, name, has_value| match name {
        b"value" if has_value => parser.attribute().map(|read| value = read),
        _ => parser.cursor.skip_value(),
    })?;
    b":()".iter().try_for_each(|mark| parser.cursor.expect(*mark))?;
    Ok((value, result_type(parser)?.ty))
}

fn custom_constant<'a>(
    parser: &mut Parser<'a, '_>,
    form: ConstantForm,
) -> Parsed<(Attribute<'a>, TypeRef)> {
    let mut value = Attribute::Absent;
    match form {
        ConstantForm::Listed => value = parser.attribute()?,
        ConstantForm::Repeated => {
            parser.cursor.expect(b'[')?;
            value = parser.attribute()?;
            parser.cursor.expect(b']')?;
        }
        ConstantForm::External if parser.cursor.eat_word(b"id") => {
            parser.cursor.expect(b'=')?;
            parser.cursor.literal_text();
        }
        ConstantForm::External => {}
    }
    parser.cursor.skip_dictionary()?;
    let ty = match value {
        _ if parser.cursor.eat(b':') => parser.ty()?.ty,
        Attribute::Tensor(tensor) => tensor.ty,
        Attribute::Number(_, ty) => ty,
        _ => TypeRef::UNSTATED,
    };
    Ok((value, ty))
}
