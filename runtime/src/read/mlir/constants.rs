//! `dense`, `dense_resource` and `sparse` constants. Their data is measured, not decoded.

use memchr::memchr_iter;
use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::{Element, Elements};

use super::Reader;
use super::cursor::{Parsed, error_at};
use crate::graph::{
    Constant, ConstantId, Encoding, Scalar, Type, TypeRef, Value, ValueId, literals,
};
use crate::limits;

/// MLIR prints a longer constant in hexadecimal. A list past this is weights, which are only counted.
const MOST_VETTED: usize = 100;

enum Body<'a> {
    Empty,
    Splat(&'a [u8]),
    List(&'a [u8]),
    /// What is between the quotes.
    Hex(&'a [u8]),
    Resource(&'a [u8]),
    Opaque,
}

impl<'a> Reader<'a, '_> {
    /// Reads a constant and its type.
    pub(super) fn elements(&mut self) -> Parsed<ValueId> {
        let keyword = self.cursor.word();
        let opening = self.cursor;
        self.cursor.expect(b'<')?;
        let start = self.cursor.position;

        // The form for element types of a dialect has the type inside: `dense<TYPE : DATA>`.
        let mut inner_type = None;
        if keyword == b"dense"
            && matches!(self.cursor.peek(), b'!' | b't')
            && self.cursor.peek_word() != b"true"
        {
            inner_type = Some(self.ty()?.ty);
            self.cursor.expect(b':')?;
        }
        let mut body = match keyword {
            b"dense" if inner_type.is_none() => self.body()?,
            b"dense_resource" if self.cursor.peek() == b'"' => {
                Body::Resource(self.cursor.string()?)
            }
            b"dense_resource" => Body::Resource(self.cursor.word()),
            _ => Body::Opaque,
        };
        if matches!(body, Body::Opaque) || !self.cursor.eat(b'>') {
            self.cursor = opening;
            self.cursor.skip_brackets()?;
            body = Body::Opaque;
        }
        let ty = match inner_type {
            Some(ty) => ty,
            None => self.cursor.expect(b':').and_then(|()| self.ty())?.ty,
        };
        let ty = self.as_shape_if_index(ty, start)?;
        let constant = self.constant(body, ty, start)?;
        Ok(self.graph.add_value(Value { ty, constant }))
    }

    fn body(&mut self) -> Parsed<Body<'a>> {
        Ok(match self.cursor.peek() {
            b'>' => Body::Empty,
            b'"' => Body::Hex(self.cursor.string()?),
            b'[' => match memchr::memchr3(b'>', b'"', b'/', self.cursor.rest()) {
                Some(end) if self.cursor.rest()[end] == b'>' => Body::List(self.cursor.take(end)),
                _ => Body::Opaque,
            },
            _ => Body::Splat(self.cursor.literal()),
        })
    }

    /// MLIR writes the sizes of a shape as a vector of `index`.
    fn as_shape_if_index(&mut self, ty: TypeRef, position: usize) -> Parsed<TypeRef> {
        let Type { element: Element::Foreign("index"), dims: Some(dims), .. } = &self.graph[ty]
        else {
            return Ok(ty);
        };
        match **dims {
            [Num::Int(length)] if length > limits::LIST_LENGTH as i64 => Ok(ty),
            [length @ Num::Int(0..)] => Ok(self.graph.add_type(self.graph.shape_type(length))),
            [_] => Err(error_at(position, "the type of a constant must have a static shape")),
            _ => Ok(ty),
        }
    }

    fn constant(&mut self, body: Body<'a>, id: TypeRef, position: usize) -> Parsed<ConstantId> {
        let ty = &self.graph[id];
        let scalar = Scalar::of(self.graph.tables, ty);
        let miscount = |found: usize, unit: &str, wanted: usize| {
            error_at(
                position,
                format!("this constant has {found} {unit}, but its type holds {wanted}"),
            )
        };
        let constant = match (body, ty.count()) {
            (Body::Splat(literal), _) => Constant::splat(
                scalar.parse(literal).ok_or_else(|| self.bad_literal(position, literal, id))?,
                ty,
            ),
            (Body::Resource(name), _) => {
                let users = self.resources.entry(name).or_default();
                return Ok(*users
                    .entry(id)
                    .or_insert_with(|| self.graph.add_constant(Constant::opaque())));
            }
            (Body::Empty, Some(count @ 1..)) => return Err(miscount(0, "values", count)),
            (Body::List(text), Some(count)) if !scalar.is_opaque() => {
                let found = if text.iter().any(u8::is_ascii_alphanumeric) {
                    memchr_iter(b',', text).count() + 1
                } else {
                    0
                };
                if found != count {
                    return Err(miscount(found, "values", count));
                }
                let is_wrong =
                    |literal: &&[u8]| *literal != b"-" && scalar.parse(literal).is_none();
                if count <= MOST_VETTED
                    && let Some(literal) = literals(text).find(is_wrong)
                {
                    return Err(self.bad_literal(position, literal, id));
                }
                Constant::stored(text, Encoding::Text, scalar, ty)
            }
            // Booleans are packed by some releases of MLIR and not by others.
            (Body::Hex(text), Some(count)) if !scalar.is_opaque() && scalar.bits > 1 => {
                let digits = text
                    .strip_prefix(b"0x")
                    .ok_or_else(|| error_at(position, "the data of a constant starts with `0x`"))?;
                let wanted = count.saturating_mul(2 * scalar.bytes());
                if digits.len() == wanted {
                    Constant::stored(digits, Encoding::Hex, scalar, ty)
                } else if digits.len() == 2 * scalar.bytes() {
                    Constant::splat(Constant::stored(digits, Encoding::Hex, scalar, ty).at(0), ty)
                } else {
                    return Err(miscount(digits.len(), "hexadecimal digits", wanted));
                }
            }
            _ => return Ok(ConstantId::OPAQUE),
        };
        Ok(self.graph.add_constant(constant))
    }

    /// `{-# dialect_resources: { builtin: { name: "0x..." } } #-}`
    pub(super) fn file_metadata(&mut self) -> Parsed<()> {
        let mut key: &[u8] = &[];
        while !self.cursor.eat_marks(b"#-}") {
            match self.cursor.peek() {
                b'"' => {
                    let text = self.cursor.string()?;
                    if self.cursor.peek() == b':' { key = text } else { self.blob(key, text) }
                }
                _ if self.cursor.at_end() => return Err(self.cursor.expected("`#-}`")),
                _ if self.cursor.peek_word().is_empty() => _ = self.cursor.take(1),
                _ => key = self.cursor.word(),
            }
        }
        Ok(())
    }

    fn blob(&mut self, name: &[u8], text: &'a [u8]) {
        // After `0x`, the first four bytes give the alignment.
        let Some(digits) = text.get(10..) else { return };
        for (id, constant) in self.resources.remove(name).unwrap_or_default() {
            let ty = &self.graph[id];
            let scalar = Scalar::of(self.graph.tables, ty);
            if ty.count().and_then(|count| count.checked_mul(2 * scalar.bytes()))
                == Some(digits.len())
            {
                self.graph[constant] = Constant::stored(digits, Encoding::Hex, scalar, ty);
            }
        }
    }
}
