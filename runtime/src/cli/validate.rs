//! `validate` and `requires`: one answer for each model of each file.

use std::path::Path;

use super::arguments::{Format, Models, ReportFormat, Requires, Validate};
use super::files::{self, Stdout};
use super::{Failure, Status, batch, with_inputs};
use crate::read::Source;
use crate::report::render::{self, Named, Printer, json};
use crate::{Checker, Report, Verdict};

pub fn validate(checker: Checker, arguments: &Validate) -> Result<Status, Failure> {
    let checker = with_inputs(checker, &arguments.models.inputs)?
        .allow_legacy_rows(arguments.models.allow_legacy_rows)
        .list_skipped(arguments.list_skipped)
        .strict(arguments.strict);
    let checker = arguments.max_ram.into_iter().fold(checker, Checker::max_ram);
    let format = match arguments.format {
        ReportFormat::Text => render::Format::Text,
        ReportFormat::Json => render::Format::Json,
        ReportFormat::Sarif => render::Format::Sarif,
    };
    let stdout = Stdout::new();
    let mut printer = Printer::new(format).colored(stdout.is_colored);
    let check = |source: Result<Source<'_>, Report>| match source {
        Ok(source) => checker.validate_source(source),
        Err(report) => checker.with_own_target(report),
    };
    let status = answer_all(&arguments.models, check, |named, report| {
        for model in report.models() {
            if format == render::Format::Text && model.verdict() == Verdict::Unreadable {
                files::complain(named, model);
            } else {
                stdout.write(|out| printer.print_named(out, named, model))?;
            }
        }
        Ok(report.verdict())
    })?;
    stdout.write(|out| printer.finish(out)).map(|()| status)
}

pub fn requires(checker: Checker, arguments: &Requires) -> Result<Status, Failure> {
    let models = &arguments.models;
    let checker = with_inputs(checker, &models.inputs)?.allow_legacy_rows(models.allow_legacy_rows);
    let are_several = models.files.len() > 1 || models.split_input_file;
    let stdout = Stdout::new();
    let least = |source: Result<Source<'_>, Report>| checker.requires_source(source?);
    answer_all(models, least, |named, answer| {
        let prefix = if are_several { format!("{named}: ") } else { String::new() };
        stdout.write(|out| match (&answer, arguments.format) {
            (Ok(targets), Format::Text) => {
                targets.iter().try_for_each(|target| writeln!(out, "{prefix}{target}"))
            }
            (Ok(targets), Format::Json) => json::line(out, named, None, Some(targets)),
            (Err(report), Format::Text) => {
                files::complain(named, report);
                Ok(())
            }
            (Err(report), Format::Json) => report
                .models()
                .iter()
                .try_for_each(|model| json::line(out, named, Some(model), Some(&[]))),
        })?;
        Ok(answer.map_or_else(|report| report.verdict(), |_| Verdict::Pass))
    })
}

/// Works out the answers in parallel, and prints them in order.
fn answer_all<T: Send>(
    models: &Models,
    answer: impl Fn(Result<Source<'_>, Report>) -> T + Sync,
    mut print: impl FnMut(Named<'_>, T) -> Result<Verdict, Failure>,
) -> Result<Status, Failure> {
    let work = |path: &Path| -> Vec<(Option<usize>, T)> {
        match files::load(path) {
            Err(report) => vec![(None, answer(Err(report)))],
            Ok(bytes) if !models.split_input_file => {
                vec![(None, answer(Ok(Source::whole(&bytes))))]
            }
            Ok(bytes) => Source::split(&bytes)
                .into_iter()
                .map(|chunk| (Some(chunk.first_line), answer(Ok(chunk))))
                .collect(),
        }
    };
    let mut status = Status::Passed;
    batch::for_each(&models.files, work, |path, answers| {
        answers.into_iter().try_for_each(|(chunk_line, answer)| {
            status = status.max(print(Named { chunk_line, ..Named::file(path) }, answer)?.into());
            Ok(())
        })
    })?;
    Ok(status)
}
