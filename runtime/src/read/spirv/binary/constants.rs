//! Constants. One that is made of others is spelt out only when an operation uses it.

use super::types::{Form, Numbers};
use super::{Reader, Words, opcodes};
use crate::graph::{Built, Data, Literal, Scalar, TypeRef, ValueId};
use crate::limits;

#[derive(Clone, Copy)]
pub struct Constant<'a> {
    pub ty: Numbers,
    elements: Elements<'a>,
    /// What stands for it in the graph, once something does.
    value: Option<ValueId>,
}

/// Each that holds others holds at least two, so a walk takes at most two steps an element.
#[derive(Clone, Copy)]
enum Elements<'a> {
    Unknown,
    /// Each has these bits.
    Same(u64),
    /// Those of these constants, in turn.
    Joined(Words<'a>),
    /// Those of this constant, so many times.
    Repeated(u32, usize),
}

impl Constant<'_> {
    pub fn is_known(&self) -> bool {
        !matches!(self.elements, Elements::Unknown)
    }

    /// The bits of a scalar.
    pub fn bits(&self) -> Option<u64> {
        match (self.ty.form, self.elements) {
            (Form::Scalar, Elements::Same(bits)) => Some(bits),
            _ => None,
        }
    }
}

impl<'a> Reader<'a, '_> {
    /// A specialization constant has its default value.
    pub(super) fn declare_constant(&mut self, opcode: u16, operands: Words<'a>) -> Built<()> {
        use opcodes::*;
        let ([type_id, id], rest) = self.take(operands)?;
        self.define(id)?;
        let Some(ty) = self.numbers(type_id) else { return Ok(()) };
        let mut value = None;
        let elements = match (opcode, ty.form) {
            (GRAPH_CONSTANT, _) => {
                value = Some(self.graph_constant(id, self.tensor(type_id)?, rest)?);
                Elements::Unknown
            }
            (UNDEF | SPEC_CONSTANT_OP, _) => Elements::Unknown,
            (CONSTANT_NULL, _) | (CONSTANT_FALSE | SPEC_CONSTANT_FALSE, Form::Scalar) => {
                Elements::Same(0)
            }
            (CONSTANT_TRUE | SPEC_CONSTANT_TRUE, Form::Scalar) => Elements::Same(1),
            (CONSTANT | SPEC_CONSTANT, Form::Scalar) => {
                let ([low], high) = self.take(rest)?;
                let bits = u64::from(high.get(0).unwrap_or(0)) << 32 | u64::from(low);
                Elements::Same(bits & u64::MAX >> (64 - self.scalar(ty).bits))
            }
            (CONSTANT_COMPOSITE | SPEC_CONSTANT_COMPOSITE, _) => self.composite(ty, rest, false)?,
            (CONSTANT_REPLICATE | SPEC_CONSTANT_REPLICATE, _) => self.composite(ty, rest, true)?,
            _ => return Err(self.damaged(format_args!("%{id} is one number, but not by its type"))),
        };
        let elements = if ty.count.is_some() { elements } else { Elements::Unknown };
        self.constants.insert(id, Constant { ty, elements, value });
        Ok(())
    }

    /// Its data is outside the module.
    fn graph_constant(&mut self, id: u32, ty: TypeRef, operands: Words<'a>) -> Built<ValueId> {
        let ([number], _) = self.take(operands)?;
        if !self.graph_constants.insert(number) {
            return Err(self.damaged(format_args!("a second graph constant has the id {number}")));
        }
        let site = self.locator.add_place(None, None, Some(id));
        self.builder.set_subject("", site);
        let data = self.bindings.constants.get(&number);
        Ok(self.add_constant(ty, data.map_or(Data::Elsewhere, |data| Data::Bytes((*data).into()))))
    }

    /// Producers differ in how they group a tensor's elements, so only their type and number count.
    fn composite(&self, ty: Numbers, ids: Words<'a>, repeats: bool) -> Built<Elements<'a>> {
        let (mut total, mut joined) = (Some(0usize), None);
        for id in ids.iter() {
            let fits =
                |part: &&Constant<'a>| part.ty.element == ty.element && part.ty.count != Some(0);
            let part = self.constants.get(&id).filter(fits).ok_or_else(|| {
                self.damaged(format_args!("%{id} is no constant that can be a part of this one"))
            })?;
            total = total.zip(part.ty.count).map(|(total, count)| total.saturating_add(count));
            joined = Some(match (joined, part.elements) {
                (None, only) => only,
                (Some(Elements::Unknown), _) | (_, Elements::Unknown) => Elements::Unknown,
                (Some(Elements::Same(a)), Elements::Same(b)) if a == b => Elements::Same(a),
                _ => Elements::Joined(ids),
            });
        }
        let Some((count, total)) = ty.count.zip(total) else { return Ok(Elements::Unknown) };
        let is_repeated = repeats && ids.len() == 1 && count > 0 && count.is_multiple_of(total);
        match (joined, ids.get(0)) {
            _ if count == total => Ok(joined.unwrap_or(Elements::Unknown)),
            (Some(same @ (Elements::Same(_) | Elements::Unknown)), _) if is_repeated => Ok(same),
            (_, Some(id)) if is_repeated => Ok(Elements::Repeated(id, count / total)),
            _ => Err(self.damaged(format_args!(
                "the number of a constant's elements is {total}, but its type needs {count}"
            ))),
        }
    }

    pub(super) fn for_each_element(&self, constant: Constant<'a>, mut visit: impl FnMut(u64)) {
        let entry = |constant: &Constant<'a>| (constant.elements, constant.ty.count.unwrap_or(0));
        let mut stack = vec![entry(&constant)];
        while let Some((elements, count)) = stack.pop() {
            match elements {
                Elements::Unknown => {}
                Elements::Same(bits) => (0..count).for_each(|_| visit(bits)),
                Elements::Joined(ids) => {
                    stack.extend(ids.iter().rev().map(|id| entry(&self.constants[&id])));
                }
                Elements::Repeated(id, times) => {
                    stack.extend((times > 1).then(|| (Elements::Repeated(id, times - 1), 0)));
                    stack.push(entry(&self.constants[&id]));
                }
            }
        }
    }

    /// The value of a scalar constant, without a sign.
    pub(super) fn index(&self, id: u32) -> Option<usize> {
        self.constants.get(&id)?.bits()?.try_into().ok()
    }

    /// What stands for `id` in the graph, if it is a constant tensor.
    pub(super) fn constant_tensor(&mut self, id: u32) -> Option<ValueId> {
        let constant = *self.constants.get(&id)?;
        let (None, Form::Tensor(ty)) = (constant.value, constant.ty.form) else {
            return constant.value;
        };
        let count = constant.ty.count.unwrap_or(0);
        let data = match constant.elements {
            Elements::Unknown => Data::Elsewhere,
            Elements::Same(bits) => Data::Splat(Literal::Bits(bits)),
            // The rules that need its values are then skipped, and say so.
            _ if count > self.spare_elements.max(limits::LIST_LENGTH) => Data::Elsewhere,
            _ => {
                self.spare_elements = self.spare_elements.saturating_sub(count);
                let width = self.scalar(constant.ty).bytes();
                let mut bytes = Vec::with_capacity(count * width);
                self.for_each_element(constant, |bits| bytes.extend(&bits.to_le_bytes()[..width]));
                Data::Bytes(bytes.into())
            }
        };
        let value = Some(self.add_constant(ty, data));
        self.constants.insert(id, Constant { value, ..constant });
        value
    }

    fn add_constant(&mut self, ty: TypeRef, data: Data<'a>) -> ValueId {
        let (constant, value) = (self.builder.constant(ty, data).constant, self.builder.fresh(ty));
        self.builder.make_constant(value, constant);
        value
    }

    fn scalar(&self, ty: Numbers) -> Scalar {
        Scalar::of(self.builder.tables, &self.builder[ty.element])
    }
}
