//! `lightmlp.analysis`

use std::{collections::BTreeMap, sync::Arc};

use lightmlp::analysis::{self, AnalysisError};
use pyo3::prelude::*;

use super::{
    Network,
    arrays::{Matrix, Vector, dataset},
};
use crate::{error::OrRaise, plain::named, signals::in_background};

fn compute<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, AnalysisError> + Send + 'static,
) -> PyResult<T> {
    in_background(py, |_| work())?.or_raise()
}

/// An activation's values, slopes and second derivatives at each `x`.
#[pyfunction]
pub fn derivatives(activation: &str, x: Vector) -> PyResult<(Vector, Vector, Vector)> {
    let activation = named("activation", activation)?;
    let points = x.0.iter().map(|&x| analysis::derivatives(activation, x));
    let (values, slopes, bends) = points.map(|point| (point.value, point.slope, point.bend)).collect();
    Ok((Vector(values), Vector(slopes), Vector(bends)))
}

/// For each tensor, the relative error between backpropagation and central differences.
#[pyfunction]
#[pyo3(signature = (network, x, y, epsilon = 1e-6))]
pub fn check_gradient(
    py: Python<'_>,
    network: &Network,
    x: Matrix,
    y: Matrix,
    epsilon: f64,
) -> PyResult<BTreeMap<String, f64>> {
    let network = network.inner.clone();
    let checks = compute(py, move || analysis::check_gradient(&network, &dataset(&x, &y)?, epsilon))?;
    Ok(checks.iter().map(|check| (check.role.to_string(), check.relative_error())).collect())
}

#[derive(IntoPyObject)]
pub struct HiddenLayer {
    saturated_share: f64,
    stuck_units: Vec<usize>,
    sums: Matrix,
    outputs: Matrix,
    slopes: Matrix,
}

/// For each hidden layer: its weighted sums, outputs and slopes (rows × units), and how saturated or dead it is.
#[pyfunction]
pub fn hidden_layers(py: Python<'_>, network: &Network, x: Matrix) -> PyResult<Vec<HiddenLayer>> {
    let network = network.inner.clone();
    let describe = |layer: analysis::HiddenLayer| HiddenLayer {
        saturated_share: layer.saturated_share(),
        stuck_units: layer.stuck_units(),
        sums: Matrix(layer.sums),
        outputs: Matrix(layer.outputs),
        slopes: Matrix(layer.slopes),
    };
    compute(py, move || Ok(analysis::hidden_layers(&network, x.0.view())?.into_iter().map(describe).collect()))
}

/// The one layer that computes the same as a network with the identity activation.
#[pyfunction]
pub fn merge_linear_layers(network: &Network) -> PyResult<Network> {
    analysis::merge_linear_layers(&network.inner).map(Network::from).or_raise()
}

/// The same function, with unit `i` of a hidden layer taken from unit `order[i]`.
#[pyfunction]
pub fn permute_units(network: &Network, layer: usize, order: Vec<usize>) -> PyResult<Network> {
    analysis::permute_units(&network.inner, layer, &order).map(Network::from).or_raise()
}

/// The same function, with the signs of some tanh, sigmoid or identity units flipped.
#[pyfunction]
pub fn flip_units(network: &Network, layer: usize, units: Vec<usize>) -> PyResult<Network> {
    analysis::flip_units(&network.inner, layer, &units).map(Network::from).or_raise()
}

#[derive(IntoPyObject)]
pub struct Match {
    unit: usize,
    flipped: bool,
    correlation: f64,
}

/// `other`, with its hidden units reordered and flipped to act like `reference`'s on `x`; and each layer's pairs.
#[pyfunction]
pub fn align(py: Python<'_>, reference: &Network, other: &Network, x: Matrix) -> PyResult<(Network, Vec<Vec<Match>>)> {
    let (reference, other) = (reference.inner.clone(), other.inner.clone());
    let alignment = compute(py, move || analysis::align(&reference, &other, x.0.view()))?;
    let describe =
        |pair: &analysis::Match| Match { unit: pair.unit, flipped: pair.flipped, correlation: pair.correlation };
    Ok((alignment.network.into(), alignment.matches.iter().map(|layer| layer.iter().map(describe).collect()).collect()))
}

/// The network whose parameters lie this share of the way from `start`'s to `end`'s.
#[pyfunction]
pub fn between(start: &Network, end: &Network, share: f64) -> PyResult<Network> {
    analysis::between(&start.inner, &end.inner, share).map(Network::from).or_raise()
}

/// The loss at each share of the way from `start` (0) to `end` (1).
#[pyfunction]
pub fn loss_along_line(
    py: Python<'_>,
    start: &Network,
    end: &Network,
    shares: Vector,
    x: Matrix,
    y: Matrix,
) -> PyResult<Vector> {
    let (start, end) = (start.inner.clone(), end.inner.clone());
    compute(py, move || analysis::loss_along_line(&start, &end, &shares.0, &dataset(&x, &y)?)).map(Vector)
}

/// The loss at `origin + u·(a − origin) + v·(b − origin)`, for `across = (a, us)` and `up = (b, vs)`: a row per `v`.
#[pyfunction]
pub fn loss_over_plane(
    origin: PyRef<'_, Network>,
    across: (PyRef<'_, Network>, Vector),
    up: (PyRef<'_, Network>, Vector),
    x: Matrix,
    y: Matrix,
) -> PyResult<Matrix> {
    let (py, origin) = (origin.py(), origin.inner.clone());
    let [(a, us), (b, vs)] = [across, up].map(|(network, shares)| (network.inner.clone(), shares.0));
    compute(py, move || analysis::loss_over_plane(&origin, (&a, &us), (&b, &vs), &dataset(&x, &y)?)).map(Matrix)
}

/// The exact Hessian of `loss + ½·weight_decay·‖W‖²`, in the order of the network's `parameters`.
#[pyclass(frozen, module = "lightmlp.analysis")]
pub struct Hessian(Arc<analysis::Hessian>);

#[derive(IntoPyObject)]
pub struct Curvature {
    terrain: String,
    gradient_norm: f64,
    smallest: f64,
    largest: f64,
}

#[pymethods]
impl Hessian {
    #[new]
    #[pyo3(signature = (network, x, y, weight_decay = 0.0))]
    fn new(network: &Network, x: Matrix, y: Matrix, weight_decay: f64) -> PyResult<Self> {
        Ok(Self(analysis::Hessian::new(&network.inner, &dataset(&x, &y).or_raise()?, weight_decay).or_raise()?.into()))
    }

    /// The product with a vector, without forming the matrix.
    fn times(&self, py: Python<'_>, vector: Vector) -> PyResult<Vector> {
        self.compute(py, move |hessian| hessian.times(&vector.0)).map(Vector)
    }

    /// The whole matrix, for up to 2,000 parameters.
    fn matrix(&self, py: Python<'_>) -> PyResult<Matrix> {
        self.compute(py, analysis::Hessian::matrix).map(Matrix)
    }

    /// Every eigenvalue, smallest first, for up to 2,000 parameters.
    fn spectrum(&self, py: Python<'_>) -> PyResult<Vector> {
        self.compute(py, analysis::Hessian::spectrum).map(Vector)
    }

    /// The smallest and largest eigenvalues by Lanczos's method, from at most this many products.
    #[pyo3(signature = (products = 100))]
    fn extremes(&self, py: Python<'_>, products: usize) -> PyResult<(f64, f64)> {
        self.compute(py, move |hessian| hessian.extremes(products)).map(|ends| (ends.smallest, ends.largest))
    }

    /// Whether the "terrain" is a "minimum", "saddle", "flat" or, if the gradient is over `tolerance`, a "slope".
    #[pyo3(signature = (tolerance = 1e-5))]
    fn curvature(&self, py: Python<'_>, tolerance: f64) -> PyResult<Curvature> {
        let found = self.compute(py, move |hessian| hessian.curvature(tolerance))?;
        Ok(Curvature {
            terrain: format!("{:?}", found.terrain).to_lowercase(),
            gradient_norm: found.gradient_norm,
            smallest: found.eigenvalues.smallest,
            largest: found.eigenvalues.largest,
        })
    }
}

impl Hessian {
    fn compute<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&analysis::Hessian) -> Result<T, AnalysisError> + Send + 'static,
    ) -> PyResult<T> {
        let hessian = Arc::clone(&self.0);
        compute(py, move || work(&hessian))
    }
}
