//! Links the command at a fixed address on Linux.
//!
//! The tables hold some twenty thousand pointers. In a position-independent program the loader patches
//! each of them at every start, which takes longer than checking a small model. The stack, the heap and
//! the shared libraries are still placed at random.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let cfg = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // A static program has its own start-up code, which must match the way rustc links it.
    let is_dynamic = !cfg("FEATURE").contains("crt-static");
    if cfg("OS") == "linux" && cfg("ENV") == "gnu" && is_dynamic {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
