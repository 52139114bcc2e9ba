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
#[cfg(feature = "cli")]
mod diff;
mod emit;
#[cfg(feature = "cli")]
mod export;
#[cfg(feature = "cli")]
mod import;
#[doc(hidden)]
pub mod model;
#[cfg(feature = "cli")]
mod narrow;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod source;
#[cfg(feature = "cli")]
mod statements;
mod syntax;
#[cfg(feature = "cli")]
mod variants;
#[cfg(feature = "cli")]
mod xml;

#[doc(hidden)]
pub use build::checked;
pub use build::{Build, Error};
