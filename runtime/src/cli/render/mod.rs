//! Reports as text, JSON and SARIF.

pub mod json;
pub mod sarif;
pub mod text;

use std::fmt;
use std::path::Path;

use crate::report::make_printable;

/// Which model a report is about.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub path: &'a Path,
    /// The line on which it starts, if its file was split.
    pub chunk_line: Option<usize>,
}

impl Named<'_> {
    /// The file's name, fit for a terminal.
    fn printable_path(self) -> String {
        let mut name = if self.path == Path::new("-") {
            "<stdin>".to_owned()
        } else {
            self.path.to_string_lossy().into_owned()
        };
        make_printable(&mut name);
        name
    }
}

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printable_path())?;
        self.chunk_line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
