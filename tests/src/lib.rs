//! What the tests, the fuzzers and the benchmarks share.

pub mod harness;

/// The Rust in the manual is compiled and run.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
