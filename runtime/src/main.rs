//! The `tosa-check` command.

fn main() -> std::process::ExitCode {
    tosa_compliance::cli::run(&tosa_tables::TABLES)
}
