//! The types that a module declares.

use hashbrown::HashMap;
use tosa_tables::rules::Num;
use tosa_tables::tables::{SpirvFormat, TypeClass};
use tosa_tables::validate::Element;

use super::constants::{Certainty, Constants};
use super::{Step, Words, cut_short, damage, opcodes};
use crate::graph::{Builder, TypeRef};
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

pub struct Types<'a> {
    format: &'static SpirvFormat,
    declared: HashMap<u32, Declared<'a>>,
}

impl<'a> Types<'a> {
    pub fn new(format: &'static SpirvFormat) -> Self {
        Self { format, declared: HashMap::new() }
    }

    pub fn get(&self, id: u32) -> Option<Declared<'a>> {
        self.declared.get(&id).copied()
    }

    pub fn numbers(&self, id: u32) -> Option<Numbers> {
        match self.get(id)? {
            Declared::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    pub fn tensor(&self, id: u32) -> Step<TypeRef> {
        match self.numbers(id) {
            Some(Numbers { form: Form::Tensor(tensor), .. }) => Ok(tensor),
            _ => damage(format!("%{id} is used as a tensor's type, and is none")),
        }
    }

    pub fn declare(
        &mut self,
        opcode: u16,
        operands: Words<'a>,
        constants: &Constants<'a>,
        builder: &mut Builder<'a>,
    ) -> Step<()> {
        let ([id], rest) = operands.take()?;
        let declared = match opcode {
            opcodes::TYPE_ARRAY | opcodes::TYPE_RUNTIME_ARRAY => self.array(rest, constants)?,
            opcodes::TYPE_STRUCT => Some(Declared::Struct(rest)),
            opcodes::TYPE_TENSOR => Some(self.tensor_type(rest, constants, builder)?),
            opcodes::TYPE_GRAPH => {
                let ([count], types) = rest.take()?;
                let Some((inputs, outputs)) = types.split_at(count as usize) else {
                    return cut_short();
                };
                Some(Declared::Graph { inputs, outputs })
            }
            _ => Some(self.scalar(opcode, rest, builder)?),
        };
        self.declared.extend(declared.map(|declared| (id, declared)));
        Ok(())
    }

    /// An integer's signedness makes no other type of it, to TOSA.
    fn scalar(
        &self,
        opcode: u16,
        operands: Words<'a>,
        builder: &mut Builder<'a>,
    ) -> Step<Declared<'a>> {
        let (tables, bits, encoding) = (builder.tables, operands.get(0), operands.get(1));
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
        let element = builder.shared_type(element, Some([].into_iter()))?;
        Ok(Declared::Numbers(Numbers { form: Form::Scalar, element, count: Some(1) }))
    }

    /// `None` if only a shader could use it.
    fn array(&self, operands: Words<'a>, constants: &Constants<'a>) -> Step<Option<Declared<'a>>> {
        let ([item], length) = operands.take()?;
        Ok(self.numbers(item).map(|item| match item.form {
            Form::Tensor(ty) => Declared::Tensors(ty),
            Form::Scalar | Form::Array => {
                let length = length.get(0).and_then(|length| constants.index(length));
                let count = length.zip(item.count).and_then(|(a, b)| a.checked_mul(b));
                Declared::Numbers(Numbers { form: Form::Array, count, ..item })
            }
        }))
    }

    /// The element type, and then the rank and the shape as far as they are known.
    fn tensor_type(
        &self,
        operands: Words<'a>,
        constants: &Constants<'a>,
        builder: &mut Builder<'a>,
    ) -> Step<Declared<'a>> {
        let ([id], rest) = operands.take()?;
        let Some(Numbers { form: Form::Scalar, element, .. }) = self.numbers(id) else {
            return damage(format!("%{id} is no type of a tensor's elements"));
        };
        let constant =
            |id: u32| constants.get(id).filter(|it| it.certainty != Certainty::Undefined);
        if let Some(id) = rest.iter().find(|id| constant(*id).is_none()) {
            return damage(format!("%{id}, in a tensor's type, is no constant"));
        }
        let rank = rest.get(0).and_then(|rank| constants.index(rank));
        let mut dims = Vec::new();
        if let Some((rank, shape)) = rank.zip(rest.get(1).and_then(constant)) {
            if shape.ty.count.is_some_and(|count| count != rank) {
                return damage("a tensor's shape is not as long as its rank");
            } else if rank <= limits::RANK {
                let size = |size: u64| Num::Int(size.try_into().unwrap_or(i64::MAX));
                constants
                    .for_each_element(shape, |bits| dims.push(bits.map_or(Num::Unknown, size)));
            }
        }
        // One past the limit is enough for the builder to refuse.
        dims.resize(rank.unwrap_or(0).min(limits::RANK + 1), Num::Unknown);
        let ty =
            builder.shared_type(builder[element].element, rank.map(|_| dims.iter().copied()))?;
        let count = builder[ty].count();
        Ok(Declared::Numbers(Numbers { form: Form::Tensor(ty), element, count }))
    }
}
