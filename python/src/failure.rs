//! The library's errors as Python's exceptions.

use std::error::Error as _;
use std::io;

use lifegrid::{Error, ErrorKind};
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};

pub type NativeResult<T> = std::result::Result<T, Failure>;

/// An exception that `?` can make of either side's errors.
pub struct Failure(PyErr);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let mut message = error.to_string();
        let is_size = |text: &[u8]| matches!(text, [b'0'..=b'9', b'x', b'0'..=b'9']);
        if error.kind() != ErrorKind::Rule && message.as_bytes().windows(3).any(is_size) {
            message += " (such a size is columns x rows, the reverse of a shape)";
        }
        let cause = error.source().and_then(|source| source.downcast_ref::<io::Error>());
        Self(match (error.kind(), cause) {
            (ErrorKind::Rule | ErrorKind::Pattern | ErrorKind::Argument, _) => {
                PyValueError::new_err(message)
            }
            // PyO3 chooses the subclass, such as FileNotFoundError.
            (ErrorKind::Io, Some(cause)) => io::Error::new(cause.kind(), message).into(),
            (ErrorKind::Io, None) => PyOSError::new_err(message),
            (ErrorKind::Memory, _) => PyMemoryError::new_err(message),
            _ => PyRuntimeError::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self(PyRuntimeError::new_err(error.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
