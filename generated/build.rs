//! Compiles the specification into `OUT_DIR` when the `generate` feature is on.

fn main() {
    // The TOML arrives through `tosa-spec`, whose every change rebuilds this script.
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "generate")]
    tosa_codegen::Build::new(tosa_spec::FILES).with_enums().run();
}
