//! The operations that give a graph its constants and its outputs, or a value another type:
//! `arith.constant`, `return`, `tosa.yield` and `tensor.cast`. Each is read in either form.

use super::Head;
use crate::graph::{Attribute, Run, Value};
use crate::read::mlir::cursor::{Cursor, Parsed};
use crate::read::mlir::parser::{Parser, miscount};
use crate::read::mlir::{Span, dialects};

pub fn yielded_values(parser: &mut Parser<'_, '_>, head: &Head<'_>) -> Parsed<()> {
    parser.builder.set_subject("yield", head.site());
    outputs(parser, head, true).map(drop)
}

/// The types of a `return` are the host function's, and are not judged.
pub fn returned_values(parser: &mut Parser<'_, '_>, head: &Head<'_>) -> Parsed<()> {
    parser.builder.set_subject("", head.site());
    let returned = outputs(parser, head, false)?;
    if let Some(function) = parser.mentions.as_mut().and_then(|all| all.functions.last_mut()) {
        function.returns.push(returned);
    }
    Ok(())
}

/// Reads the scope's outputs. Returns them, and where their types are stated.
fn outputs(
    parser: &mut Parser<'_, '_>,
    head: &Head<'_>,
    is_judged: bool,
) -> Parsed<(Run, Vec<Span>)> {
    let first_type = parser.types.stack.len();
    let is_parenthesized = head.is_generic && parser.cursor.eat(b'(');
    parser.cursor.skip_dictionary()?;
    parser.builder.begin_outputs();
    while parser.cursor.peek() == b'%' {
        let (value, used) = parser.used_value()?;
        parser.builder.output(value, &used);
        if let Some(mentions) = &mut parser.mentions {
            let link = parser.builder.scope().outputs.range().end - 1;
            mentions.operand_names.insert(link, used.span);
        }
        if !parser.cursor.eat(b',') {
            break;
        }
    }
    let Parser { cursor, builder, types, .. } = parser;
    if is_parenthesized {
        cursor.expect(b')')?;
    }
    cursor.skip_dictionary()?;
    let values = builder.scope().outputs;
    if head.is_generic {
        cursor.expect(b':')?;
        types.push_signature(cursor, builder)?;
    } else if values.len() > 0 {
        cursor.expect(b':')?;
        types.push_list(cursor, builder)?;
    } else {
        // LLVM prints the colon even when no type follows.
        cursor.eat(b':');
    }
    parser.state_types(values, first_type..parser.types.stack.len(), head.name_start, is_judged)?;
    Ok((values, parser.types.stack.drain(first_type..).map(|stated| stated.span).collect()))
}

/// `%a : A to B`, or `(%a) : (A) -> B`.
pub fn cast(parser: &mut Parser<'_, '_>, head: &Head<'_>) -> Parsed<()> {
    let first_type = parser.types.stack.len();
    parser.cursor.eat(b'(');
    let (from, _) = parser.used_value()?;
    let Parser { cursor, builder, types, .. } = parser;
    cursor.eat(b')');
    cursor.skip_dictionary()?;
    cursor.expect(b':')?;
    if head.is_generic {
        types.push_signature(cursor, builder)?;
    } else {
        types.push_tuple(cursor, builder)?;
        cursor.word();
        types.push_tuple(cursor, builder)?;
    }
    let types = types.stack.split_off(first_type);
    let [before, after] = &types[..] else {
        return miscount(head.start, "has", 2, "value", types.len());
    };
    parser.builder.assume_type(from, before.ty);
    parser.mention_type(from, before);
    if let Some(to) = parser.define_foreign_results(head.first_result_name, after.ty) {
        parser.builder.set_subject("", head.site());
        parser.builder.cast(from, to);
        parser.mention_type(to, after);
        if let Some(mentions) = &mut parser.mentions {
            parser.cursor.skip_location()?;
            mentions.defined_at.insert(to.index(), (parser.cursor.last_end, head.start));
        }
    }
    Ok(())
}

/// Reads an `arith.constant` to the end of its value, and returns what is known of its result.
pub fn constant(parser: &mut Parser<'_, '_>, head: &Head<'_>) -> Parsed<Value> {
    let mut value = Attribute::Other;
    if head.is_generic {
        b"()".iter().try_for_each(|mark| parser.cursor.expect(*mark))?;
        parser.properties_and_attributes(|parser, name, has_value| {
            if name == b"value" && has_value && may_be_tensor(&parser.cursor) {
                value = parser.attribute()?;
            }
            parser.cursor.skip_value()
        })?;
    } else {
        parser.cursor.skip_dictionary()?;
        if may_be_tensor(&parser.cursor) {
            value = parser.attribute()?;
        }
    }
    Ok(dialects::foreign_constant(parser.builder, value))
}

/// Any other constant is no operand of TOSA's, and is only stepped over.
fn may_be_tensor(cursor: &Cursor<'_>) -> bool {
    cursor.peek() == b'#' || matches!(cursor.peek_word(), b"dense" | b"dense_resource" | b"sparse")
}
