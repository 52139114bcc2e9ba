//! The commands that write a changed model.

use super::arguments::{Infer, Rewrite};
use super::{Failure, Status, files, with_inputs};
use crate::report::render::Named;
use crate::{Checker, Report};

pub fn infer(checker: Checker, arguments: &Infer) -> Result<Status, Failure> {
    let checker = with_inputs(checker, &arguments.inputs)?;
    rewrite(&arguments.rewrite, |text| checker.infer(text, &[]))
}

pub fn downgrade(checker: &Checker, arguments: &Rewrite) -> Result<Status, Failure> {
    checker.downgrade_target().map_err(|problem| {
        let help = "name the version too; a target without one is of the newest";
        Failure(format!("in --target: {problem}"), Some(help.to_owned()))
    })?;
    rewrite(arguments, |text| checker.downgrade(text))
}

fn rewrite(
    arguments: &Rewrite,
    edit: impl FnOnce(&[u8]) -> Result<Vec<u8>, Report>,
) -> Result<Status, Failure> {
    match files::load(&arguments.file).and_then(|bytes| edit(&bytes)) {
        Ok(text) => {
            files::save(arguments.output.as_deref(), |out| out.write_all(&text))?;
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
