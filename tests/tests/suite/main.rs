//! The end-to-end tests, as one program so that they link once.

mod announced;
mod bytecode;
mod cases;
mod command_line;
mod devices;
mod downgrade;
mod draft_operators;
mod examples;
mod excerpts;
mod exported;
mod flatbuffer;
mod invariance;
mod legacy_rows;
mod limits;
mod loaded;
mod next_draft;
mod origins;
mod output_file;
mod properties;
mod remedies;
mod replays;
mod reports;
mod spirv;
mod staleness;
mod support;
mod tables;
