//! `tosa-codegen`. Cargo builds only a package's own commands for its tests, so this is one.

fn main() -> std::process::ExitCode {
    tosa_codegen::cli::run()
}
