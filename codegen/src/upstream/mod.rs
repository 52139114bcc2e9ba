//! Keeps the TOML in step with Arm's `tosa.xml`, and compares two specifications.
//!
//! The XML reader and the checked model each lower to the [`common`] form. `diff` compares two
//! of those, and `import` edits the TOML until its common form equals the XML's.

mod common;
pub mod diff;
pub mod import;
pub mod xml;
