//! `diff` and `import`, run as commands on a small made-up operator set.

#![cfg(feature = "cli")]

mod diff;
mod import;
mod output;
mod toy;
mod xml;
