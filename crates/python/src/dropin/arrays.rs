//! An estimator's weights and data, borrowed from NumPy.

use lightmlp::{Activation, Architecture, Dataset, Loss, Network, Real, memory::pooled, network::Sparse};
use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods, ToPyArray,
};
use pyo3::{exceptions::PyValueError, prelude::*};

use crate::error::OrRaise;

pub trait Float: Real + Element {}
impl<T: Real + Element> Float for T {}

/// `coefs_` and `intercepts_`.
pub type Layers<'py, T> = (Vec<Bound<'py, PyArray2<T>>>, Vec<Bound<'py, PyArray1<T>>>);

pub fn layers<'py, T: Float>(py: Python<'py>, network: &Network<T>) -> Layers<'py, T> {
    let layer = |layer| {
        (
            network.weights(layer).as_standard_layout().into_owned().into_pyarray(py),
            network.biases(layer).to_pyarray(py),
        )
    };
    (0..network.architecture().depth()).map(layer).unzip()
}

enum Matrix<'py, T: Float> {
    Dense(PyReadonlyArray2<'py, T>),
    /// The width, and a CSR matrix's three arrays.
    Sparse(usize, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, T>),
}

/// Python's `Problem`.
pub struct Problem<'py, T: Float> {
    coefs: Vec<PyReadonlyArray2<'py, T>>,
    intercepts: Vec<PyReadonlyArray1<'py, T>>,
    activation: String,
    out_activation: String,
    x: Matrix<'py, T>,
    y: PyReadonlyArray2<'py, T>,
    weights: Option<PyReadonlyArray1<'py, T>>,
}

impl<'py, T: Float> FromPyObject<'_, 'py> for Problem<'py, T> {
    type Error = PyErr;

    fn extract(problem: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let x = problem.getattr("x")?;
        let x = if x.is_instance_of::<pyo3::types::PyTuple>() {
            let (width, starts, columns, values) = x.extract()?;
            Matrix::Sparse(width, starts, columns, values)
        } else {
            Matrix::Dense(x.extract()?)
        };
        Ok(Self {
            coefs: problem.getattr("coefs")?.extract()?,
            intercepts: problem.getattr("intercepts")?.extract()?,
            activation: problem.getattr("activation")?.extract()?,
            out_activation: problem.getattr("out_activation")?.extract()?,
            x,
            y: problem.getattr("y")?.extract()?,
            weights: problem.getattr("weights")?.extract()?,
        })
    }
}

impl<T: Float> Problem<'_, T> {
    pub fn network(&self) -> PyResult<Network<T>> {
        let unknown = |name| Err(PyValueError::new_err(format!("there is no activation named {name:?}")));
        let activation = match self.activation.as_str() {
            "identity" => Activation::Identity,
            "logistic" => Activation::Sigmoid,
            "tanh" => Activation::Tanh,
            "relu" => Activation::Relu,
            name => return unknown(name),
        };
        let loss = match self.out_activation.as_str() {
            "identity" => Loss::Squared,
            "exp" => Loss::Poisson,
            "logistic" => Loss::BinaryCrossEntropy,
            "softmax" => Loss::SoftmaxCrossEntropy,
            name => return unknown(name),
        };
        let inputs = self.coefs.first().map(|coefs| coefs.shape()[0]);
        let widths: Vec<_> = inputs.into_iter().chain(self.intercepts.iter().map(|biases| biases.len())).collect();
        if !self.coefs.iter().map(|coefs| coefs.shape()).eq(widths.windows(2)) {
            return Err(PyValueError::new_err("the shapes of coefs_ and intercepts_ do not fit together"));
        }
        let mut network = pooled(|| Network::zeros(Architecture::new(&widths, activation, loss))).or_raise()?;
        for (layer, (coefs, intercepts)) in self.coefs.iter().zip(&self.intercepts).enumerate() {
            network.weights_mut(layer).assign(&coefs.as_array());
            network.biases_mut(layer).assign(&intercepts.as_array());
        }
        Ok(network)
    }

    pub fn dataset(&self) -> PyResult<Dataset<'_, T>> {
        let y = self.y.as_array();
        let data = match &self.x {
            Matrix::Dense(x) => Dataset::new(x.as_array(), y),
            Matrix::Sparse(width, starts, columns, values) => {
                let x = Sparse::new(*width, starts.as_slice()?, columns.as_slice()?, values.as_slice()?);
                Dataset::sparse(x.or_raise()?, y)
            }
        };
        match &self.weights {
            Some(weights) => data.or_raise()?.weighted(weights.as_slice()?).or_raise(),
            None => data.or_raise(),
        }
    }
}
