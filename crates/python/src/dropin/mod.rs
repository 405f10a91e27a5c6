//! What `lightmlp.sklearn` runs on: scikit-learn's training loops, on our engine.
//!
//! The estimator's `coefs_` and `intercepts_` are the only copy of the weights between calls, since users change them.

mod arrays;
mod descent;
mod lbfgs;
mod objective;
mod score;
mod start;
mod twister;

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::error::OrRaise;
use arrays::{Float, Problem};

/// Calls a function that is generic over the precision, with that of the problem's weights.
macro_rules! in_precision {
    ($function:ident($problem:ident $(, $argument:expr)*)) => {
        if $problem.getattr("single")?.extract()? {
            $function::<f32>($problem.py(), &$problem.extract()? $(, $argument)*)
        } else {
            $function::<f64>($problem.py(), &$problem.extract()? $(, $argument)*)
        }
    };
}

/// `RandomState(seed).get_state()`
#[pyfunction]
pub fn seeded_state(py: Python<'_>, seed: u32) -> PyResult<Bound<'_, PyAny>> {
    twister::Twister::seeded(seed).state(py)
}

/// Draws the starting weights.
#[pyfunction]
pub fn start_layers<'py>(
    widths: Vec<usize>,
    logistic: bool,
    single: bool,
    random_state: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    (if single { start::draw::<f32> } else { start::draw::<f64> })(&widths, logistic, random_state)
}

/// Trains by SGD or Adam.
#[pyfunction]
pub fn descend<'py>(
    problem: &Bound<'py, PyAny>,
    plan: descent::Plan,
    optimizer: &Bound<'py, PyAny>,
    random_state: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    use descent::run;
    in_precision!(run(problem, &plan, optimizer, random_state))
}

/// Trains by L-BFGS.
#[pyfunction]
pub fn minimize<'py>(problem: &Bound<'py, PyAny>, plan: lbfgs::Plan) -> PyResult<Bound<'py, PyAny>> {
    use lbfgs::run;
    in_precision!(run(problem, &plan))
}

/// The output layer's values for each row.
#[pyfunction]
pub fn forward<'py>(problem: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    fn run<'py, T: Float>(py: Python<'py>, problem: &Problem<'py, T>) -> PyResult<Bound<'py, PyAny>> {
        let (network, data) = (problem.network()?, problem.dataset()?);
        Ok(py.detach(|| network.predict_rows(&data, 0)).or_raise()?.into_pyarray(py).into_any())
    }
    in_precision!(run(problem))
}
