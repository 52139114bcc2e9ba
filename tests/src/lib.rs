//! What the tests, the fuzzers and the benchmarks share.

pub mod harness;
