//! The rule compiler.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tosa_fuzz::harness::rule(text, "target/generated".as_ref());
});
