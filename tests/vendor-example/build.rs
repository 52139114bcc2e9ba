//! Compiles the specification, with Wren's overlay on top, into `OUT_DIR`.

fn main() {
    tosa_codegen::Build::new(tosa_spec::FILES).overlay("overlay").run();
}
