//! The rewrites and the writers, on a model of any format.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tosa_fuzz::harness::fix(bytes));
