//! The machinery under the generated tables, shared with `tosa-codegen`'s output and with
//! `tosa-compliance`. It works on ids, not enums, so that it serves a vendor's tables too.
//!
//! Nothing here is promised: it may change in any release.

#![allow(missing_docs)]

mod catalog;
mod device;
mod downgrade;
mod formats;
mod help;
mod index;
mod missing;
mod operator;
mod rows;
pub mod rules;
mod target;
mod text;
pub mod validate;

pub use catalog::*;
pub use device::*;
pub use downgrade::*;
pub use formats::*;
pub use help::*;
pub use index::*;
pub use missing::*;
pub use operator::*;
pub use rows::*;
pub use target::*;
pub use text::*;
pub use validate::Kind;
