//! Checks the TOML of the TOSA specification and compiles it to Rust.
//!
//! Most users want the `tosa-codegen` command. The library is for a build script that generates
//! tables from the specification plus an overlay: see [`Build`].

#![forbid(unsafe_code)]
// Much of the model is read only by the command's exports and diff.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod build;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod diagnostic;
mod emit;
#[cfg(feature = "cli")]
mod export;
#[doc(hidden)]
pub mod language;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod oracle;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod source;
mod syntax;
#[cfg(feature = "cli")]
mod upstream;
#[cfg(feature = "cli")]
mod variants;

#[doc(hidden)]
pub use build::checked;
pub use build::{Build, Error};
