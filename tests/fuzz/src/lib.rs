//! The harnesses that the property tests run too.

#[path = "../../src/harness.rs"]
pub mod harness;
