//! The library's errors as Python's.

use std::{error::Error, io};

use lightmlp_io::{ModelFileError, OutputError};
use pyo3::{exceptions::PyValueError, prelude::*};

pub trait OrRaise<T> {
    /// Turns the error into an exception with the same text: an `OSError` if the system refused a file, and
    /// otherwise a `ValueError`.
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Error + 'static> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match system_cause(&error) {
            Some(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
            None => PyValueError::new_err(error.to_string()),
        })
    }
}

fn system_cause<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a io::Error> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ModelFileError::Read { cause, .. } | ModelFileError::Write(OutputError::Write { cause, .. })), _)
        | (_, Some(OutputError::Write { cause, .. })) => Some(cause),
        _ => None,
    }
}
