//! `lightmlp.Perceptron`, `lightmlp.LinearModel` and `lightmlp.pseudo_inverse`

use lightmlp::classical::{self, LeastSquares, PerceptronRule};
use ndarray::Array2;
use numpy::{IntoPyArray, PyArray1};
use pyo3::{exceptions::PyValueError, prelude::*};

use super::arrays::{Matrix, Vector};
use crate::{
    error::OrRaise,
    plain::{from_bytes, to_bytes},
    signals::in_background,
};

fn fitted<T>(model: &Option<T>) -> PyResult<&T> {
    model.as_ref().ok_or_else(|| PyValueError::new_err("call fit first"))
}

/// The step perceptron, with its learning rule. Training ends after `epochs`, or after an epoch with no mistake.
///
/// `seed` orders the rows, and `None` takes them as given. With `average`, a fit that never converges ends on its mean
/// weights.
#[pyclass(module = "lightmlp")]
pub struct Perceptron(PerceptronRule, Option<classical::Perceptron>);

#[pymethods]
impl Perceptron {
    #[new]
    #[pyo3(signature = (*, epochs = 100, seed = Some(0), average = true))]
    fn new(epochs: usize, seed: Option<u64>, average: bool) -> Self {
        Self(PerceptronRule { epochs, shuffle: seed, average, ..PerceptronRule::default() }, None)
    }

    /// `labels` are classes, numbered from 0.
    #[pyo3(signature = (x, labels, sample_weight = None))]
    fn fit(
        this: Bound<'_, Self>,
        x: Matrix,
        labels: Vector,
        sample_weight: Option<Vector>,
    ) -> PyResult<Bound<'_, Self>> {
        if let Some(label) = labels.0.iter().find(|&&label| label != label as usize as f64) {
            return Err(PyValueError::new_err(format!("labels must be 0, 1, 2 and so on, but one is {label}")));
        }
        let (rule, labels) =
            (this.try_borrow()?.0.clone(), Vec::from_iter(labels.0.iter().map(|&label| label as usize)));
        let fit = move |_| rule.fit(x.0.view(), &labels, sample_weight.as_ref().map(|weights| &*weights.0));
        let model = in_background(this.py(), fit)?.or_raise()?;
        this.try_borrow_mut()?.1 = Some(model);
        Ok(this)
    }

    fn predict<'py>(&self, py: Python<'py>, x: Matrix) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let classes = fitted(&self.1)?.predict(x.0.view()).or_raise()?;
        Ok(Vec::from_iter(classes.into_iter().map(|class| class as i64)).into_pyarray(py))
    }

    /// `w·x + b`, as rows × 1 for two classes and rows × classes for more.
    fn scores(&self, x: Matrix) -> PyResult<Matrix> {
        fitted(&self.1)?.scores(x.0.view()).map(Matrix).or_raise()
    }

    /// A row for each unit: its bias, then a weight for each input.
    #[getter]
    fn weights(&self) -> PyResult<Matrix> {
        let units = fitted(&self.1)?.weights();
        Array2::from_shape_vec((units.len(), units[0].len()), units.concat()).map(Matrix).or_raise()
    }

    /// The number of mistakes in each epoch.
    #[getter]
    fn mistakes(&self) -> PyResult<Vec<usize>> {
        Ok(fitted(&self.1)?.mistakes().to_vec())
    }

    /// Whether the last epoch made no mistake, which proves the classes linearly separable.
    #[getter]
    fn converged(&self) -> PyResult<bool> {
        Ok(fitted(&self.1)?.converged())
    }

    fn __getstate__(&self) -> PyResult<Vec<u8>> {
        to_bytes(&(&self.0, &self.1))
    }

    fn __setstate__(&mut self, state: &[u8]) -> PyResult<()> {
        from_bytes(state).map(|(rule, model)| *self = Self(rule, model))
    }
}

/// Least squares on fixed basis functions, solved by the pseudo-inverse.
///
/// `basis` is "plain", "polynomial", "gaussian" or "sigmoid". A degree or count may follow, as in "polynomial:3".
#[pyclass(module = "lightmlp")]
pub struct LinearModel(LeastSquares, Option<classical::LinearModel>);

#[pymethods]
impl LinearModel {
    #[new]
    #[pyo3(signature = (basis = "plain", *, ridge = 0.0, seed = 0))]
    fn new(basis: &str, ridge: f64, seed: u64) -> PyResult<Self> {
        Ok(Self(LeastSquares { basis: basis.parse().or_raise()?, ridge, seed, ..LeastSquares::default() }, None))
    }

    /// For classes, make `y` one-hot and take the largest output.
    #[pyo3(signature = (x, y, sample_weight = None))]
    fn fit(this: Bound<'_, Self>, x: Matrix, y: Matrix, sample_weight: Option<Vector>) -> PyResult<Bound<'_, Self>> {
        let settings = this.try_borrow()?.0.clone();
        let fit = move |_| settings.fit(x.0.view(), y.0.view(), sample_weight.as_ref().map(|weights| &*weights.0));
        let model = in_background(this.py(), fit)?.or_raise()?;
        this.try_borrow_mut()?.1 = Some(model);
        Ok(this)
    }

    /// Rows × outputs.
    fn predict(&self, x: Matrix) -> PyResult<Matrix> {
        fitted(&self.1)?.predict(x.0.view()).map(Matrix).or_raise()
    }

    /// The design matrix Φ: a column of ones, then one for each basis function.
    fn design(&self, x: Matrix) -> PyResult<Matrix> {
        fitted(&self.1)?.design(x.0.view()).map(Matrix).or_raise()
    }

    /// Φ's columns × outputs. The first row is the bias.
    #[getter]
    fn weights(&self) -> PyResult<Matrix> {
        Ok(Matrix(fitted(&self.1)?.weights().or_raise()?.to_owned()))
    }

    /// How many of Φ's columns were independent on the training rows.
    #[getter]
    fn rank(&self) -> PyResult<usize> {
        Ok(fitted(&self.1)?.rank())
    }

    fn __getstate__(&self) -> PyResult<Vec<u8>> {
        to_bytes(&(&self.0, &self.1))
    }

    fn __setstate__(&mut self, state: &[u8]) -> PyResult<()> {
        from_bytes(state).map(|(settings, model)| *self = Self(settings, model))
    }
}

/// The Moore-Penrose pseudo-inverse, by the singular value decomposition.
#[pyfunction]
pub fn pseudo_inverse(py: Python<'_>, matrix: Matrix) -> PyResult<Matrix> {
    in_background(py, move |_| classical::pseudo_inverse(matrix.0.view()))?.map(Matrix).or_raise()
}

/// The basis with this name, in the form that a model's settings hold.
#[pyfunction]
pub fn basis_named<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    crate::plain::to_python(py, &name.parse::<classical::Basis>().or_raise()?)
}
