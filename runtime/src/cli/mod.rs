//! The `tosa-check` command line, which a vendor can also run on tables of its own.

mod arguments;
mod batch;
pub(crate) mod files;
mod progress;
mod query;
mod rewrite;
mod validate;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use arguments::{Cli, Command, Fix, Inputs};
use clap::{CommandFactory, Parser};
use tosa_tables::Tables;

use crate::printable::make_printable;
use crate::rewrite::Goal;
use crate::{Checker, Verdict, suggest};

/// Runs `tosa-check` with this process's arguments, against `tables`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     tosa_compliance::cli::run(&tosa_tables::TABLES)
/// }
/// ```
pub fn run(tables: &'static Tables) -> ExitCode {
    ExitCode::from(run_with(tables, std::env::args_os().collect()))
}

/// Returns the exit status. The first of `arguments` names the program.
pub(crate) fn run_with(tables: &'static Tables, arguments: Vec<OsString>) -> u8 {
    let cli = Cli::parse_from(arguments);
    let Some(tables) = load(tables, cli.spec, cli.overlay) else {
        return Status::Unusable as u8;
    };
    let status = match dispatch(tables, cli.command) {
        Ok(status) => status,
        Err(Failure(mut message, help)) => {
            make_printable(&mut message);
            let help = help.map(|help| format!("\n  = help: {help}")).unwrap_or_default();
            files::tell(&format!("error: {message}{help}\n"));
            Status::Unusable
        }
    };
    status as u8
}

/// Tells of the mistakes and warnings in the TOML. `None` if there is a mistake.
fn load(
    compiled: &'static Tables,
    spec: Option<PathBuf>,
    overlays: Vec<PathBuf>,
) -> Option<&'static Tables> {
    let loaded = Checker::with_tables(compiled).load(spec, overlays);
    let (checker, warnings) =
        loaded.inspect_err(|error| files::tell(&format!("{error}\n"))).ok()?;
    files::tell(&warnings);
    Some(checker.tables)
}

fn dispatch(tables: &'static Tables, command: Command) -> Result<Status, Failure> {
    match command {
        Command::Validate(arguments) => {
            validate::validate(checker(tables, arguments.target.as_deref())?, &arguments)
        }
        Command::Requires(arguments) => {
            validate::requires(Checker::with_tables(tables).strict(arguments.strict), &arguments)
        }
        Command::Query(arguments) => {
            query::run(&checker(tables, arguments.target.as_deref())?, &arguments)
        }
        Command::Infer(arguments) => {
            rewrite::run(Checker::with_tables(tables), Goal::Infer, &arguments)
        }
        Command::Fix(arguments) => fix(tables, Goal::Fix, &arguments),
        Command::Downgrade(arguments) => fix(tables, Goal::Downgrade, &arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tosa-check", &mut script);
            files::Stdout::new().print(&script).map(|()| Status::Passed)
        }
    }
}

fn fix(tables: &'static Tables, goal: Goal, arguments: &Fix) -> Result<Status, Failure> {
    let checker = checker(tables, arguments.target.as_deref())?.narrow(arguments.narrow);
    rewrite::run(checker, goal, &arguments.rewrite)
}

fn checker(tables: &'static Tables, target: Option<&str>) -> Result<Checker, Failure> {
    let checker = Checker::with_tables(tables);
    let Some(target) = target else { return Ok(checker) };
    checker.target(target).map_err(|error| {
        Failure(format!("in --target: {error}"), Some(suggest::target(tables, error.word())))
    })
}

fn with_inputs(checker: Checker, Inputs { inputs }: &Inputs) -> Result<Checker, Failure> {
    let checker = inputs.iter().try_fold(checker, |checker, input| checker.input(input));
    checker.map_err(|error| {
        let diagnostic = error.diagnostic();
        Failure(diagnostic.message, diagnostic.help)
    })
}

/// The exit status. The worst of several is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    Failed = 1,
    Unusable = 2,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Passed,
            Verdict::Fail => Self::Failed,
            Verdict::Unreadable => Self::Unusable,
        }
    }
}

/// Why the command cannot go on, and what to do.
pub(crate) struct Failure(String, Option<String>);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self(format!("cannot write the output: {error}"), None)
    }
}
