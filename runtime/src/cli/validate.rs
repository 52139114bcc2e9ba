//! `validate` and `requires`: one answer for each model of each file.

use std::path::Path;

use super::arguments::{Format, Models, ReportFormat, Requires, Validate};
use super::files::{self, Stdout};
use super::render::{Named, json, sarif, text};
use super::{Failure, Status, batch};
use crate::read::Source;
use crate::{Checker, Report, Verdict};

/// What one model adds to the output.
#[derive(Default)]
struct Answer {
    stdout: String,
    stderr: String,
    /// `None` stands for passed.
    verdict: Option<Verdict>,
}

pub fn validate(checker: Checker, arguments: &Validate) -> Result<Status, Failure> {
    let checker = checker
        .allow_legacy_rows(arguments.models.allow_legacy_rows)
        .list_skipped(arguments.list_skipped);
    let stdout = Stdout::new();
    let answer = |named: Named<'_>, source: Result<Source<'_>, Report>| {
        let report = source.map_or_else(
            |report| checker.with_own_target(report),
            |source| checker.validate_source(source),
        );
        let mut answer = Answer { verdict: Some(report.verdict()), ..Answer::default() };
        match arguments.format {
            ReportFormat::Json => answer.stdout = json::report(named, &report, None),
            ReportFormat::Sarif => answer.stdout = sarif::results(named, &report),
            ReportFormat::Text if report.verdict() == Verdict::Unreadable => {
                answer.stderr = text::report(named, &report, true)
            }
            ReportFormat::Text => answer.stdout = text::report(named, &report, stdout.is_colored),
        }
        answer
    };
    if arguments.format != ReportFormat::Sarif {
        return answer_all(&arguments.models, answer, |text| stdout.print(text.as_bytes()));
    }
    stdout.print(sarif::opening().as_bytes())?;
    let mut is_first = true;
    let status = answer_all(&arguments.models, answer, |results| {
        // Each result comes with a comma before it.
        let results = if results.is_empty() || !std::mem::take(&mut is_first) {
            results
        } else {
            &results[1..]
        };
        stdout.print(results.as_bytes())
    })?;
    stdout.print(sarif::CLOSING.as_bytes()).map(|()| status)
}

pub fn requires(checker: Checker, arguments: &Requires) -> Result<Status, Failure> {
    let models = &arguments.models;
    let checker = checker.allow_legacy_rows(models.allow_legacy_rows);
    let are_several = models.files.len() > 1 || models.split_input_file;
    let answer = |named: Named<'_>, source: Result<Source<'_>, Report>| match (
        source.and_then(|source| checker.requires_source(source)),
        arguments.format,
    ) {
        (Ok(targets), Format::Json) => {
            Answer { stdout: json::targets(named, &targets), ..Answer::default() }
        }
        (Ok(targets), Format::Text) => {
            let prefix = if are_several { format!("{named}: ") } else { String::new() };
            Answer {
                stdout: targets.iter().map(|target| format!("{prefix}{target}\n")).collect(),
                ..Answer::default()
            }
        }
        (Err(report), Format::Json) => Answer {
            stdout: json::report(named, &report, Some(&[])),
            verdict: Some(report.verdict()),
            ..Answer::default()
        },
        (Err(report), Format::Text) => Answer {
            stderr: text::report(named, &report, true),
            verdict: Some(report.verdict()),
            ..Answer::default()
        },
    };
    let stdout = Stdout::new();
    answer_all(models, answer, |text| stdout.print(text.as_bytes()))
}

fn answer_all(
    models: &Models,
    answer: impl Fn(Named<'_>, Result<Source<'_>, Report>) -> Answer + Sync,
    mut print: impl FnMut(&str) -> Result<(), Failure>,
) -> Result<Status, Failure> {
    let work = |path: &Path| -> Vec<Answer> {
        let whole = Named { path, chunk_line: None };
        match files::load(path) {
            Err(report) => vec![answer(whole, Err(report))],
            Ok(bytes) if !models.split_input_file => vec![answer(whole, Ok(Source::whole(&bytes)))],
            Ok(bytes) => Source::split(&bytes)
                .into_iter()
                .map(|chunk| answer(Named { path, chunk_line: Some(chunk.first_line) }, Ok(chunk)))
                .collect(),
        }
    };
    let mut status = Status::Passed;
    batch::for_each(&models.files, work, |answers| {
        answers.into_iter().try_for_each(|answer| {
            status = status.max(answer.verdict.map_or(Status::Passed, Status::from));
            files::tell(&answer.stderr);
            print(&answer.stdout)
        })
    })?;
    Ok(status)
}
