//! The `tosa-check` command line, which a vendor can also run on tables of its own.

mod arguments;
mod batch;
mod files;
mod progress;
mod query;
mod rewrite;
mod validate;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use arguments::{Cli, Command, Inputs};
use clap::{CommandFactory, Parser};
use tosa_tables::Tables;

use crate::printable::make_printable;
use crate::suggest::did_you_mean;
use crate::{Checker, Verdict};

/// Runs `tosa-check` with this process's arguments, against `tables`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     tosa_compliance::cli::run(&tosa_tables::TABLES)
/// }
/// ```
pub fn run(tables: &'static Tables) -> ExitCode {
    let cli = Cli::parse();
    let Some(tables) = load(tables, cli.spec, cli.overlay) else {
        return ExitCode::from(Status::Unusable as u8);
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
    ExitCode::from(status as u8)
}

/// Tells of the mistakes and warnings in the TOML. `None` if there is a mistake.
fn load(
    compiled: &'static Tables,
    spec: Option<PathBuf>,
    overlays: Vec<PathBuf>,
) -> Option<&'static Tables> {
    if spec.is_none() && overlays.is_empty() {
        return Some(compiled);
    }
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
            validate::requires(Checker::with_tables(tables), &arguments)
        }
        Command::Query(arguments) => {
            query::run(&checker(tables, arguments.target.as_deref())?, &arguments)
        }
        Command::Infer(arguments) => rewrite::infer(Checker::with_tables(tables), &arguments),
        Command::Downgrade(arguments) => {
            rewrite::downgrade(&checker(tables, arguments.target.as_deref())?, &arguments.rewrite)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tosa-check", &mut script);
            files::Stdout::new().print(&script).map(|()| Status::Passed)
        }
    }
}

fn checker(tables: &'static Tables, target: Option<&str>) -> Result<Checker, Failure> {
    let checker = Checker::with_tables(tables);
    let Some(target) = target else { return Ok(checker) };
    checker.target(target).map_err(|error| {
        let features = tables.features.iter().map(|feature| feature.name);
        let words = features
            .chain(tables.versions.iter().map(|version| version.name))
            .chain(tables.levels.iter().map(|level| level.name))
            .chain(tables.devices.iter().map(|device| device.name));
        let all =
            || format!("a target is a comma list of {}", Vec::from_iter(words.clone()).join(", "));
        let is_known = words.clone().any(|word| word.eq_ignore_ascii_case(error.word()));
        let suggestion = did_you_mean(error.word(), words.clone()).filter(|_| !is_known);
        Failure(format!("in --target: {error}"), Some(suggestion.unwrap_or_else(all)))
    })
}

fn with_inputs(checker: Checker, Inputs { inputs }: &Inputs) -> Result<Checker, Failure> {
    let checker = inputs.iter().try_fold(checker, |checker, input| checker.input(input));
    checker.map_err(|error| {
        let draft = error.draft();
        Failure(draft.message, draft.help)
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
struct Failure(String, Option<String>);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self(format!("cannot write the output: {error}"), None)
    }
}
