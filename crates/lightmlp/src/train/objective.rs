//! What the optimisers that look at all rows at once minimise.

use lightmlp_kernels::Real;

use super::Training;
use crate::{
    engine::Backpropagation,
    network::{Dataset, Network, Role},
};

/// The loss on all rows plus `½·penalty·‖W‖²`.
pub(super) struct Objective<'a, T: Real> {
    pub engine: &'a mut Backpropagation<T>,
    pub data: &'a Dataset<'a, T>,
    pub penalty: f64,
}

impl<'a, T: Real> Objective<'a, T> {
    pub fn new(engine: &'a mut Backpropagation<T>, data: &'a Dataset<'a, T>, training: &Training) -> Self {
        Self { engine, data, penalty: training.penalty(data.total_weight(data.rows())) }
    }

    /// Its value, and its gradient in the layout of the network's buffer.
    pub fn evaluate(&mut self, network: &mut Network<T>, gradient: &mut [T]) -> f64 {
        let loss = self.engine.gradient(network, self.data, gradient);
        if self.penalty == 0.0 {
            return loss;
        }
        for place in network.layout.tensors.iter().filter(|place| !matches!(place.role, Role::Biases(_))) {
            network.kernels.add_scaled(&mut gradient[place.span()], self.penalty, network.piece(place));
        }
        loss + 0.5 * self.penalty * network.weight_norm().powi(2)
    }
}
