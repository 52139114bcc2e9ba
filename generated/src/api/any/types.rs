//! An element type of some tables.

use core::{fmt, ptr};

use super::handle;
use crate::tables::{TypeClass, TypeId};
use crate::{Class, ElementType, ParseError, TABLES, Tables};

/// An element type. Given to other tables, it stands for their type of the same name.
#[derive(Clone, Copy)]
pub struct Type {
    pub(crate) tables: &'static Tables,
    pub(crate) id: TypeId,
}
handle!(Type, |ty| ty.id);

impl Type {
    /// The type that the specification or MLIR calls `name`.
    pub fn parse(tables: &'static Tables, name: &str) -> Result<Self, ParseError> {
        tables.parse_type(name).map(|id| Self { tables, id })
    }

    /// The name that `Display` writes.
    pub fn name(self) -> &'static str {
        self.tables[self.id].name
    }

    /// The width of one value, not counting a scale that it shares.
    pub fn bits(self) -> u32 {
        self.tables[self.id].bits.into()
    }

    /// What sort of values it has.
    pub fn class(self) -> Class {
        match self.tables[self.id].class {
            TypeClass::Bool => Class::Bool,
            TypeClass::Integer => Class::Integer,
            TypeClass::Float { .. } => Class::Float,
            TypeClass::Opaque => Class::Opaque,
            TypeClass::BlockScaled => Class::BlockScaled,
            TypeClass::Shape => Class::Shape,
        }
    }

    /// How many values along the last dimension share a scale: 1 unless it is block-scaled.
    pub fn block_size(self) -> u32 {
        self.tables[self.id].block
    }

    /// The variant of this name, unless only a vendor's tables have the type.
    pub fn to_enum(self) -> Option<ElementType> {
        self.id_in(&TABLES).map(|id| ElementType::BY_ID[usize::from(id.0)])
    }

    #[inline]
    pub(crate) fn id_in(self, tables: &Tables) -> Option<TypeId> {
        if ptr::eq(self.tables, tables) {
            return Some(self.id);
        }
        self.namesake_in(tables)
    }

    #[cold]
    fn namesake_in(self, tables: &Tables) -> Option<TypeId> {
        tables.find_type(|ty| ty.name == self.name())
    }
}

impl From<ElementType> for Type {
    #[inline]
    fn from(ty: ElementType) -> Self {
        Self { tables: &TABLES, id: TypeId(ty.index() as u8) }
    }
}

impl PartialEq<ElementType> for Type {
    fn eq(&self, other: &ElementType) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
