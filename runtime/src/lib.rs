//! Checks whether a TOSA model fits a target, and says why not.
//!
//! A model is MLIR text or bytecode, a `.tosa` file or a SPIR-V module; its content tells which. A
//! `.pte` or `.vgf` file holds several, as the [parts](Report::parts) of its report. A compiler can
//! also build a [`Network`] in memory.
//!
//! ```
//! use tosa_compliance::{Checker, Kind, Verdict};
//!
//! let model = "func.func @main(%x: tensor<4xbf16>) {
//!   %y = tosa.exp %x : (tensor<4xbf16>) -> tensor<4xbf16>
//!   return
//! }";
//! let report = Checker::new().target("1.0,pro_fp")?.validate(model);
//! assert_eq!(report.verdict(), Verdict::Fail);
//! assert_eq!(report.findings()[0].kind(), Kind::Extension);
//! assert_eq!(report.findings()[0].line(), Some(2));
//! assert_eq!(report.passes_with(), Some("1.0,pro_fp,bf16"));
//! # Ok::<(), tosa_compliance::ParseError>(())
//! ```
//!
//! With `default-features = false` the crate has neither the command's dependencies nor the
//! generator's. The feature `serde` then makes reports serialize and reads ExecuTorch's locations,
//! which are JSON; `render` also prints reports as the command does; `load` reads an overlay or a
//! specification as the program runs.

// Part of what a report knows is read only by the command's renderers.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod byte_map;
mod check;
mod checker;
#[cfg(feature = "cli")]
pub mod cli;
mod dense;
mod graph;
mod limits;
#[cfg(feature = "load")]
mod load;
mod network;
mod printable;
#[cfg(feature = "python")]
mod python;
mod query;
mod read;
mod report;
mod rewrite;
mod suggest;
mod threads;
mod walk;
mod write;

pub use checker::Checker;
#[cfg(feature = "load")]
pub use load::LoadError;
pub use network::{NestedGraph, Network, NetworkBuilder, NetworkValue, OperationBuilder};
pub use query::{Query, QueryError};
pub use report::location::SourceLine;
#[cfg(feature = "render")]
pub use report::render::{Format, Printer};
pub use report::{CpuOperation, Finding, Memory, Missing, Placement, Ram, Report, Verdict};
pub use rewrite::infer::InputError;
pub use rewrite::{Change, Fixed, ModelFormat};
pub use tosa_tables;
#[doc(no_inline)]
pub use tosa_tables::{
    AttributeValue, ElementType, Kind, Op, ParseError, Tables, Target, Tensor, any,
};
pub use walk::{Model, ModelGraph, ModelOperation, ModelValue};
