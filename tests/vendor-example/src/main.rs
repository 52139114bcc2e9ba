//! `tosa-check` on Wren's tables.

fn main() -> std::process::ExitCode {
    tosa_compliance::cli::run(&wren_check::TABLES)
}
