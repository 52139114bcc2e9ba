//! The commands that write a changed model.

use super::arguments::{Infer, Rewrite};
use super::{Failure, Status, files};
use crate::render::Named;
use crate::rewrite::Edits;
use crate::{Checker, Report};

pub fn infer(checker: &Checker, arguments: &Infer) -> Result<Status, Failure> {
    let inputs: Vec<&str> = arguments.inputs.iter().map(String::as_str).collect();
    rewrite(&arguments.rewrite, |text| checker.infer_edits(text, &inputs))
}

pub fn downgrade(checker: &Checker, arguments: &Rewrite) -> Result<Status, Failure> {
    checker.downgrade_target().map_err(|problem| {
        let help = "name the version too; a target without one is of the newest";
        Failure(format!("in --target: {problem}"), Some(help.to_owned()))
    })?;
    rewrite(arguments, |text| checker.downgrade_edits(text))
}

fn rewrite(
    arguments: &Rewrite,
    edit: impl FnOnce(&[u8]) -> Result<Edits, Report>,
) -> Result<Status, Failure> {
    match files::load(&arguments.file).and_then(|bytes| Ok((edit(&bytes)?, bytes))) {
        Ok((edits, bytes)) => {
            files::save(arguments.output.as_deref(), |out| edits.write(&bytes, out))?;
            Ok(Status::Passed)
        }
        Err(report) => Ok(complain(arguments, &report)),
    }
}

/// Standard output may be taking the model, so findings go to standard error.
fn complain(arguments: &Rewrite, report: &Report) -> Status {
    files::complain(Named::file(&arguments.file), report);
    report.verdict().into()
}
