//! Every reader. The seeds decide which: the format is told by content.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tosa_fuzz::harness::model(bytes));
