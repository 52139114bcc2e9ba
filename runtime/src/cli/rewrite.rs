//! The commands that write a changed model.

use std::fmt::Write as _;
use std::io::{self, BufWriter, Seek};
use std::path::Path;

use tempfile::{SpooledData, SpooledTempFile};
use tosa_tables::text::counted;

use super::arguments::Rewrite;
use super::files::{self, Contents};
use super::{Failure, Status, with_inputs};
use crate::report::render::Named;
use crate::rewrite::{self, Goal, Job};
use crate::{Change, Checker, ModelFormat, Report};

/// A larger model waits in a temporary file until it has been checked.
const MOST_HELD_IN_MEMORY: usize = 16 << 20;

pub fn run(checker: Checker, goal: Goal, arguments: &Rewrite) -> Result<Status, Failure> {
    let mut checker = with_inputs(checker, &arguments.inputs)?;
    checker.part.clone_from(&arguments.part);
    if goal == Goal::Downgrade {
        checker
            .first_version_target()
            .map_err(|it| Failure(format!("in --target: {}", it.message), it.help))?;
    }
    let (output, named) = (arguments.output.as_deref(), Named::file(&arguments.file));
    let is_tosa =
        output.and_then(Path::extension).is_some_and(|it| it.eq_ignore_ascii_case("tosa"));
    let job = Job {
        checker: &checker,
        goal,
        format: if is_tosa { ModelFormat::Tosa } else { ModelFormat::Mlir },
    };
    // Standard output may be taking the model, so all else goes to standard error.
    let complain = |report: Report| {
        files::complain(named, &report);
        Ok(report.verdict().into())
    };
    let mut spool = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(MOST_HELD_IN_MEMORY));
    let written = files::load(&arguments.file)
        .map_err(rewrite::Failure::Model)
        .and_then(|file| job.write(&file, &mut spool));
    let written = match written {
        Ok(written) => written,
        Err(rewrite::Failure::Model(report)) => return complain(report),
        Err(rewrite::Failure::Io(error)) => return Err(error.into()),
    };
    let (model, mut file) =
        match spool.into_inner().map_err(io::IntoInnerError::into_error)?.into_inner() {
            SpooledData::InMemory(bytes) => (Contents::Copied(bytes.into_inner()), None),
            SpooledData::OnDisk(file) => (files::contents(&file)?, Some(file)),
        };
    let changes = match written.check(&model) {
        Ok(changes) => changes,
        Err(report) => return complain(report),
    };
    // To copy the file keeps its pages out of this process's memory.
    files::save(output, |out| match &mut file {
        Some(file) => file.rewind().and_then(|()| io::copy(file, out)).map(drop),
        None => out.write_all(&model),
    })?;
    if goal != Goal::Infer {
        files::tell(&summary(named, &changes));
    }
    Ok(Status::Passed)
}

fn summary(named: Named<'_>, changes: &[Change]) -> String {
    let mut text = String::new();
    changes.iter().for_each(|change| _ = writeln!(text, "{change}"));
    if !changes.is_empty() {
        _ = writeln!(text, "{named}: passes after {}", counted(changes.len(), "change"));
    }
    text
}
