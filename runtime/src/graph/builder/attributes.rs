//! The attributes of an operation, and what they mean once its types are known.

use std::borrow::Cow;
use std::hash::BuildHasher;

use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{ArgumentType, AttributeKind, Effect};
use tosa_tables::validate::Side;

use super::{Builder, Built};
use crate::graph::{Attribute, Literal, Node, Run, Scalar, Sign, TextId, TypeRef, Value};
use crate::limits;
use crate::suggest::did_you_mean;

impl<'a> Builder<'a> {
    /// Sets the attribute that has index `slot` in the present operation's operator.
    #[inline]
    pub fn set_attribute(&mut self, slot: usize, value: Attribute<'a>) {
        let first = self.operation().first_attribute as usize;
        self.graph.attributes[first + slot] = value;
    }

    /// Warns that the present operation has an attribute that its operator lacks.
    pub fn unknown_attribute(&mut self, name: &str) {
        let known = self.operation().operator.attributes.iter().map(|attribute| attribute.name);
        let message = format!("there is no attribute `{name}`; it is ignored");
        let diagnostic = self.diagnostic(Kind::Attribute, "unknown-attribute", message);
        self.report(diagnostic.help_if(did_you_mean(name, known)).warning());
    }

    #[inline]
    pub fn list(&mut self, items: impl IntoIterator<Item = Num>) -> Built<Attribute<'a>> {
        let start = self.graph.integers.len();
        self.graph.integers.extend(items.into_iter().take(limits::LIST_LENGTH + 1));
        let run = Run { start: start as u32, end: self.graph.integers.len() as u32 };
        if run.len() > limits::LIST_LENGTH {
            return Err(self.exceeded("the length of this list", limits::LIST_LENGTH));
        }
        Ok(Attribute::Integers(run))
    }

    pub fn text(&mut self, text: impl Into<Cow<'a, [u8]>>) -> Attribute<'a> {
        Attribute::Text(self.intern(text.into()))
    }

    pub fn intern(&mut self, text: Cow<'a, [u8]>) -> TextId {
        let Self { graph, text_index, hasher, .. } = self;
        let hash = hasher.hash_one(&*text);
        let known = text_index.find(hash, |id| graph[*id] == text).copied();
        known.unwrap_or_else(|| {
            let id = TextId::push(graph, text);
            text_index.insert_unique(hash, id, |id| hasher.hash_one(&*graph[*id]));
            id
        })
    }

    /// `ty` may be unstated. A number that its own type cannot hold is left for the operator's type
    /// to refuse.
    #[inline]
    pub fn number(&self, literal: Literal, ty: TypeRef) -> Attribute<'a> {
        let scalar = Scalar::of(self.tables, &self[ty]);
        match scalar.convert(literal) {
            _ if scalar.is_opaque() => Attribute::Number(literal.untyped(), ty),
            Some(Num::Int(value)) if scalar.bits == 1 => Attribute::Bool(value != 0),
            Some(value) => Attribute::Number(value, ty),
            None => Attribute::Number(literal.untyped(), TypeRef::UNSTATED),
        }
    }

    /// A vector that is all there and short enough, as a list.
    pub fn list_of(&mut self, vector: Value) -> Option<Attribute<'a>> {
        let view = self.view_of(vector);
        let (&[Num::Int(length)], elements) = (self[vector.ty].dims.as_deref()?, view.elements()?)
        else {
            return None;
        };
        let length =
            usize::try_from(length).ok().filter(|length| *length <= limits::LIST_LENGTH)?;
        let items = (0..length).map(|index| elements.at(index).int().map(Num::Int));
        let items: Vec<Num> = items.collect::<Option<_>>()?;
        self.list(items).ok()
    }

    /// Gives the present operation, which declares a variable, that variable's shape and type.
    pub fn set_variable_type(&mut self, variable: TypeRef) -> Built<()> {
        if let Some(Effect::Declares { shape, ty, .. }) = self.operation().operator.effect {
            let dims = self[variable].dims.clone();
            let sizes = dims.map_or(Ok(Attribute::Other), |dims| self.list(dims))?;
            self.set_attribute(shape, sizes);
            self.set_attribute(ty, Attribute::Type(variable));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn settle_attributes(&mut self, node: &Node) {
        for (slot, attribute) in node.operator.attributes.iter().enumerate() {
            if let AttributeKind::Number(ty @ ArgumentType::Variable(_)) = attribute.kind {
                self.settle_number(node, slot, ty);
            }
        }
        if let Some(Effect::Declares { shape, .. }) = node.operator.effect {
            self.settle_variable_shape(node, shape);
        }
    }

    /// A number that has a tensor's type is read as that tensor's elements are, with a sign or
    /// without.
    fn settle_number(&mut self, node: &Node, slot: usize, variable: ArgumentType) {
        let Attribute::Number(Num::Int(value), stated) = self.attributes_of(node)[slot] else {
            return;
        };
        let (inputs, operands) = (node.operator.inputs, self.linked(node.operands));
        let input = inputs.iter().position(|input| input.ty == variable);
        let position = input.map(|input| Side::Inputs.range(inputs, input, operands.len()).start);
        let Some(tensor) = position.and_then(|at| Some(self[*operands.get(at)?].ty)) else {
            return;
        };
        let (ty, scalar) = (&self[tensor], Scalar::of(self.tables, &self[tensor]));
        let is_of_that_type = match stated {
            _ if scalar.is_opaque() => false,
            TypeRef::UNSTATED => {
                ty.sign == Sign::Unsigned && scalar.encode(Literal::Int(value.into())).is_some()
            }
            _ => self[stated].element == ty.element,
        };
        if is_of_that_type {
            self.set_attribute(slot, Attribute::Number(scalar.decode(value as u64), tensor));
        } else if self[stated].sign == Sign::Signless
            && Scalar::of(self.tables, &self[stated]).bits == 64
            && scalar.encode(Literal::Int(value.into())).is_none()
        {
            // MLIR gives 64 bits to a number that was written with no type. The fault is its value.
            self.set_attribute(slot, Attribute::Number(Num::Int(value), TypeRef::UNSTATED));
        }
    }

    /// Where a variable's shape is a constant, MLIR writes `?` as -1 or as the least integer.
    fn settle_variable_shape(&mut self, node: &Node, slot: usize) {
        let Attribute::Tensor(sizes) = self.attributes_of(node)[slot] else { return };
        if self.view_of(sizes).is_shape()
            && let Some(list @ Attribute::Integers(run)) = self.list_of(sizes)
        {
            let sizes = self.graph.integers[run.range()].iter_mut();
            let unknown = sizes.filter(|size| matches!(size, Num::Int(-1 | i64::MIN)));
            unknown.for_each(|size| *size = Num::Unknown);
            self.set_attribute(slot, list);
        }
    }
}
