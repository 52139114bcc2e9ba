//! `diff` and `import`, run as commands on a small made-up operator set.

#![cfg(feature = "cli")]

mod announced;
mod diff;
mod import;
mod meaning;
mod output;
mod toy;
mod xml;
