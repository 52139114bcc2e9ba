//! The `tosa-codegen` command.

fn main() -> std::process::ExitCode {
    tosa_codegen::cli::run()
}
