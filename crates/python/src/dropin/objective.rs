//! scikit-learn's objective, and the loss that it reports.

use lightmlp::{Decay, Loss, Network, Optimizer, Real, Training, train::Cost};

/// Settings whose L2 penalty is `alpha` divided by the batch's weight.
pub fn training(optimizer: Optimizer, alpha: f64) -> Training {
    Training { optimizer, weight_decay: alpha, decay: Decay::PenaltyPerRow, ..Training::default() }
}

/// The gradient sums squared errors over the outputs, but the reported loss divides them by this many.
pub fn averaged_outputs<T: Real>(network: &Network<T>) -> f64 {
    let architecture = network.architecture();
    if architecture.loss == Loss::Squared { architecture.outputs as f64 } else { 1.0 }
}

pub fn reported(cost: Cost, averaged_outputs: f64) -> f64 {
    cost.loss / averaged_outputs + cost.penalty
}
