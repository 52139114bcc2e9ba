//! The end-to-end tests, as one program so that they link once.

mod examples;
mod legacy_rows;
mod replays;
mod spirv;
mod staleness;
mod support;
mod tables;
