//! A report, from which Python takes only the forms that it is asked for.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::{to_python, wrong_value};
use crate::{Format, Printer};

#[pyclass(frozen, module = "tosa_compliance._native")]
pub struct Report(pub crate::Report);

#[pymethods]
impl Report {
    fn verdict(&self) -> String {
        self.0.verdict().to_string()
    }

    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0)
    }

    fn parts(&self) -> Vec<Self> {
        self.0.parts().iter().cloned().map(Self).collect()
    }

    fn print(&self, py: Python<'_>, file: PathBuf, format: &str) -> PyResult<String> {
        let mut printer = Printer::new(match format {
            "text" => Format::Text,
            "json" => Format::Json,
            "sarif" => Format::Sarif,
            _ => {
                let help = "it is one of text, json, sarif";
                return Err(wrong_value(format_args!("unknown format `{format}`"), Some(help)));
            }
        });
        py.detach(|| {
            let mut out = Vec::new();
            printer.print(&mut out, file, &self.0)?;
            printer.finish(&mut out)?;
            Ok(String::from_utf8_lossy(&out).into_owned())
        })
    }
}
