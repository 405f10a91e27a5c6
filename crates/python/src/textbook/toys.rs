use lightmlp::toy::Toy;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::arrays::Matrix;
use crate::error::OrRaise;

/// The inputs and labels of "xor", "moons", "circles", "spirals" or "seven-segment".
#[pyfunction]
#[pyo3(signature = (name, *, rows = None, noise = None, seed = 0))]
pub fn toy<'py>(
    py: Python<'py>,
    name: &str,
    rows: Option<usize>,
    noise: Option<f64>,
    seed: u64,
) -> PyResult<(Matrix, Bound<'py, PyArray1<i64>>)> {
    let sample = py.detach(|| name.parse::<Toy>()?.sample(rows, noise, seed)).or_raise()?;
    Ok((Matrix(sample.x), Vec::from_iter(sample.labels.into_iter().map(|label| label as i64)).into_pyarray(py)))
}
