//! With the feature `generate`, compiles the specification into `OUT_DIR`. Without it the crate uses
//! the copy in `committed/`, and this warns if a checkout's `spec/` has changed since that was made.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The TOML arrives through `tosa-spec`, whose every change rebuilds this script.
    #[cfg(feature = "generate")]
    tosa_codegen::Build::new(tosa_spec::FILES).with_enums().run();
    #[cfg(not(feature = "generate"))]
    warn_if_stale();
}

#[cfg(not(feature = "generate"))]
mod freshness;

#[cfg(not(feature = "generate"))]
fn warn_if_stale() {
    // A published package has no specification beside it.
    let spec = std::path::Path::new("../spec");
    if !spec.join("variants.toml").exists() {
        return;
    }
    println!("cargo::rerun-if-changed={}", spec.display());
    for path in freshness::changed_files(spec).unwrap_or_else(|error| vec![error.to_string()]) {
        println!(
            "cargo::warning=the tables do not have the change to spec/{path}; run \
             `cargo run -p tosa-codegen -- generate`, or turn on the feature `generate`"
        );
    }
}
