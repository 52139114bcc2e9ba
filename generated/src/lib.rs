//! Whether a TOSA operation is legal on a target, why not, and what its results are.
//!
//! The crate is `no_std`, never allocates and has no unsafe code and has no dependencies.
//!
//! ```
//! use tosa_tables::{ElementType::*, Extension, Op, Refusal, Target};
//!
//! let target: Target = "1.0,pro_int,8k".parse()?;
//! assert_eq!(Op::Matmul.type_variables(), ["A_t", "B_t", "out_t"]);
//! assert!(Op::Matmul.allows(&[I8, I8, I32], target));
//!
//! let Err(Refusal::Missing(missing)) = Op::Matmul.check(&[I16, I16, I48], target) else {
//!     unreachable!()
//! };
//! assert!(missing.extensions().eq([Extension::Int16]));
//! # Ok::<(), tosa_tables::ParseError>(())
//! ```
//!
//! [`Op::on`] asks about a whole [`Operation`], with its shapes, constants and attributes. The
//! module [`any`] asks the same of a vendor's tables.
//!
//! The enums grow with the specification. A released variant keeps its numeric value, and so its
//! order; an added one comes last.

#![no_std]
#![forbid(unsafe_code)]

// Generated code names this crate the same way here and in a vendor's crate.
extern crate self as tosa_tables;

mod api;
mod names;
mod operation;

// Generated code and `tosa-compliance` share these. They may change in any release.
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod tables;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod validate;

mod generated {
    #[cfg(feature = "generate")]
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
    #[cfg(not(feature = "generate"))]
    include!("../committed/tables.rs");
}

pub use api::answer::{Answer, Legality};
pub use api::any;
pub use api::element::Class;
pub use api::features::{Missing, Requirement};
pub use api::operator::{Refusal, Row};
pub use api::target::Target;
pub use generated::TABLES;
pub use generated::enums::*;
pub use names::ParseError;
pub use operation::{AttributeValue, Operation, Tensor};
#[doc(inline)]
pub use tables::Tables;
#[doc(inline)]
pub use validate::{Kind, Problem, RuleId};
