//! The `query` command.

use super::arguments::{Format, Query};
use super::files::{self, Stdout};
use super::{Failure, Status};
use crate::Checker;

pub fn run(checker: &Checker, arguments: &Query) -> Result<Status, Failure> {
    let types: Vec<&str> = arguments.types.iter().map(String::as_str).collect();
    let query = checker
        .query(&arguments.op, &types)
        .map_err(|error| Failure(error.to_string(), error.help().map(str::to_owned)))?;
    Stdout::new().write(|out| match arguments.format {
        Format::Text => write!(out, "{query}"),
        Format::Json => writeln!(out, "{}", serde_json::to_string(&query)?),
    })?;
    let Some(reason) = query.why_empty() else { return Ok(Status::Passed) };
    files::tell(&format!("{reason}\n"));
    Ok(Status::Failed)
}
