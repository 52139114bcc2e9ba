//! An element type of some tables.

use core::{fmt, ptr};

use super::handle;
use crate::operation::Element;
use crate::tables::{TypeClass, TypeId, TypeInfo};
use crate::{Class, ElementType, ParseError, TABLES, Tables};

/// An element type. Given to other tables, it stands for their type of the same name.
#[derive(Clone, Copy)]
pub struct Type {
    #[doc(hidden)]
    pub tables: &'static Tables,
    #[doc(hidden)]
    pub id: TypeId,
}
handle!(Type, |ty| ty.id);

impl Type {
    /// The type that the specification or MLIR calls `name`.
    pub fn parse(tables: &'static Tables, name: &str) -> Result<Self, ParseError> {
        tables.parse_type(name).map(|id| Self { tables, id })
    }

    /// The name that `Display` writes.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The width of one value, not counting a scale that it shares.
    pub fn bits(self) -> u32 {
        self.info().bits.into()
    }

    /// What sort of values it has.
    pub fn class(self) -> Class {
        match self.info().class {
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
        self.info().block
    }

    /// The variant of this name, unless only a vendor's tables have the type.
    pub fn to_enum(self) -> Option<ElementType> {
        self.id_in(&TABLES).map(|id| ElementType::BY_ID[usize::from(id.0)])
    }

    /// What stands for a type that TOSA lacks.
    pub(crate) fn unknown(tables: &'static Tables) -> Self {
        Self { tables, id: TypeId::UNKNOWN }
    }

    fn info(self) -> &'static TypeInfo {
        self.tables.types.get(usize::from(self.id.0)).unwrap_or(&TypeInfo::UNKNOWN)
    }

    #[inline]
    pub(crate) fn id_in(self, tables: &Tables) -> Option<TypeId> {
        if ptr::eq(self.tables, tables) && self.id != TypeId::UNKNOWN {
            return Some(self.id);
        }
        self.namesake_in(tables)
    }

    #[doc(hidden)]
    #[inline]
    pub fn element_in(self, tables: &Tables) -> Element<'static> {
        self.id_in(tables).map_or_else(|| Element::Foreign(self.name()), Element::Known)
    }

    /// All tables have one type of shapes, whatever they call it.
    #[cold]
    fn namesake_in(self, tables: &Tables) -> Option<TypeId> {
        let own = self.info();
        let is_shape = |ty: &TypeInfo| ty.class == TypeClass::Shape;
        tables.find_type(|ty| if is_shape(own) { is_shape(ty) } else { ty.name == own.name })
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
