//! `lightmlp._lightmlp`, the extension module: conversions to and from Python, and no maths of its own.
//!
//! `python/lightmlp/_lightmlp.pyi` describes what it exports.

mod command;
mod dropin;
mod error;
mod model;
mod plain;
mod signals;
mod textbook;

use pyo3::prelude::*;

#[pymodule]
mod _lightmlp {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        command::command,
        dropin::{descend, forward, minimize, seeded_state, start_layers},
        model::{Diagnosis, Fit, Model, Table, compare, find_columns},
        textbook::{
            LinearModel, Network, Perceptron,
            analysis::{
                Hessian, align, between, check_gradient, derivatives, flip_units, hidden_layers, loss_along_line,
                loss_over_plane, merge_linear_layers, permute_units,
            },
            basis_named, pseudo_inverse, toy,
        },
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
