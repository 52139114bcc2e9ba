//! The bytes of the model that Python names or holds. A buffer is not copied.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyBufferError, PyOSError};
use pyo3::prelude::*;
use pyo3::types::{PyMemoryView, PyString};

use crate::cli::files;

/// Runs `work` on a file, if `model` is a `str`, or else on a buffer. Other threads run meanwhile.
pub fn with_bytes<T: Send>(
    model: &Bound<'_, PyAny>,
    work: impl FnOnce(Cow<'_, [u8]>) -> T + Send,
) -> PyResult<T> {
    let py = model.py();
    if model.is_instance_of::<PyString>() {
        let path: PathBuf = model.extract()?;
        let outcome = py.detach(|| files::read(&path).map(|bytes| work(Cow::Owned(bytes))));
        return outcome.map_err(|error| os_error(py, error, &path));
    }
    // A view fills in the shape and the strides, which an exporter such as ctypes leaves out.
    let view = PyMemoryView::from(model)?;
    if !view.getattr("c_contiguous")?.is_truthy()? {
        return Err(PyBufferError::new_err("the model's buffer is not contiguous"));
    }
    if !view.getattr("nbytes")?.is_truthy()? {
        return Ok(work(Cow::Borrowed(&[])));
    }
    let buffer = PyUntypedBuffer::get(&view.call_method1("cast", ("B",))?)?;
    #[allow(unsafe_code)]
    // SAFETY: the exporter keeps these contiguous bytes in place until `buffer` is dropped. As for a
    // mapped file, this relies on nobody changing them while they are being checked.
    let bytes = unsafe { std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.len_bytes()) };
    Ok(py.detach(|| work(Cow::Borrowed(bytes))))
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
