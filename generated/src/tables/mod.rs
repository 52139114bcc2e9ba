//! The form of the tables, and the lookups in them. Generated code and the runtime's loader fill
//! these types in. They hold ids and not enums, so that they serve a vendor's tables too.

mod catalog;
mod device;
mod executorch;
mod formats;
mod help;
mod index;
pub(crate) mod lookup;
mod missing;
mod older;
mod operator;
mod rewrite;
mod rows;
mod target;

pub use catalog::*;
pub use device::*;
pub use executorch::*;
pub use formats::*;
pub use help::*;
pub use index::*;
pub use missing::*;
pub use older::*;
pub use operator::*;
pub use rewrite::*;
pub use rows::*;
pub use target::*;
