//! One attribute or type on its own, as bytecode holds those that have no other encoding.

use std::sync::Arc;

use super::attributes::Attributes;
use super::cursor::{Cursor, Parsed};
use super::types::Types;
use crate::graph::{Attribute, Builder, Type, TypeRef};

/// The sites of its errors count from the start of its text.
pub struct Fragment<'a>(pub &'a [u8]);

impl<'a> Fragment<'a> {
    pub fn attribute(self, builder: &mut Builder<'a>) -> Parsed<Attribute<'a>> {
        Attributes::default().read(&mut Cursor::new(self.0), &mut Types::default(), builder)
    }

    pub fn ty(self, builder: &mut Builder<'a>) -> Parsed<TypeRef> {
        Ok(Types::default().read(&mut Cursor::new(self.0), builder)?.ty)
    }

    /// As the element of a tensor.
    pub fn element(self, builder: &mut Builder<'a>) -> Parsed<Type<'a>> {
        Types::default().element(Cursor::new(self.0), builder)
    }

    /// The named integers of an attribute from before TOSA 1.0.
    pub fn members(self) -> Option<Vec<(&'a [u8], i64)>> {
        super::older::members(&mut Cursor::new(self.0))
    }

    /// What a `#tosa.target_env` says, as `--target` would take it.
    pub fn target(self) -> Parsed<Arc<str>> {
        Ok(Attributes::default().target(&mut Cursor::new(self.0))?.0)
    }

    /// The type of each member, if it is the SPIR-V dialect's bundle of results.
    pub fn struct_members(self, builder: &mut Builder<'a>) -> Parsed<Vec<TypeRef>> {
        Types::default().struct_members(Cursor::new(self.0), builder)
    }
}
