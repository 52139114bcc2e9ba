//! Running the commands.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// One value for each line of standard output.
    pub fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The root of the workspace, where the commands run.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

pub fn check_command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_check-under-test"));
    command.current_dir(root()).env_remove("CLICOLOR_FORCE");
    command
}

/// Runs `tosa-check` with `input` on standard input.
pub fn check(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run(check_command().args(arguments), input.as_ref())
}

/// Runs `tosa-codegen`.
pub fn codegen(arguments: &[&str]) -> Run {
    run(
        Command::new(env!("CARGO_BIN_EXE_codegen-under-test")).current_dir(root()).args(arguments),
        b"",
    )
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that does not read its input closes the pipe.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let status = output.status.code().unwrap_or_else(|| panic!("ended by a signal: {stderr}"));
    Run { status, stdout, stderr }
}

/// `target`, with the extensions that all rows of `operator` need. A draft may change those.
pub fn with_needs(target: &str, operator: &str) -> String {
    let operator: tosa_tables::Op = operator.parse().unwrap();
    let ways = || operator.rows().flat_map(|row| row.requirements());
    let is_needed = |one: &_| ways().all(|way| way.extensions().any(|other| other == *one));
    let needs = operator.extensions().filter(is_needed);
    needs.fold(target.to_owned(), |target, extension| format!("{target},{extension}"))
}

/// A function of one operation, whose operands have these tensor types. One that is written
/// `TYPE = VALUE` is a constant.
pub fn one_operation(name: &str, operands: &[&str], attributes: &str, result: &str) -> String {
    let (mut parameters, mut body, mut types) = (Vec::new(), String::new(), Vec::new());
    for (index, operand) in operands.iter().enumerate() {
        let (ty, value) = operand.split_once(" = ").unwrap_or((operand, ""));
        let ty = format!("tensor<{ty}>");
        match value {
            "" => parameters.push(format!("%v{index}: {ty}")),
            _ => {
                body += &format!(
                    "  %v{index} = \"tosa.const\"() <{{values = dense<{value}> : {ty}}}> : () -> {ty}\n"
                )
            }
        }
        types.push(ty);
    }
    let names = Vec::from_iter((0..operands.len()).map(|index| format!("%v{index}"))).join(", ");
    let (parameters, types) = (parameters.join(", "), types.join(", "));
    format!(
        "func.func @main({parameters}) {{\n{body}  %0 = tosa.{name} {names} {attributes} : ({types}) -> tensor<{result}>\n  return\n}}\n"
    )
}
