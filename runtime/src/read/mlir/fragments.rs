//! One attribute or type on its own, as bytecode holds those that have no other encoding.

use std::sync::Arc;

use super::Reader;
use super::cursor::Parsed;
use crate::graph::{Attribute, Builder, Type, TypeRef, ValueId};

/// The sites of its errors count from the start of `text`.
pub struct Fragment<'a, 'b> {
    pub text: &'a [u8],
    pub builder: &'b mut Builder<'a>,
}

impl<'a, 'b> Fragment<'a, 'b> {
    pub fn attribute(self) -> Parsed<Attribute<'a>> {
        self.reader().attribute()
    }

    pub fn ty(self) -> Parsed<TypeRef> {
        Ok(self.reader().ty()?.ty)
    }

    /// As the element of a tensor.
    pub fn element(self) -> Parsed<Type<'a>> {
        let mut reader = self.reader();
        reader.element(reader.cursor)
    }

    /// What a `#tosa.target_env` says, as `--target` would take it.
    pub fn target(self) -> Parsed<Arc<str>> {
        Ok(self.reader().target_env()?.0)
    }

    /// A value for each member, if it is the SPIR-V dialect's bundle of results.
    pub fn struct_members(self) -> Parsed<Vec<ValueId>> {
        self.reader().struct_members(0)
    }

    fn reader(self) -> Reader<'a, 'b> {
        Reader::new(self.text, self.builder)
    }
}
