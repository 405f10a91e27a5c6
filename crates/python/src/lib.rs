//! `lightmlp._lightmlp`, the extension module: conversions to and from Python, and no maths of its own.
//!
//! `python/lightmlp/_lightmlp.pyi` describes what it exports.

mod dropin;
mod error;
mod signals;

use pyo3::prelude::*;

#[pymodule]
mod _lightmlp {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::dropin::{check_widths, descend, forward, minimize};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
