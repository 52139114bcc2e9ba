//! The TOSA operator set as TOML text, for `tosa-codegen` to compile.

#![no_std]

/// Every specification file as `(path, text)`. Paths are relative and use `/`.
///
/// ```
/// assert!(tosa_spec::FILES.iter().any(|(path, _)| *path == "ops/tensor/conv2d.toml"));
/// ```
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
