//! The commands that write a changed model.

use super::arguments::{Infer, Rewrite};
use super::render::{Named, text};
use super::{Failure, Status, files};
use crate::{Checker, Report};

pub fn infer(checker: &Checker, arguments: &Infer) -> Result<Status, Failure> {
    let Rewrite { file, output } = &arguments.rewrite;
    let inputs: Vec<&str> = arguments.inputs.iter().map(String::as_str).collect();
    match files::load(file).and_then(|bytes| Ok((checker.infer_edits(&bytes, &inputs)?, bytes))) {
        Ok((edits, bytes)) => {
            files::save(output.as_deref(), |out| edits.write(&bytes, out)).map(|()| Status::Passed)
        }
        Err(report) => Ok(complain(&arguments.rewrite, &report)),
    }
}

/// Standard output may be taking the model, so findings go to standard error.
fn complain(arguments: &Rewrite, report: &Report) -> Status {
    files::tell(&text::report(Named { path: &arguments.file, chunk_line: None }, report, true));
    report.verdict().into()
}
