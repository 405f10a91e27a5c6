//! Levenberg–Marquardt: each step solves `(JᵀJ + damping·I)·step = −gradient`.
//!
//! With Bayesian regularisation the weight decay is not given but estimated, as in MacKay's evidence framework.

use lightmlp_kernels::{Aligned, Loss, Real};
use ndarray::{Array1, Array2};

use super::objective::Objective;
use crate::{
    engine::gauss_newton,
    linalg::Cholesky,
    network::{Network, Role},
};

/// Beyond this damping, a step is too short to change anything.
const MOST_DAMPING: f64 = 1e10;
/// It keeps the matrix definite where a unit does nothing.
const LEAST_DAMPING: f64 = 1e-14;
/// The first estimates of the weight decay are wild, so it may change by no more than this factor a step.
const MOST_CHANGE: f64 = 2.0;

pub(super) struct Marquardt<T> {
    bayesian: bool,
    tolerance: f64,
    /// The damping, and the estimated weight decay. They are kept as `T`, as they are in a stored state.
    pub memory: [T; 2],
    /// Where each parameter lies in the network's buffer.
    places: Vec<usize>,
    /// 1 for each parameter that decays, and 0 for a bias.
    decays: Array1<f64>,
    gradient: Aligned<T>,
}

impl<T: Real> Marquardt<T> {
    pub fn new(network: &Network<T>, bayesian: bool, tolerance: f64) -> Self {
        let (mut places, mut decays) = (Vec::new(), Vec::new());
        for tensor in &network.layout.tensors {
            places.extend(tensor.span().step_by(tensor.stride).flat_map(|row| row..row + tensor.columns));
            decays.resize(places.len(), f64::from(!matches!(tensor.role, Role::Biases(_))));
        }
        let (memory, gradient) = ([T::of(0.1), T::of(1e-5)], Aligned::zeros(network.values.len()));
        Self { bayesian, tolerance, memory, places, decays: decays.into(), gradient }
    }

    /// Takes one step. Returns the objective after it, and whether that is as low as it will go.
    pub fn iterate(&mut self, network: &mut Network<T>, mut objective: Objective<T>) -> (f64, bool) {
        let [mut damping, estimate] = self.memory.map(T::wide);
        if self.bayesian {
            objective.penalty = estimate;
        }
        let before = objective.evaluate(network, &mut self.gradient);
        let gradient: Array1<f64> = self.places.iter().map(|&at| self.gradient[at].wide()).collect();
        if !before.is_finite() || gradient.iter().all(|slope| slope.abs() <= self.tolerance) {
            return (before, true);
        }
        let mut curvature = gauss_newton(network, objective.data);
        curvature.diag_mut().scaled_add(objective.penalty, &self.decays);

        let (origin, mut growth) = (network.values.clone(), 2.0);
        while damping < MOST_DAMPING {
            if let Some(step) = damped(&curvature, damping).map(|factor| factor.solve(gradient.view())) {
                self.places
                    .iter()
                    .zip(&step)
                    .for_each(|(&at, step)| network.values[at] = T::of(origin[at].wide() - step));
                let after = objective.evaluate(network, &mut self.gradient);
                // Nielsen's rule: the nearer the gain is to what the quadratic promised, the less damping.
                let kept = (before - after) / (0.5 * (step.dot(&gradient) + damping * step.dot(&step)));
                if kept > 0.0 {
                    let factor = (1.0 - (2.0 * kept - 1.0).powi(3)).max(1.0 / 3.0);
                    self.memory[0] = T::of((damping * factor).max(LEAST_DAMPING));
                    if self.bayesian {
                        self.memory[1] = T::of(self.estimate(network, &objective, &curvature, after));
                    }
                    return (after, false);
                }
            }
            (damping, growth) = (damping * growth, growth * 2.0);
        }
        network.values.copy_from_slice(&origin);
        (before, true)
    }

    /// The weight decay under which the data is likeliest, given how many parameters the data pins down.
    fn estimate(&self, network: &Network<T>, objective: &Objective<T>, curvature: &Array2<f64>, value: f64) -> f64 {
        let (penalty, rows) = (objective.penalty, objective.data.rows().len() as f64);
        let Some(factor) = damped(curvature, 1e-3 * penalty) else { return penalty };
        let free = penalty * factor.inverse_diagonal().dot(&self.decays);
        let (pinned_weights, pinned) = (self.decays.sum() - free, self.decays.len() as f64 - free);
        let (architecture, squares) = (network.architecture(), network.weight_norm().powi(2));
        // Squared error has a variance to estimate; the other losses are log likelihoods as they stand.
        let variance = match architecture.loss {
            Loss::Squared | Loss::SquaredSigmoid | Loss::Huber { .. } => {
                (2.0 * value - penalty * squares) * rows / (rows * architecture.outputs as f64 - pinned).max(1.0)
            }
            _ => 1.0,
        };
        (pinned_weights * variance / (rows * squares)).max(penalty / MOST_CHANGE).min(penalty * MOST_CHANGE).max(1e-30)
    }
}

fn damped(curvature: &Array2<f64>, damping: f64) -> Option<Cholesky> {
    let mut matrix = curvature.clone();
    matrix.diag_mut().mapv_inplace(|value| value + damping);
    Cholesky::new(matrix.view())
}
