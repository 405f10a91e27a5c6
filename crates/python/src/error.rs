//! The library's errors as Python's.

use pyo3::{exceptions::PyValueError, prelude::*};

pub trait OrRaise<T> {
    /// Turns the error into a `ValueError` with the same text.
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: std::fmt::Display> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| PyValueError::new_err(error.to_string()))
    }
}
