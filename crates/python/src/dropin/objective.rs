//! scikit-learn's objective, and the loss that it reports.

use lightmlp::{Decay, Loss, Network, Optimizer, Real, Training};

/// Settings whose L2 penalty is `alpha` divided by the batch's weight.
pub fn training(optimizer: Optimizer, alpha: f64) -> Training {
    Training { optimizer, weight_decay: alpha, decay: Decay::PenaltyPerRow, ..Training::default() }
}

/// The gradient sums squared errors over the outputs, but the reported loss divides them by this many.
pub fn averaged_outputs<T: Real>(network: &Network<T>) -> f64 {
    let architecture = network.architecture();
    if architecture.loss == Loss::Squared { architecture.outputs as f64 } else { 1.0 }
}

/// The objective's penalty, for rows of this total weight.
pub fn penalty<T: Real>(network: &Network<T>, alpha: f64, weight: f64) -> f64 {
    if weight > 0.0 { 0.5 * alpha * network.weight_norm().powi(2) / weight } else { 0.0 }
}

pub fn reported(objective: f64, penalty: f64, averaged_outputs: f64) -> f64 {
    (objective - penalty) / averaged_outputs + penalty
}
