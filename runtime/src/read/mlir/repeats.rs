//! Text that has been read before. Layers differ in their shapes, but few do in their attributes,
//! and an operand's type is written as its definition's was.

use hashbrown::HashMap;
use tosa_tables::tables::Operator;

use super::Reader;
use super::cursor::Parsed;
use super::mentions::Spelling;
use super::operations::Pending;
use super::types::Stated;
use crate::graph::{Attribute, TypeRef};

/// How many ways to write its attributes are kept for each operator.
const KEPT: usize = 4;

#[derive(Default)]
pub struct Repeats<'a> {
    attributes: HashMap<*const Operator, Vec<Written<'a>>>,
    /// A text of each type that ends in `>`, so that no other type starts with it; or none.
    types: Vec<&'a [u8]>,
    last_type: Option<TypeRef>,
}

struct Written<'a> {
    text: &'a [u8],
    values: Vec<Attribute<'a>>,
    spelling: Spelling,
}

impl<'a> Repeats<'a> {
    pub fn learn_type(&mut self, ty: TypeRef, text: &'a [u8]) {
        if text.starts_with(b"tensor<") || text.starts_with(b"!") && text.ends_with(b">") {
            self.types.resize(self.types.len().max(ty.index() + 1), &[]);
            self.types[ty.index()] = text;
        }
    }
}

impl<'a> Reader<'a, '_> {
    /// Reads a type that is likely to be `likely`, or without that, the one before.
    #[inline(always)]
    pub(super) fn type_like(&mut self, likely: Option<TypeRef>) -> Parsed<Stated> {
        let start = self.cursor.position;
        let known = likely.or(self.repeats.last_type).filter(|ty| {
            matches!(self.repeats.types.get(ty.index()), Some(text @ [_, ..]) if self.cursor.eat_marks(text))
        });
        let stated = match known {
            Some(ty) => Stated { ty, span: start..self.cursor.last_end },
            None => self.ty()?,
        };
        self.repeats.last_type = Some(stated.ty);
        Ok(stated)
    }

    /// Lets `read` take the present operation's attributes, unless their text is known.
    #[inline]
    pub(super) fn remembered_attributes(
        &mut self,
        pending: &mut Pending<'a>,
        read: impl FnOnce(&mut Self, &mut Pending<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        let (operator, start) = (pending.operator, self.cursor);
        // A constant's data does not repeat, and a graph or a variable has more to it than values.
        if start.peek() == b':'
            || operator.inputs.is_empty()
            || operator.effect.is_some()
            || operator.has_graphs()
        {
            return read(self, pending);
        }
        for known in
            self.repeats.attributes.get(&std::ptr::from_ref(operator)).into_iter().flatten()
        {
            let mut ahead = start;
            if ahead.eat_marks(known.text) && ahead.peek() == b':' {
                (self.cursor, pending.spelling) = (ahead, known.spelling);
                let values = known.values.iter().enumerate();
                values.for_each(|(slot, value)| self.builder.set_attribute(slot, *value));
                return Ok(());
            }
        }
        read(self, pending)?;
        if !self.builder.has_finding() && self.cursor.last_end > start.position {
            let text = &start.text[start.position..self.cursor.last_end];
            let values = self.builder.attributes_of(self.builder.operation()).to_vec();
            let known = self.repeats.attributes.entry(operator).or_default();
            known.truncate(KEPT - 1);
            known.insert(0, Written { text, values, spelling: pending.spelling });
        }
        Ok(())
    }
}
