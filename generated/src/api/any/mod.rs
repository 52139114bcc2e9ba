//! Operators, types and targets of any [`Tables`]: the specification's, or a vendor's.
//!
//! The crate's enums name what [`TABLES`](crate::TABLES) has, and convert to these with `into`.
//! What only a vendor's tables have is found by name.
//!
//! ```
//! use tosa_tables::{Tensor, any};
//!
//! let tables = &tosa_tables::TABLES; // or the `TABLES` that a build script generated
//! assert!(tables.operators().any(|operator| operator.name() == "conv2d"));
//!
//! let (abs, i32) = (any::Operator::parse(tables, "abs")?, any::Type::parse(tables, "i32")?);
//! let target = any::Target::parse(tables, "1.0,pro_int")?;
//! assert!(abs.on(&[Tensor::new(i32, &[2, 3])]).check(target).is_legal());
//! # Ok::<(), tosa_tables::ParseError>(())
//! ```

mod argument;
mod operator;
mod target;
mod types;

pub use argument::{Argument, Attribute, Rule};
pub use operator::{Operator, Refusal, Row};
pub use target::{Missing, Target};
pub use types::Type;

use crate::Tables;
use crate::tables::TypeId;

impl Tables {
    /// The operators, sorted by name.
    pub fn operators(&'static self) -> impl ExactSizeIterator<Item = Operator> {
        self.operators.iter().map(move |entry| Operator { tables: self, entry })
    }

    /// The element types.
    pub fn types(&'static self) -> impl ExactSizeIterator<Item = Type> {
        (0..self.types.len()).map(move |id| Type { tables: self, id: TypeId(id as u8) })
    }

    /// The names of the versions, oldest first.
    pub fn versions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.versions.iter().map(|version| version.name)
    }

    /// The names of the profiles that a target can have.
    pub fn profiles(&'static self) -> impl Iterator<Item = &'static str> {
        Target::everything(self).profiles()
    }

    /// The names of the extensions that a target can have.
    pub fn extensions(&'static self) -> impl Iterator<Item = &'static str> {
        Target::everything(self).extensions()
    }

    /// The names of the levels.
    pub fn levels(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.levels.iter().map(|level| level.name)
    }
}

/// Gives a handle into some tables `Debug` from its `Display`, and equality from its `key`.
macro_rules! handle {
    ($name:ident, |$this:ident| $key:expr) => {
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                let key = |$this: &Self| $key;
                core::ptr::eq(self.tables, other.tables) && key(self) == key(other)
            }
        }

        impl Eq for $name {}

        impl core::hash::Hash for $name {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                let $this = self;
                $key.hash(state);
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }
    };
}
use handle;
