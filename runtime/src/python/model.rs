//! The bytes of the model that Python names or holds, without a copy.

use std::io;
use std::path::{Path, PathBuf};

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyBufferError, PyOSError};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::cli::files;

/// Runs `work` on a file, if `model` is a `str`, or else on a buffer. Other threads run meanwhile.
pub fn with_bytes<T: Send>(
    model: &Bound<'_, PyAny>,
    work: impl FnOnce(&[u8]) -> T + Send,
) -> PyResult<T> {
    let py = model.py();
    if model.is_instance_of::<PyString>() {
        let path: PathBuf = model.extract()?;
        let outcome = py.detach(|| files::open(&path).map(|bytes| work(&bytes)));
        return outcome.map_err(|error| os_error(py, error, &path));
    }
    let buffer = PyUntypedBuffer::get(model)?;
    if !buffer.is_c_contiguous() {
        return Err(PyBufferError::new_err("the model's buffer is not contiguous"));
    }
    #[allow(unsafe_code)]
    let bytes: &[u8] = match buffer.len_bytes() {
        0 => &[],
        // SAFETY: the exporter keeps these contiguous bytes in place until `buffer` is dropped. As
        // for a mapped file, this relies on nobody changing them while they are being checked.
        length => unsafe { std::slice::from_raw_parts(buffer.buf_ptr().cast(), length) },
    };
    Ok(py.detach(|| work(bytes)))
}

/// The subclass of `OSError` that `open` would raise, with the file's name.
pub fn os_error(py: Python<'_>, error: io::Error, path: &Path) -> PyErr {
    let name = path.as_os_str().to_owned();
    let described = error.raw_os_error().filter(|_| cfg!(unix)).and_then(|code| {
        let text = py.import("os").ok()?.call_method1("strerror", (code,)).ok()?;
        Some(PyOSError::new_err((code, text.unbind(), name)))
    });
    described.unwrap_or_else(|| tosa_codegen::source::about(path, error).into())
}
