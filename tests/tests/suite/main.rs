//! The end-to-end tests, as one program so that they link once.

mod examples;
mod replays;
mod support;
