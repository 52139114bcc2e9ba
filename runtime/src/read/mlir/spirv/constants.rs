//! The dialect's constants. Like `arith.constant`, they feed TOSA's operations and are not judged.

use tosa_tables::rules::Num;

use crate::graph::{Attribute, Builder, ConstantId, Data, Literal, TypeRef};
use crate::read::mlir::Reader;
use crate::read::mlir::blocks::Head;
use crate::read::mlir::cursor::Parsed;

/// How a constant gives its elements.
#[derive(Clone, Copy)]
pub enum ConstantForm {
    /// `dense<[1, 2]> : T`
    Listed,
    /// `[1 : i8] : T`
    Repeated,
    /// `id = 0 : T`, or only a dictionary.
    External,
}

impl ConstantForm {
    /// What is known of a constant of the type `ty` whose attribute is `value`.
    pub fn constant(
        self,
        builder: &mut Builder<'_>,
        value: Attribute<'_>,
        ty: TypeRef,
    ) -> ConstantId {
        let element = match (self, value) {
            (Self::Listed, Attribute::Tensor(tensor))
                if builder[tensor.ty].is_same(&builder[ty]) =>
            {
                return tensor.constant;
            }
            (Self::Repeated, Attribute::Number(Num::Int(element), _)) => {
                Literal::Int(element.into())
            }
            (Self::Repeated, Attribute::Number(Num::Float(element), _)) => {
                Literal::Float(element.get())
            }
            (Self::Repeated, Attribute::Bool(element)) => Literal::Bool(element),
            _ => return ConstantId::OPAQUE,
        };
        builder.constant(ty, Data::Splat(element)).constant
    }
}

impl<'a> Reader<'a, '_> {
    pub(in crate::read::mlir) fn spirv_constant(
        &mut self,
        head: &Head<'a>,
        form: ConstantForm,
    ) -> Parsed<()> {
        self.builder.speak_of("", head.site());
        let (value, ty) =
            if head.is_generic { self.generic_constant()? } else { self.custom_constant(form)? };
        let constant = form.constant(self.builder, value, ty);
        let result = self.only_result(head, ty, false)?;
        self.builder.make_constant(result, constant);
        Ok(())
    }

    /// `() <{value = ...}> : () -> T`
    fn generic_constant(&mut self) -> Parsed<(Attribute<'a>, TypeRef)> {
        let mut value = Attribute::Absent;
        self.cursor.expect(b'(').and_then(|()| self.cursor.expect(b')'))?;
        self.properties_and_attributes(|reader, name, has_value| match name {
            b"value" if has_value => reader.attribute().map(|read| value = read),
            _ => reader.cursor.skip_value(),
        })?;
        b":()".iter().try_for_each(|mark| self.cursor.expect(*mark))?;
        Ok((value, self.spirv_result_type()?.ty))
    }

    fn custom_constant(&mut self, form: ConstantForm) -> Parsed<(Attribute<'a>, TypeRef)> {
        let value = match form {
            ConstantForm::Listed => self.attribute()?,
            ConstantForm::Repeated => self.bracketed_element()?,
            ConstantForm::External => self.skip_identifier().map(|()| Attribute::Absent)?,
        };
        self.cursor.skip_dictionary()?;
        let ty = match value {
            _ if self.cursor.eat(b':') => self.ty()?.ty,
            Attribute::Tensor(tensor) => tensor.ty,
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
            self.cursor.literal_text();
        }
        Ok(())
    }
}
