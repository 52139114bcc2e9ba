//! Numbers and `dense` constants, in forms that every release of MLIR reads back to the same bits.

use std::io::{self, Write};

use tosa_tables::rules::Num;
use tosa_tables::tables::TypeClass;
use tosa_tables::validate::Element;

use super::commas;
use super::types::{element_name, write_tensor_type};
use crate::graph::{Contents, Graph, Literal, Scalar, Type, Value};
use crate::limits;
use crate::report::diagnostic::Site;
use crate::write::{Written, contents, refusal};

/// A longer constant is written in hexadecimal, as MLIR does.
const LONGEST_LIST: usize = 100;

/// `dense<...> : tensor<...>`
pub fn write_constant(
    out: &mut impl Write,
    graph: &Graph<'_>,
    value: Value,
    site: Site,
) -> Written {
    let (ty, contents) = (&graph[value.ty], contents(graph, value, site)?);
    let (dims, scalar) = (ty.dims.as_deref().unwrap_or_default(), contents.scalar);
    if !contents.is_dense()
        && contents.splat().is_none()
        && contents.count > limits::SPARSE_ELEMENTS
    {
        let what = "the size of this sparse constant";
        return Err(refusal(site, limits::exceeded(what, limits::SPARSE_ELEMENTS), None));
    }
    if matches!(ty.element, Element::Known(id) if graph.tables[id].class == TypeClass::BlockScaled)
    {
        return Ok(write_block_scaled(out, graph, ty, contents)?);
    }
    out.write_all(b"dense<")?;
    // Releases differ in how they pack elements of less than a byte in hexadecimal.
    let is_listed =
        contents.count <= LONGEST_LIST || scalar.bits == 1 || ty.view(graph.tables).is_shape();
    match contents.splat().or((contents.count == 1).then(|| contents.word(0))) {
        _ if contents.count == 0 => {}
        // MLIR has no literal for these, only their bytes.
        Some(word) if scalar.is_opaque() => {
            out.write_all(b"\"0x")?;
            Hex(out).write_all(&word.to_le_bytes()[..scalar.bytes()])?;
            out.write_all(b"\"")?;
        }
        Some(word) => write_literal(out, scalar, word)?,
        None if is_listed && !scalar.is_opaque() => {
            write_lists(out, dims, contents, |out, word| write_literal(out, scalar, word))?
        }
        None => {
            out.write_all(b"\"0x")?;
            match contents.hex() {
                Some(digits) => out.write_all(digits)?,
                None => contents.write(&mut Hex(out), 8 * scalar.bytes())?,
            }
            out.write_all(b"\"")?;
        }
    }
    out.write_all(b"> : ")?;
    Ok(write_tensor_type(out, Some(dims), element_name(graph.tables, ty))?)
}

/// `dense<tensor<32x!tosa.block_scaled<..., {SCALES}>> : [1.0 : f8E5M2, ...]>`
fn write_block_scaled<W: Write>(
    out: &mut W,
    graph: &Graph<'_>,
    ty: &Type<'_>,
    contents: Contents<'_>,
) -> io::Result<()> {
    let (dims, name) = (ty.dims.as_deref().unwrap_or_default(), element_name(graph.tables, ty));
    let stem = name.strip_suffix('>').unwrap_or(name);
    out.write_all(b"dense<tensor<")?;
    dims.iter().try_for_each(|size| write!(out, "{size}x"))?;
    write!(out, "{stem}, {{")?;
    commas(out, graph.scales(ty), |out, scale| match Scalar::scale(*scale) {
        Some(scale) => write_decimal(out, format_args!("{scale:e}")),
        None => write!(out, "0x{scale:X}"),
    })?;
    out.write_all(b"}>> : ")?;

    let scalar = contents.scalar.readable();
    let stored = match scalar.decode(0) {
        Num::Float(_) => stem.rsplit(':').next().unwrap_or(stem).to_owned(),
        _ => format!("i{}", scalar.bits),
    };
    let element = |out: &mut W, word| {
        write_literal(out, scalar, word).and_then(|()| write!(out, " : {stored}"))
    };
    match contents.splat() {
        Some(word) => element(out, word)?,
        None => write_lists(out, dims, contents, element)?,
    }
    out.write_all(b">")
}

/// `[[1, 2], [3, 4]]`. A list opens at each index that is a multiple of its number of elements.
fn write_lists<W: Write>(
    out: &mut W,
    dims: &[Num],
    contents: Contents<'_>,
    mut element: impl FnMut(&mut W, u64) -> io::Result<()>,
) -> io::Result<()> {
    let lengths = Vec::from_iter(dims.iter().rev().scan(1, |length, size| {
        *length *= size.int().unwrap_or(1) as usize;
        Some(*length)
    }));
    let borders = |index: usize| lengths.iter().take_while(move |it| index.is_multiple_of(**it));
    commas(out, contents.words().enumerate(), |out, (index, word)| {
        borders(index).try_for_each(|_| out.write_all(b"["))?;
        element(out, word)?;
        borders(index + 1).try_for_each(|_| out.write_all(b"]"))
    })
}

/// A float is written in decimal if that reads back to the same bits, and otherwise as its bits.
pub fn write_literal(out: &mut impl Write, scalar: Scalar, word: u64) -> io::Result<()> {
    match scalar.decode(word) {
        Num::Int(value) if scalar.bits == 1 => write!(out, "{}", value != 0),
        Num::Int(value) => write!(out, "{value}"),
        Num::Float(value) => {
            let value = value.get();
            let digits = match scalar.bits {
                64 => format!("{value:?}"),
                _ => format!("{:?}", value as f32),
            };
            // MLIR rounds twice: to 64 bits, and from there.
            let read = digits.parse().ok().and_then(|read| scalar.encode(Literal::Float(read)));
            match value.is_finite() && read == Some(word) {
                true => write_decimal(out, digits),
                false => write!(out, "0x{word:X}"),
            }
        }
        _ => write!(out, "{word}"),
    }
}

/// MLIR wants a point in every float.
fn write_decimal(out: &mut impl Write, digits: impl ToString) -> io::Result<()> {
    let digits = digits.to_string();
    match digits.split_once('e') {
        Some((whole, exponent)) if !whole.contains('.') => write!(out, "{whole}.0e{exponent}"),
        _ => out.write_all(digits.as_bytes()),
    }
}

/// Writes each byte as two hexadecimal digits.
struct Hex<'w, W>(&'w mut W);

impl<W: Write> Write for Hex<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let digit = |value: u8| value + if value < 10 { b'0' } else { b'A' - 10 };
        let mut pairs = [[0; 2]; 4096];
        let length = bytes.len().min(pairs.len());
        for (pair, byte) in pairs.iter_mut().zip(bytes) {
            *pair = [digit(byte >> 4), digit(byte & 0xF)];
        }
        self.0.write_all(pairs[..length].as_flattened()).map(|()| length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
