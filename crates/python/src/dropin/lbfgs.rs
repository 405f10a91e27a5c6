//! The `lbfgs` solver.

use lightmlp::{
    NetworkError, Optimizer, Trainer, Training,
    train::{Cost, Stop},
};
use pyo3::{IntoPyObjectExt, prelude::*};

use super::{
    arrays::{Float, Problem, layers},
    objective,
};
use crate::{error::OrRaise, signals::Signals};

/// Steps remembered, as in SciPy.
const MEMORY: usize = 10;

/// The estimator's parameters.
#[derive(FromPyObject)]
pub struct Plan {
    alpha: f64,
    tol: f64,
    max_iter: usize,
    max_fun: u64,
}

/// Returns the layers, the iterations, the loss, and whether it converged.
pub fn run<'py, T: Float>(py: Python<'py>, problem: &Problem<'py, T>, plan: &Plan) -> PyResult<Bound<'py, PyAny>> {
    let (data, optimizer) = (problem.dataset()?, Optimizer::Lbfgs { memory: MEMORY, tolerance: plan.tol });
    let training = Training { epochs: plan.max_iter, ..objective::training(optimizer, plan.alpha) };
    let mut trainer = Trainer::new(problem.network()?, training).or_raise()?;
    let objective = py.detach(|| {
        let mut signals = Signals::new();
        // SciPy also counts the evaluation at the start.
        while trainer.progress().stop.is_none() && trainer.evaluations() < plan.max_fun {
            match trainer.epoch(&data, None) {
                Err(NetworkError::Diverged { .. }) => return Ok(f64::NAN),
                outcome => outcome.or_raise()?,
            };
            signals.check()?;
        }
        PyResult::Ok(trainer.history().training.last().copied().unwrap_or(f64::NAN))
    })?;
    let (network, progress) = (trainer.network(), trainer.progress());
    let penalty = 0.5 * plan.alpha * network.weight_norm().powi(2) / data.total_weight(data.rows());
    let loss = objective::reported(Cost { loss: objective - penalty, penalty }, objective::averaged_outputs(network));
    (layers(py, network), progress.epoch, loss, progress.stop == Some(Stop::Converged)).into_bound_py_any(py)
}
