//! Reports as text, JSON and SARIF.

pub(crate) mod json;
mod placement;
mod sarif;
mod text;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use crate::Report;
use crate::printable::printable;

/// The form in which reports are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// For a person: one entry for each cause, and a summary.
    #[default]
    Text,
    /// One line a model, with every finding.
    Json,
    /// One SARIF 2.1.0 log for all models.
    Sarif,
}

/// Prints any number of reports as `tosa-check validate` does.
///
/// ```
/// use tosa_compliance::{Checker, Format, Printer};
///
/// let report = Checker::new().validate("module {}");
/// let (mut printer, mut out) = (Printer::new(Format::Text), Vec::new());
/// printer.print(&mut out, "empty.mlir", &report)?;
/// printer.finish(&mut out)?;
/// assert!(out.ends_with(b"empty.mlir: unreadable\n"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct Printer {
    format: Format,
    is_colored: bool,
    /// Advice on locations is given once, however many models need it.
    advice_given: Vec<&'static str>,
    log: sarif::Log,
}

impl Printer {
    /// A printer without colour.
    pub fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    /// Whether text has ANSI colours.
    pub fn colored(self, is_colored: bool) -> Self {
        Self { is_colored, ..self }
    }

    /// Prints the report on `file`, or each of its parts. It makes many small writes.
    pub fn print(
        &mut self,
        mut out: impl Write,
        file: impl AsRef<Path>,
        report: &Report,
    ) -> io::Result<()> {
        self.print_named(&mut out, Named::file(file.as_ref()), report)
    }

    pub(crate) fn print_named(
        &mut self,
        out: &mut dyn Write,
        named: Named<'_>,
        report: &Report,
    ) -> io::Result<()> {
        for model in report.models() {
            let named = Named { part: model.part(), ..named };
            match self.format {
                Format::Text => {
                    let advice = model.0.advice.filter(|new| !self.advice_given.contains(new));
                    self.advice_given.extend(advice);
                    for placement in model.placements() {
                        placement::write(out, named, placement)?;
                    }
                    text::report(out, named, model, advice, self.is_colored)?;
                }
                Format::Json => json::line(out, named, Some(model), None)?,
                Format::Sarif => self.log.add(named, model),
            }
        }
        Ok(())
    }

    /// Ends the output. SARIF is written only here, since it must choose among all the results.
    pub fn finish(self, mut out: impl Write) -> io::Result<()> {
        if self.format == Format::Sarif {
            self.log.write(&mut out)?;
        }
        out.flush()
    }
}

/// Which model a report is about.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    pub path: &'a Path,
    /// The line on which it starts, if its file was split.
    pub chunk_line: Option<usize>,
    pub part: Option<&'a str>,
}

impl<'a> Named<'a> {
    pub fn file(path: &'a Path) -> Self {
        Self { path, chunk_line: None, part: None }
    }
}

/// Fit for a terminal, as in `model.mlir:40` or `model.pte (forward/0)`.
impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_stdin = self.path == Path::new("-");
        f.write_str(&printable(if is_stdin {
            "<stdin>".into()
        } else {
            self.path.to_string_lossy()
        }))?;
        self.chunk_line.map_or(Ok(()), |line| write!(f, ":{line}"))?;
        self.part.map_or(Ok(()), |part| write!(f, " ({part})"))
    }
}
