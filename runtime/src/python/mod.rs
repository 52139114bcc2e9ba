//! The extension module under the Python package in `runtime/python`, which documents it.
//!
//! Reports and queries cross as JSON, so Python sees the fields that the command prints.

mod checker;
mod model;
mod operation;
mod report;
mod signature;
mod tensor;
mod walk;

use std::fmt::Display;

use pyo3::exceptions::{PyOverflowError, PyValueError};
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
    use super::walk::{Model, Operation, Value};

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

/// The sizes of a shape, the items of an attribute, or the tensors of an operation.
const MOST_LISTED: usize = 1 << 20;

/// A sequence as a vector. A `range` can have any length, and no memory behind it.
fn listed<'py, T: FromPyObjectOwned<'py>>(sequence: &Bound<'py, PyAny>) -> PyResult<Vec<T>> {
    refuse_longer(sequence, MOST_LISTED)?;
    sequence.extract()
}

/// What has no length passes.
fn refuse_longer(sequence: &Bound<'_, PyAny>, limit: usize) -> PyResult<()> {
    let is_longer = match sequence.len() {
        Ok(length) => length > limit,
        Err(error) => error.is_instance_of::<PyOverflowError>(sequence.py()),
    };
    if is_longer { Err(too_long(limit)) } else { Ok(()) }
}

fn too_long(limit: usize) -> PyErr {
    PyValueError::new_err(crate::limits::exceeded("the length of this sequence", limit))
}

fn to_python<'py>(py: Python<'py>, value: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    let json = serde_json::to_string(value).map_err(std::io::Error::from)?;
    py.import("json")?.call_method1("loads", (json,))
}
