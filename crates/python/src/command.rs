//! The `lightmlp` command, for the script that the package installs.

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the command, and returns its exit status. `arguments` begins with the program's name.
#[pyfunction]
pub fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| lightmlp_cli::run(arguments))
}
