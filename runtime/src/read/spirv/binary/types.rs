//! The types that a module declares.

use tosa_tables::rules::Num;
use tosa_tables::tables::TypeClass;
use tosa_tables::validate::Element;

use super::{Reader, Words, opcodes};
use crate::graph::{Built, TypeRef};
use crate::limits;

#[derive(Clone, Copy)]
pub enum Declared<'a> {
    Numbers(Numbers),
    /// An array of these tensors.
    Tensors(TypeRef),
    Struct(Words<'a>),
    Graph {
        inputs: Words<'a>,
        outputs: Words<'a>,
    },
}

/// A type that a constant may have: a scalar, or an array or a tensor of them.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub form: Form,
    /// Of rank 0.
    pub element: TypeRef,
    /// How many elements it has, if that is known.
    pub count: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Scalar,
    Array,
    Tensor(TypeRef),
}

impl<'a> Reader<'a, '_> {
    pub(super) fn declare_type(&mut self, opcode: u16, operands: Words<'a>) -> Built<()> {
        let ([id], rest) = self.take(operands)?;
        self.define(id)?;
        let declared = match opcode {
            opcodes::TYPE_ARRAY | opcodes::TYPE_RUNTIME_ARRAY => self.array_type(rest)?,
            opcodes::TYPE_STRUCT => Some(Declared::Struct(rest)),
            opcodes::TYPE_TENSOR => Some(self.tensor_type(rest)?),
            opcodes::TYPE_GRAPH => {
                let ([count], types) = self.take(rest)?;
                let (inputs, outputs) =
                    types.split_at(count as usize).ok_or_else(|| self.short())?;
                Some(Declared::Graph { inputs, outputs })
            }
            _ => Some(self.scalar_type(opcode, rest)?),
        };
        self.types.extend(declared.map(|declared| (id, declared)));
        Ok(())
    }

    /// An integer's signedness makes no other type of it, to TOSA.
    fn scalar_type(&mut self, opcode: u16, operands: Words<'a>) -> Built<Declared<'a>> {
        let (tables, bits, encoding) = (self.builder.tables, operands.get(0), operands.get(1));
        let known = match opcode {
            opcodes::TYPE_BOOL => tables.find_type(|ty| ty.class == TypeClass::Bool),
            opcodes::TYPE_INT => tables
                .find_type(|ty| ty.class == TypeClass::Integer && bits == Some(ty.bits.into())),
            _ => (self.format.floats.iter())
                .find(|float| (Some(float.bits), float.encoding) == (bits, encoding))
                .map(|float| float.ty),
        };
        let is_double = (opcode, bits, encoding) == (opcodes::TYPE_FLOAT, Some(64), None);
        let foreign = Element::Foreign(if is_double { "f64" } else { "UNKNOWN" });
        let element = known.map_or(foreign, Element::Known);
        let element = self.builder.shared_type(element, Some([].into_iter()))?;
        Ok(Declared::Numbers(Numbers { form: Form::Scalar, element, count: Some(1) }))
    }

    /// `None` if only a shader could use it.
    fn array_type(&mut self, operands: Words<'a>) -> Built<Option<Declared<'a>>> {
        let ([item], length) = self.take(operands)?;
        Ok(self.numbers(item).map(|item| match item.form {
            Form::Tensor(ty) => Declared::Tensors(ty),
            Form::Scalar | Form::Array => {
                let length = length.get(0).and_then(|length| self.index(length));
                let count = length.zip(item.count).and_then(|(a, b)| a.checked_mul(b));
                Declared::Numbers(Numbers { form: Form::Array, count, ..item })
            }
        }))
    }

    /// The element type, and then the rank and the shape as far as they are known.
    fn tensor_type(&mut self, operands: Words<'a>) -> Built<Declared<'a>> {
        let ([id], rest) = self.take(operands)?;
        let Some(Numbers { form: Form::Scalar, element, .. }) = self.numbers(id) else {
            return Err(self.damaged(format_args!("%{id} is no type of a tensor's elements")));
        };
        if let Some(id) = rest.iter().find(|id| !self.constants.contains_key(id)) {
            return Err(self.damaged(format_args!("%{id}, in a tensor's type, is no constant")));
        }
        let rank = rest.get(0).and_then(|rank| self.index(rank));
        let dims = rank.map(|rank| match rest.get(1).map(|shape| self.constants[&shape]) {
            Some(shape) if shape.ty.count.is_some_and(|count| count != rank) => {
                Err(self.damaged("a tensor's shape is not as long as its rank"))
            }
            Some(shape) if rank <= limits::RANK && shape.is_known() => {
                let mut dims = Vec::with_capacity(rank);
                let size = |size: u64| Num::Int(size.try_into().unwrap_or(i64::MAX));
                self.for_each_element(shape, |bits| dims.push(size(bits)));
                Ok(dims)
            }
            _ => Ok(vec![Num::Unknown; rank.min(limits::RANK + 1)]),
        });
        let dims = dims.transpose()?;
        let dims = dims.as_ref().map(|dims| dims.iter().copied());
        let ty = self.builder.shared_type(self.builder[element].element, dims)?;
        let count = self.builder[ty].count();
        Ok(Declared::Numbers(Numbers { form: Form::Tensor(ty), element, count }))
    }

    pub(super) fn numbers(&self, ty: u32) -> Option<Numbers> {
        match self.types.get(&ty)? {
            Declared::Numbers(numbers) => Some(*numbers),
            _ => None,
        }
    }

    pub(super) fn tensor(&self, ty: u32) -> Built<TypeRef> {
        match self.numbers(ty) {
            Some(Numbers { form: Form::Tensor(tensor), .. }) => Ok(tensor),
            _ => Err(self.damaged(format_args!("%{ty} is used as a tensor's type, and is none"))),
        }
    }
}
