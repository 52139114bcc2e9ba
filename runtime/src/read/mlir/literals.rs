//! Numbers, and the nested lists and hexadecimal strings that hold a constant's elements.

use super::brackets;
use super::cursor::{Cursor, Parsed, whole_number};
use crate::graph::{Data, Literal, Scalar};
use crate::limits;

/// A number, `true` or `false`.
#[inline(always)]
pub fn literal(cursor: &mut Cursor<'_>) -> Parsed<Literal> {
    match cursor.plain_integer() {
        Some(value) => Ok(Literal::Int(value.into())),
        None => other_literal(cursor),
    }
}

fn other_literal(cursor: &mut Cursor<'_>) -> Parsed<Literal> {
    let start = cursor.position;
    let is_negative = cursor.eat(b'-');
    let sign = if is_negative { -1 } else { 1 };
    let literal = match cursor.literal_text() {
        b"true" if !is_negative => Some(Literal::Bool(true)),
        b"false" if !is_negative => Some(Literal::Bool(false)),
        [b'0', b'x', digits @ ..] => whole_number(digits, 16).map(|bits| match sign {
            1 => Literal::Bits(bits),
            _ => Literal::Int(-i128::from(bits)),
        }),
        digits => match whole_number(digits, 10) {
            Some(value) => Some(Literal::Int(sign * i128::from(value))),
            None => float(digits).map(|value| Literal::Float(sign as f64 * value)),
        },
    };
    literal.ok_or_else(|| Cursor::at(cursor.text, start).expected("a number"))
}

/// The digits of a string `"0x..."`, or what is wrong with it.
pub fn hex_string<'a>(cursor: &mut Cursor<'a>) -> Parsed<Result<&'a [u8], &'static str>> {
    if let Some(rest) = cursor.rest().strip_prefix(b"\"0x") {
        let length = hex_length(rest);
        if rest.get(length) == Some(&b'"') && length.is_multiple_of(2) {
            cursor.take(length + 4);
            return Ok(Ok(&rest[..length]));
        }
    }
    cursor.string().map(|_| Err("the constant's data must be `0x` and pairs of hexadecimal digits"))
}

fn float(digits: &[u8]) -> Option<f64> {
    str::from_utf8(digits).ok().filter(|text| !text.starts_with('-'))?.parse().ok()
}

/// How many hexadecimal digits `text` starts with. Weights are most of a file, so this takes them a
/// chunk at a time, with no branch in between, which the compiler turns into vector instructions.
fn hex_length(text: &[u8]) -> usize {
    const CHUNK: usize = 128;
    let is_digit =
        |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6);
    let is_all_digits =
        |chunk: &&[u8; CHUNK]| chunk.iter().fold(true, |all, byte| all & is_digit(*byte));
    let whole = CHUNK * text.as_chunks().0.iter().take_while(is_all_digits).count();
    whole + text[whole..].iter().take_while(|byte| is_digit(**byte)).count()
}

/// Reads `[[1, 2], [3, 4]]`, and calls `element` at each element. Returns the sizes, or `None` if
/// lists side by side differ in length or in depth.
pub fn nested_lists<'a>(
    cursor: &mut Cursor<'a>,
    mut element: impl FnMut(&mut Cursor<'a>) -> Parsed<()>,
) -> Parsed<Option<Vec<usize>>> {
    let (mut sizes, mut counts): (Vec<Option<usize>>, Vec<usize>) = (Vec::new(), Vec::new());
    let (mut rank, mut is_even) = (None, true);
    loop {
        while cursor.peek() == b'[' {
            if counts.len() == limits::NESTING {
                return brackets::too_deep(cursor.position);
            }
            cursor.take(1);
            counts.push(0);
        }
        sizes.resize(sizes.len().max(counts.len()), None);
        is_even &= *rank.get_or_insert(counts.len()) == counts.len();
        let mut has_item = counts.last() != Some(&0) || cursor.peek() != b']';
        if has_item {
            element(cursor)?;
        }
        let mut is_innermost = true;
        while let Some(count) = counts.last_mut() {
            *count += usize::from(has_item);
            if cursor.eat(b',') {
                if !is_innermost || cursor.peek() == b'[' {
                    break;
                }
                element(cursor)?;
                continue;
            }
            is_innermost = false;
            cursor.expect(b']')?;
            let count = *count;
            counts.pop();
            is_even &= *sizes[counts.len()].get_or_insert(count) == count;
            has_item = true;
        }
        if counts.is_empty() {
            return Ok(is_even.then(|| sizes.into_iter().flatten().collect()));
        }
    }
}

/// One element. Where the constant's type comes first, each states its own type again.
#[inline(always)]
pub fn typed_literal(cursor: &mut Cursor<'_>) -> Parsed<Literal> {
    let literal = literal(cursor)?;
    if cursor.eat(b':') {
        cursor.type_name();
    }
    Ok(literal)
}

/// The elements at `cursor`, and their sizes if they are listed.
pub fn elements<'a>(
    cursor: &mut Cursor<'a>,
    scalar: Scalar,
) -> Parsed<(Data<'a>, Option<Vec<usize>>)> {
    match cursor.peek() {
        b'>' => return Ok((Data::Bytes([][..].into()), None)),
        b'"' => return Ok((hex_data(hex_string(cursor)?), None)),
        b'[' => {}
        _ => return Ok((Data::Splat(typed_literal(cursor)?), None)),
    }
    let (mut bytes, mut invalid) = (Vec::with_capacity(40), None);
    let sizes = nested_lists(cursor, |cursor| {
        let literal = typed_literal(cursor)?;
        match scalar.encode(literal) {
            Some(word) => {
                // Copying a whole word needs no call.
                bytes.extend_from_slice(&word.to_le_bytes());
                bytes.truncate(bytes.len() - 8 + scalar.bytes());
            }
            None => invalid = invalid.or(Some(literal)),
        }
        Ok(())
    })?;
    Ok(match (invalid, sizes) {
        // The builder says why this one does not fit.
        (Some(literal), _) => (Data::Splat(literal), None),
        (_, None) => (Data::Invalid("the constant's lists differ in length or depth".into()), None),
        (None, sizes) => (Data::Bytes(bytes.into()), sizes),
    })
}

pub fn hex_data<'a>(digits: Result<&'a [u8], &str>) -> Data<'a> {
    match digits {
        Ok(digits) => Data::OrSplat(Box::new(Data::Hex(digits))),
        Err(problem) => Data::Invalid(problem.to_owned()),
    }
}
