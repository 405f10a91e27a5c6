//! The library's plain data to and from Python's, through serde, so that a new field needs no code here.

use pyo3::{exceptions::PyValueError, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use crate::error::OrRaise;

/// As dictionaries, lists, numbers and strings.
pub fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (serde_json::to_string(value).or_raise()?,))
}

/// An error names the innermost field, which is what Python calls the parameter.
pub fn from_json<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    let value: serde_json::Value = serde_json::from_str(json).or_raise()?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        PyValueError::new_err(format!("{}: {}", path.rsplit('.').next().unwrap_or_default(), error.inner()))
    })
}

/// The choice with this name.
pub fn named<T: DeserializeOwned>(parameter: &str, name: &str) -> PyResult<T> {
    serde_json::from_value(name.into()).map_err(|error| PyValueError::new_err(format!("{parameter}: {error}")))
}

/// For pickling. Unlike JSON, this keeps values that are not finite.
pub fn to_bytes(value: &impl Serialize) -> PyResult<Vec<u8>> {
    rmp_serde::to_vec_named(value).or_raise()
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    rmp_serde::from_slice(bytes).or_raise()
}
