//! The dialect's constants. Like `arith.constant`, they feed TOSA's operations and are not judged.

use tosa_tables::raw::rules::Num;

use crate::graph::{Attribute, Constant, ConstantId, TypeRef, Value};
use crate::read::mlir::Reader;
use crate::read::mlir::blocks::Head;
use crate::read::mlir::cursor::Parsed;

/// How a constant gives its elements.
#[derive(Clone, Copy)]
pub enum Data {
    /// `dense<[1, 2]> : T`
    Listed,
    /// `[1 : i8] : T`
    Repeated,
    /// `id = 0 : T`, or only a dictionary.
    External,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn spirv_constant(&mut self, head: &Head<'a>, data: Data) -> Parsed<()> {
        let (value, ty) =
            if head.is_generic { self.generic_constant()? } else { self.custom_constant(data)? };
        let constant = match (data, value) {
            (Data::Listed, Attribute::Tensor(tensor))
                if self.graph.type_of(tensor).is_same(&self.graph[ty]) =>
            {
                self.graph[tensor].constant
            }
            (Data::Repeated, Attribute::Number(element, _)) => self.repeated(element, ty),
            (Data::Repeated, Attribute::Bool(element)) => {
                self.repeated(Num::Int(element.into()), ty)
            }
            _ => ConstantId::OPAQUE,
        };
        let result = self.graph.add_value(Value { ty, constant });
        self.name_only_result(head, result, None)
    }

    fn repeated(&mut self, element: Num, ty: TypeRef) -> ConstantId {
        self.graph.add_constant(Constant::splat(element, &self.graph[ty]))
    }

    /// `() <{value = ...}> : () -> T`
    fn generic_constant(&mut self) -> Parsed<(Attribute<'a>, TypeRef)> {
        let mut value = Attribute::Absent;
        self.cursor.expect(b'(').and_then(|()| self.cursor.expect(b')'))?;
        self.spirv_dictionaries(|reader, name, has_value| match name {
            b"value" if has_value => reader.attribute().map(|read| value = read),
            _ => reader.skip_value(),
        })?;
        b":()".iter().try_for_each(|mark| self.cursor.expect(*mark))?;
        Ok((value, self.spirv_result_type()?.ty))
    }

    fn custom_constant(&mut self, data: Data) -> Parsed<(Attribute<'a>, TypeRef)> {
        let value = match data {
            Data::Listed => self.attribute()?,
            Data::Repeated => self.bracketed_element()?,
            Data::External => self.skip_identifier().map(|()| Attribute::Absent)?,
        };
        if self.cursor.peek() == b'{' && !self.cursor.rest().starts_with(b"{-#") {
            self.cursor.skip_brackets()?;
        }
        let ty = match value {
            _ if self.cursor.eat(b':') => self.ty()?.ty,
            Attribute::Tensor(tensor) => self.graph[tensor].ty,
            Attribute::Number(_, ty) => ty,
            _ => TypeRef::UNSTATED,
        };
        Ok((value, ty))
    }

    fn bracketed_element(&mut self) -> Parsed<Attribute<'a>> {
        self.cursor.expect(b'[')?;
        let element = self.attribute()?;
        self.cursor.expect(b']').map(|()| element)
    }

    fn skip_identifier(&mut self) -> Parsed<()> {
        if self.cursor.eat_word(b"id") {
            self.cursor.expect(b'=')?;
            self.cursor.literal();
        }
        Ok(())
    }
}
