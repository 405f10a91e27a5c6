//! `lightmlp.Network`

use lightmlp::{Architecture, Decay, EarlyStopping, Loss, Optimizer, Start, Trainer, Training, train::History};
use pyo3::{exceptions::PyValueError, prelude::*, types::PyTuple};

use super::arrays::{Matrix, Vector, dataset};
use crate::{
    error::OrRaise,
    plain::{from_bytes, named, to_bytes, to_python},
    signals::in_background,
};

/// A multilayer perceptron on matrices, in float64, which does exactly what it is told.
///
/// `widths` runs from the inputs to the outputs. Weights are normal, with deviation `scale / √fan_in`; biases are 0.
#[pyclass(module = "lightmlp")]
#[derive(Clone)]
pub struct Network {
    pub inner: lightmlp::Network<f64>,
    history: History,
}

impl From<lightmlp::Network<f64>> for Network {
    fn from(inner: lightmlp::Network<f64>) -> Self {
        Self { inner, history: History::default() }
    }
}

#[pymethods]
impl Network {
    #[new]
    #[pyo3(signature = (widths, activation = "tanh", loss = "binary-cross-entropy", *, scale = 1.0, seed = 0))]
    fn new(widths: Vec<usize>, activation: &str, loss: &str, scale: f64, seed: u64) -> PyResult<Self> {
        let architecture = Architecture::new(&widths, named("activation", activation)?, loss_named(loss)?);
        lightmlp::Network::new(architecture, Start::Normal { scale }, seed).map(Self::from).or_raise()
    }

    /// A network with these pairs of weights (inputs × units) and biases.
    #[staticmethod]
    #[pyo3(signature = (layers, activation = "tanh", loss = "binary-cross-entropy"))]
    fn from_layers(layers: Vec<(Matrix, Vector)>, activation: &str, loss: &str) -> PyResult<Self> {
        let layers: Vec<_> = layers.into_iter().map(|(weights, biases)| (weights.0, biases.0.into())).collect();
        let network = lightmlp::Network::from_layers(named("activation", activation)?, loss_named(loss)?, &layers);
        network.map(Self::from).or_raise()
    }

    #[getter]
    fn widths(&self) -> Vec<usize> {
        self.inner.architecture().widths()
    }

    /// A copy of each layer's weights and biases.
    #[getter]
    fn layers(&self) -> Vec<(Matrix, Vector)> {
        let layer = |layer| (Matrix(self.inner.weights(layer).to_owned()), Vector(self.inner.biases(layer).to_vec()));
        (0..self.inner.architecture().depth()).map(layer).collect()
    }

    /// A copy of all parameters as one vector: each layer's weights, row by row, then its biases. Assign to change them.
    #[getter]
    fn get_parameters(&self) -> Vector {
        Vector(self.inner.parameters())
    }

    #[setter]
    fn set_parameters(&mut self, parameters: Vector) -> PyResult<()> {
        self.inner.set_parameters(&parameters.0).or_raise()
    }

    /// The length of all weights together, without the biases.
    #[getter]
    fn weight_norm(&self) -> f64 {
        self.inner.weight_norm()
    }

    /// The last `fit`'s losses by epoch, under "training" and "validation", and its "best_epoch".
    #[getter]
    fn history<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.history)
    }

    /// Trains on from the present weights, by default with full-batch gradient descent, and returns this network.
    ///
    /// With `patience` it stops after that many epochs that were no better on `validation`, and restores the best.
    #[pyo3(signature = (
        x, y, *, optimizer = "sgd", learning_rate = 0.1, epochs = 1000, batch_size = None, weight_decay = 0.0,
        dropout = 0.0, validation = None, patience = None, min_delta = 0.0, sample_weight = None, seed = 0,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn fit<'py>(
        this: Bound<'py, Self>,
        x: Matrix,
        y: Matrix,
        optimizer: &str,
        learning_rate: f64,
        epochs: usize,
        batch_size: Option<usize>,
        weight_decay: f64,
        dropout: f64,
        validation: Option<(Matrix, Matrix)>,
        patience: Option<usize>,
        min_delta: f64,
        sample_weight: Option<Vector>,
        seed: u64,
    ) -> PyResult<Bound<'py, Self>> {
        let training = Training {
            optimizer: optimizer_named(optimizer)?,
            decay: if optimizer == "adamw" { Decay::Decoupled } else { Decay::Penalty },
            early_stopping: patience.map(|patience| EarlyStopping { patience, min_delta }),
            batch_size,
            weight_decay,
            dropout,
            seed,
            ..Training::descent(learning_rate, epochs)
        };
        let mut trainer = Trainer::new(this.try_borrow()?.inner.clone(), training).or_raise()?;
        let trained = in_background(this.py(), move |wanted| {
            let data = match &sample_weight {
                Some(weights) => dataset(&x, &y)?.weighted(&weights.0)?,
                None => dataset(&x, &y)?,
            };
            let validation = validation.as_ref().map(|(x, y)| dataset(x, y)).transpose()?;
            trainer.fit(&data, validation.as_ref(), |_| wanted.go_on())?;
            Ok::<_, lightmlp::NetworkError>(Self { history: trainer.history().clone(), inner: trainer.into_network() })
        });
        *this.try_borrow_mut()? = trained?.or_raise()?;
        Ok(this)
    }

    /// Rows × outputs: values, probabilities or rates, as the loss has it.
    fn predict(&self, py: Python<'_>, x: Matrix) -> PyResult<Matrix> {
        py.detach(|| self.inner.predict(x.0.view())).map(Matrix).or_raise()
    }

    /// Rows × outputs, before any sigmoid, softmax or exponential.
    fn logits(&self, py: Python<'_>, x: Matrix) -> PyResult<Matrix> {
        py.detach(|| self.inner.logits(x.0.view())).map(Matrix).or_raise()
    }

    /// Each hidden layer's outputs, rows × units.
    fn hidden_activations(&self, py: Python<'_>, x: Matrix) -> PyResult<Vec<Matrix>> {
        let inputs = py.detach(|| self.inner.activations(x.0.view())).or_raise()?;
        Ok(inputs.into_iter().skip(1).map(Matrix).collect())
    }

    /// The mean loss over the rows. For a softmax, `y` holds class indices.
    fn loss(&self, py: Python<'_>, x: Matrix, y: Matrix) -> PyResult<f64> {
        py.detach(|| self.inner.loss(&dataset(&x, &y)?)).or_raise()
    }

    /// The loss's gradient, in the shape of a network: read its `layers` or `parameters`.
    fn gradient(&self, py: Python<'_>, x: Matrix, y: Matrix) -> PyResult<Self> {
        Ok(py.detach(|| self.inner.gradient(&dataset(&x, &y)?)).or_raise()?.1.into())
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn __repr__(&self) -> PyResult<String> {
        let Architecture { activation, loss, .. } = self.inner.architecture();
        let names = (serde_json::to_string(activation).or_raise()?, serde_json::to_string(loss).or_raise()?);
        Ok(format!("Network({:?}, {}, {})", self.widths(), names.0, names.1))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), ([1, 1],), to_bytes(&(&self.inner, &self.history))?).into_pyobject(py)
    }

    fn __setstate__(&mut self, state: &[u8]) -> PyResult<()> {
        (self.inner, self.history) = from_bytes(state)?;
        Ok(())
    }
}

fn loss_named(name: &str) -> PyResult<Loss> {
    if name == "huber" { Ok(Loss::Huber { delta: 1.0 }) } else { named("loss", name) }
}

fn optimizer_named(name: &str) -> PyResult<Optimizer> {
    Ok(match name {
        "sgd" => Optimizer::DESCENT,
        "momentum" => Optimizer::MOMENTUM,
        "nesterov" => Optimizer::NESTEROV,
        "adam" | "adamw" => Optimizer::ADAM,
        "lbfgs" => Optimizer::LBFGS,
        "lm" => Optimizer::LEVENBERG_MARQUARDT,
        "bayes" => Optimizer::BAYESIAN,
        _ => {
            let known = "sgd, momentum, nesterov, adam, adamw, lbfgs, lm or bayes";
            return Err(PyValueError::new_err(format!("optimizer must be {known}, but it is {name:?}")));
        }
    })
}
