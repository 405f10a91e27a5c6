//! Glorot's uniform starting weights, drawn in scikit-learn's order.

use lightmlp::{
    Activation, Architecture, Loss,
    ndarray::{Array1, Array2},
};
use numpy::IntoPyArray;
use pyo3::{IntoPyObjectExt, prelude::*};

use super::{
    arrays::{Float, Layers},
    twister::Twister,
};
use crate::error::OrRaise;

/// Returns the layers, and moves `random_state` on. A network that is too large is refused first.
pub fn draw<'py, T: Float>(
    widths: &[usize],
    logistic: bool,
    random_state: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    Architecture::new(widths, Activation::Relu, Loss::Squared).parameters().or_raise()?;
    let (py, mut twister) = (random_state.py(), Twister::copy_of(random_state)?);
    let layer = |pair: &[usize]| {
        let bound = (if logistic { 2.0 } else { 6.0 } / (pair[0] + pair[1]) as f64).sqrt();
        let (mut weights, mut biases) = (Array2::zeros((pair[0], pair[1])), Array1::zeros(pair[1]));
        for values in [weights.as_slice_mut(), biases.as_slice_mut()] {
            twister.uniform(bound, values.expect("a new array is row-major"));
        }
        (weights.into_pyarray(py), biases.into_pyarray(py))
    };
    let layers: Layers<T> = widths.windows(2).map(layer).unzip();
    twister.hand_back(random_state)?;
    layers.into_bound_py_any(py)
}
