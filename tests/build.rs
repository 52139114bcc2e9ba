//! Compiles the specification that calls every function of the rule language.

fn main() {
    let directory = "fixtures/language";
    println!("cargo::rerun-if-changed={directory}");
    let out = std::env::var("OUT_DIR").unwrap();
    // Its rules are meant to fail, so the warnings about it mean nothing.
    tosa_codegen::Build::new(&[("spec.toml", "format = 1")])
        .overlay(directory)
        .write_to(out)
        .unwrap();
}
