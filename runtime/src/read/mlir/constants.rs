//! `dense`, `dense_resource` and `sparse` constants.

use tosa_tables::rules::Num;
use tosa_tables::validate::Element;

use super::cursor::{Cursor, Parsed, site_at};
use super::{Reader, literals, meaning};
use crate::graph::{Data, Scalar, TypeRef, Value};

impl<'a> Reader<'a, '_> {
    /// Reads a constant and its type.
    pub(super) fn elements(&mut self) -> Parsed<Value> {
        let keyword = self.cursor.word();
        let opening = self.cursor;
        self.cursor.expect(b'<')?;
        if keyword == b"dense_resource" {
            let name = self.cursor.word_or_string()?;
            self.cursor.expect(b'>')?;
            let ty = self.type_after_data()?;
            return Ok(self.resource(name, ty));
        }
        let (ty, data) = if keyword == b"dense" && self.cursor.peek() == b'"' {
            // Weights are looked at once.
            let data = literals::hex_data(self.cursor.hex_string()?);
            self.cursor.expect(b'>')?;
            (self.type_after_data()?, data)
        } else {
            let (ty, body) = self.type_and_body(opening)?;
            (ty, self.data(body, ty, keyword == b"sparse")?)
        };
        Ok(self.builder.constant(ty, data))
    }

    /// Steps over `DATA> : TYPE` or `TYPE : DATA>`. Returns the type, and where the data starts.
    fn type_and_body(&mut self, opening: Cursor<'a>) -> Parsed<(TypeRef, Cursor<'a>)> {
        let is_type_first = self.cursor.peek() == b'!'
            || matches!(self.cursor.peek_word(), b"tensor" | b"vector" | b"memref");
        let first = is_type_first.then(|| self.constant_type()).transpose()?;
        if is_type_first {
            self.cursor.expect(b':')?;
        }
        let body = self.cursor;
        match memchr::memchr3(b'>', b'"', b'/', body.rest()) {
            Some(end) if body.rest()[end] == b'>' => _ = self.cursor.take(end + 1),
            _ => {
                self.cursor = opening;
                self.cursor.skip_brackets()?;
            }
        }
        Ok((first.map_or_else(|| self.type_after_data(), Ok)?, body))
    }

    fn type_after_data(&mut self) -> Parsed<TypeRef> {
        self.cursor.expect(b':').and_then(|()| self.constant_type())
    }

    fn constant_type(&mut self) -> Parsed<TypeRef> {
        let stated = self.type_like(None)?;
        meaning::constant_type(self.builder, stated.ty, site_at(stated.span.start))
    }

    fn data(&self, mut at: Cursor<'a>, ty: TypeRef, is_sparse: bool) -> Parsed<Data<'a>> {
        let (tables, ty) = (self.builder.tables, &self.builder[ty]);
        // Strings and complex numbers have a grammar of their own, and TOSA has neither.
        let Element::Known(_) = ty.element else { return Ok(Data::Elsewhere) };
        let mut coordinates = Vec::new();
        if is_sparse && at.peek() != b'>' {
            let sizes = literals::nested_lists(&mut at, |at| {
                at.literal().map(|place| coordinates.push(place.untyped().int().unwrap_or(-1)))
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
        let listed = |sizes: &[usize]| Vec::from_iter(sizes.iter().map(|size| Num::count(*size)));
        Ok(
            match sizes
                .zip(ty.dims.as_deref())
                .filter(|_| ty.count().is_some_and(|count| count > 0))
            {
                Some((sizes, dims)) if listed(&sizes) != dims => {
                    let shown = ty.view().display(tables);
                    Data::Misfit(format!(
                        "the constant lists {sizes:?} values, but its type is {shown}"
                    ))
                }
                _ => data,
            },
        )
    }
}
