//! The extension module under the Python package in `runtime/python`, which documents it.
//!
//! Reports and queries cross as JSON, so Python sees the fields that the command prints.

mod checker;
mod model;
mod operation;
mod report;
mod signature;
mod tensor;

use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::checker::Checker;
    #[pymodule_export]
    use super::report::Report;
    #[pymodule_export]
    use super::tensor::Tensor;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs `tosa-check`, and returns its exit status.
    #[pyfunction]
    fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| crate::cli::run_with(&tosa_tables::TABLES, arguments))
    }
}

fn wrong_value(error: impl Display, help: Option<impl Display>) -> PyErr {
    let help = help.map(|help| format!("; {help}")).unwrap_or_default();
    PyValueError::new_err(format!("{error}{help}"))
}

fn to_python<'py>(py: Python<'py>, value: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    let json = serde_json::to_string(value).map_err(std::io::Error::from)?;
    py.import("json")?.call_method1("loads", (json,))
}
