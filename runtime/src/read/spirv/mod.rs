//! SPIR-V. What an operation means is the same in a binary module and in MLIR's dialect.

pub mod binary;
pub mod dialect;
mod translation;

pub use translation::Translation;
