//! Constants.
//!
//! A composite names its parts, which may be composites too. That tree is kept as it is, and its
//! elements are listed only when an operation uses it. A specialization constant gets its value when
//! the module is run, so to the rules that value is unknown.

use hashbrown::{HashMap, HashSet};

use super::types::{Form, Numbers, Types};
use super::{Fault, Step, Words, damage, opcodes};
use crate::graph::{Builder, Data, Literal, Scalar, TypeRef, ValueId};

/// Enough for any shape or list attribute that a level allows.
const ALWAYS_LISTED_BYTES: usize = 256;

pub struct Constants<'a> {
    numbers: HashMap<u32, Constant<'a>>,
    aggregates: HashMap<u32, Aggregate<'a>>,
    graph_constant_ids: HashSet<u32>,
    /// Parts are shared, so a small module could describe any number of elements. This many more
    /// bytes of them may be listed.
    spare_bytes: usize,
}

/// A scalar, an array of scalars or a tensor.
#[derive(Clone, Copy)]
pub struct Constant<'a> {
    pub ty: Numbers,
    pub certainty: Certainty,
    elements: Elements<'a>,
    /// What stands for it in the graph, once something does.
    value: Option<ValueId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Fixed,
    /// It is a constant, of which some element is not known yet.
    Late,
    /// An `OpUndef`, which is no constant.
    Undefined,
}

/// Each that holds others holds at least two, so a walk takes at most two steps an element.
#[derive(Clone, Copy)]
enum Elements<'a> {
    Unknown,
    /// Each has these bits, or has them by default.
    Same(u64),
    /// Those of these constants, in turn.
    Joined(Words<'a>),
    /// Those of this constant, so many times.
    Repeated(u32, usize),
}

/// A structure, or an array of tensors.
#[derive(Clone, Copy)]
enum Aggregate<'a> {
    Listed(Words<'a>),
    /// Each member is this constant.
    Repeated(u32),
    /// Each member is what this instruction gives, such as `OpConstantNull`.
    Uniform(u16),
}

impl Constant<'_> {
    /// The bits of a scalar. For a specialization constant they are its default.
    pub fn bits(&self) -> Option<u64> {
        match (self.ty.form, self.elements) {
            (Form::Scalar, Elements::Same(bits)) => Some(bits),
            _ => None,
        }
    }
}

impl<'a> Constants<'a> {
    pub fn new(spare_bytes: usize) -> Self {
        let (numbers, aggregates, graph_constant_ids) = Default::default();
        Self { numbers, aggregates, graph_constant_ids, spare_bytes }
    }

    pub fn get(&self, id: u32) -> Option<Constant<'a>> {
        self.numbers.get(&id).copied()
    }

    pub fn is_aggregate(&self, id: u32) -> bool {
        self.aggregates.contains_key(&id)
    }

    /// The value of a scalar that gives a rank, a length or an index.
    pub fn index(&self, id: u32) -> Option<usize> {
        self.numbers.get(&id)?.bits()?.try_into().ok()
    }

    /// `ty` is `None` for a type that is not made of numbers alone.
    pub fn declare(
        &mut self,
        (opcode, id): (u16, u32),
        ty: Option<Numbers>,
        operands: Words<'a>,
        builder: &Builder<'a>,
    ) -> Step<()> {
        use opcodes::*;
        let Some(ty) = ty else {
            let aggregate = match opcode {
                CONSTANT_COMPOSITE | SPEC_CONSTANT_COMPOSITE => Aggregate::Listed(operands),
                CONSTANT_REPLICATE | SPEC_CONSTANT_REPLICATE => {
                    Aggregate::Repeated(operands.take::<1>()?.0[0])
                }
                _ => Aggregate::Uniform(opcode),
            };
            self.aggregates.insert(id, aggregate);
            return Ok(());
        };
        let mut certainty = match opcode {
            UNDEF => Certainty::Undefined,
            SPEC_CONSTANT_TRUE..=SPEC_CONSTANT | SPEC_CONSTANT_OP | GRAPH_CONSTANT => {
                Certainty::Late
            }
            _ => Certainty::Fixed,
        };
        let mut elements = match (opcode, ty.form) {
            (UNDEF | SPEC_CONSTANT_OP | GRAPH_CONSTANT, _) => Elements::Unknown,
            (CONSTANT_NULL, _) | (CONSTANT_FALSE | SPEC_CONSTANT_FALSE, Form::Scalar) => {
                Elements::Same(0)
            }
            (CONSTANT_TRUE | SPEC_CONSTANT_TRUE, Form::Scalar) => Elements::Same(1),
            (CONSTANT | SPEC_CONSTANT, Form::Scalar) => {
                let ([low], high) = operands.take()?;
                let bits = u64::from(high.get(0).unwrap_or(0)) << 32 | u64::from(low);
                Elements::Same(bits & u64::MAX >> (64 - scalar(ty, builder).bits))
            }
            (CONSTANT_COMPOSITE | SPEC_CONSTANT_COMPOSITE, _) => {
                self.composite(ty, operands, false, &mut certainty)?
            }
            (CONSTANT_REPLICATE | SPEC_CONSTANT_REPLICATE, _) => {
                self.composite(ty, operands, true, &mut certainty)?
            }
            _ => return damage(format!("%{id} is one number, but not by its type")),
        };
        if ty.count.is_none() {
            elements = Elements::Unknown;
        }
        self.numbers.insert(id, Constant { ty, certainty, elements, value: None });
        Ok(())
    }

    /// Declares an `OpGraphConstantARM`, whose `data` is outside the module.
    pub fn bind(
        &mut self,
        (id, number): (u32, u32),
        ty: TypeRef,
        data: Option<&'a [u8]>,
        builder: &mut Builder<'a>,
    ) -> Step<()> {
        if !self.graph_constant_ids.insert(number) {
            return damage(format!("a second graph constant has the id {number}"));
        }
        let value =
            add_constant(ty, data.map_or(Data::Elsewhere, |it| Data::Bytes(it.into())), builder);
        self.numbers.entry(id).and_modify(|constant| constant.value = Some(value));
        Ok(())
    }

    /// Producers differ in how they group a tensor's elements, so only their type and number count.
    /// Lowers `certainty` if a part is not fixed.
    fn composite(
        &self,
        ty: Numbers,
        ids: Words<'a>,
        repeats: bool,
        certainty: &mut Certainty,
    ) -> Step<Elements<'a>> {
        let (mut total, mut joined) = (Some(0usize), None);
        for id in ids.iter() {
            let fits =
                |part: &Constant<'a>| part.ty.element == ty.element && part.ty.count != Some(0);
            let Some(part) = self.get(id).filter(fits) else {
                return damage(format!("%{id} is no constant that can be a part of this one"));
            };
            if part.certainty != Certainty::Fixed {
                *certainty = Certainty::Late;
            }
            total = total.zip(part.ty.count).map(|(total, count)| total.saturating_add(count));
            joined = Some(match (joined, part.elements) {
                (None, only) => only,
                (Some(Elements::Same(a)), Elements::Same(b))
                    if a == b && *certainty == Certainty::Fixed =>
                {
                    Elements::Same(a)
                }
                _ => Elements::Joined(ids),
            });
        }
        let Some((count, total)) = ty.count.zip(total) else { return Ok(Elements::Unknown) };
        let is_repeated = repeats && ids.len() == 1 && count > 0 && count.is_multiple_of(total);
        match (joined, ids.get(0)) {
            _ if count == total => Ok(joined.unwrap_or(Elements::Unknown)),
            (Some(same @ (Elements::Same(_) | Elements::Unknown)), _) if is_repeated => Ok(same),
            (_, Some(id)) if is_repeated => Ok(Elements::Repeated(id, count / total)),
            _ => damage(format!(
                "the number of a constant's elements is {total}, but its type needs {count}"
            )),
        }
    }

    /// Declares `id`, of the type `ty`, as the part of the constant `whole` that `indices` choose.
    pub fn extract(
        &mut self,
        [ty, id, mut whole]: [u32; 3],
        indices: Words<'a>,
        types: &Types<'a>,
        builder: &Builder<'a>,
    ) -> Step<()> {
        let missing = || Fault::Damage(format!("%{id} is no part of what it is extracted from"));
        for index in indices.iter() {
            let opcode = match (self.aggregates.get(&whole), self.get(whole)) {
                (Some(Aggregate::Listed(members)), _) => {
                    whole = members.get(index as usize).ok_or_else(missing)?;
                    continue;
                }
                (Some(Aggregate::Repeated(member)), _) => {
                    whole = *member;
                    continue;
                }
                (
                    Some(Aggregate::Uniform(opcode @ (opcodes::CONSTANT_NULL | opcodes::UNDEF))),
                    _,
                ) => *opcode,
                (_, Some(Constant { certainty: Certainty::Undefined, .. })) => opcodes::UNDEF,
                (None, None) => return Err(missing()),
                // A slice of a tensor is a constant too, whose values are not worked out.
                _ => opcodes::SPEC_CONSTANT_OP,
            };
            return self.declare((opcode, id), types.numbers(ty), indices, builder);
        }
        match (self.aggregates.get(&whole).copied(), self.get(whole)) {
            (Some(aggregate), _) => _ = self.aggregates.insert(id, aggregate),
            (_, Some(constant)) => _ = self.numbers.insert(id, constant),
            _ => return Err(missing()),
        }
        Ok(())
    }

    /// Calls `visit` with the bits of each element, or `None` for one that is not known yet.
    pub fn for_each_element(&self, constant: Constant<'a>, mut visit: impl FnMut(Option<u64>)) {
        let mut stack = vec![constant];
        while let Some(next) = stack.pop() {
            let count = next.ty.count.unwrap_or(0);
            match next.elements {
                Elements::Same(bits) if next.certainty == Certainty::Fixed => {
                    (0..count).for_each(|_| visit(Some(bits)));
                }
                Elements::Same(_) | Elements::Unknown => (0..count).for_each(|_| visit(None)),
                Elements::Joined(ids) => stack.extend(ids.iter().rev().map(|id| self.numbers[&id])),
                Elements::Repeated(id, times) => {
                    let rest = Constant { elements: Elements::Repeated(id, times - 1), ..next };
                    stack.extend((times > 1).then_some(rest));
                    stack.push(self.numbers[&id]);
                }
            }
        }
    }

    /// What stands for `id` in the graph, if it is a tensor.
    pub fn tensor(&mut self, id: u32, builder: &mut Builder<'a>) -> Option<ValueId> {
        let constant = self.get(id)?;
        let (None, Form::Tensor(ty)) = (constant.value, constant.ty.form) else {
            return constant.value;
        };
        let value = match constant.certainty {
            Certainty::Undefined => builder.fresh(ty),
            Certainty::Late => add_constant(ty, Data::Elsewhere, builder),
            Certainty::Fixed => {
                let data = self.data(constant, scalar(constant.ty, builder).bytes());
                add_constant(ty, data, builder)
            }
        };
        self.numbers.insert(id, Constant { value: Some(value), ..constant });
        Some(value)
    }

    /// The elements of a fixed constant, each in `width` bytes.
    fn data(&mut self, constant: Constant<'a>, width: usize) -> Data<'a> {
        let count = constant.ty.count.unwrap_or(0);
        let size = count.saturating_mul(width);
        match constant.elements {
            Elements::Unknown => Data::Elsewhere,
            Elements::Same(bits) => Data::Splat(Literal::Bits(bits)),
            // The rules that need its values are then skipped, and say so.
            _ if size > self.spare_bytes.max(ALWAYS_LISTED_BYTES) => Data::Elsewhere,
            _ => {
                self.spare_bytes = self.spare_bytes.saturating_sub(size);
                let (mut bytes, mut is_whole) = (Vec::with_capacity(size), true);
                self.for_each_element(constant, |bits| match bits {
                    Some(bits) => bytes.extend(&bits.to_le_bytes()[..width]),
                    None => is_whole = false,
                });
                if is_whole { Data::Bytes(bytes.into()) } else { Data::Elsewhere }
            }
        }
    }
}

fn add_constant<'a>(ty: TypeRef, data: Data<'a>, builder: &mut Builder<'a>) -> ValueId {
    let (constant, value) = (builder.constant(ty, data).constant, builder.fresh(ty));
    builder.make_constant(value, constant);
    value
}

fn scalar(ty: Numbers, builder: &Builder<'_>) -> Scalar {
    Scalar::of(builder.tables, &builder[ty.element])
}
