//! Backpropagation against central differences, `(L(θ + ε) − L(θ − ε)) / 2ε`.

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::index};

use super::Result;
use super::hessian::Rows;
use crate::network::{Role, error::require};
use crate::{Dataset, Network, Real};

/// Each parameter checked costs two passes over the data, so a larger tensor is sampled.
const MOST_PER_TENSOR: usize = 64;

/// The two gradients of one tensor, at the same parameters: all of them, or 64 drawn at random.
#[derive(Clone, Debug)]
pub struct TensorCheck {
    pub role: Role,
    pub backpropagated: Vec<f64>,
    pub differenced: Vec<f64>,
}

impl TensorCheck {
    /// `‖a − b‖ / (‖a‖ + ‖b‖)`, or 0 if both are zero.
    pub fn relative_error(&self) -> f64 {
        let norm = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
        let gaps: Vec<f64> = self.backpropagated.iter().zip(&self.differenced).map(|(a, b)| a - b).collect();
        norm(&gaps) / (norm(&self.backpropagated) + norm(&self.differenced)).max(f64::MIN_POSITIVE)
    }
}

/// Checks the gradient of each tensor, with a step of `epsilon`; 1e-6 suits most networks.
///
/// The gradient is computed in the network's own precision, and the differences always in `f64`. So expect errors near
/// 1e-9 for `f64` and 1e-6 for `f32`, and larger ones where a step crosses a ReLU's kink.
pub fn check_gradient<T: Real>(network: &Network<T>, data: &Dataset<T>, epsilon: f64) -> Result<Vec<TensorCheck>> {
    require(epsilon > 0.0 && epsilon.is_finite(), "the step of a gradient check", "positive", epsilon)?;
    let gradient = network.gradient(data)?.1.cast();
    compare(network.cast(), &gradient, &Rows::of(data)?, epsilon)
}

fn compare(mut network: Network<f64>, gradient: &Network<f64>, rows: &Rows, epsilon: f64) -> Result<Vec<TensorCheck>> {
    let (data, mut random) = (rows.dataset()?, ChaCha8Rng::seed_from_u64(0));
    let mut checks = Vec::new();
    for (role, slopes) in gradient.tensors() {
        let mut check = TensorCheck { role, backpropagated: Vec::new(), differenced: Vec::new() };
        let mut chosen = index::sample(&mut random, slopes.len(), slopes.len().min(MOST_PER_TENSOR)).into_vec();
        chosen.sort_unstable();
        for at in chosen.into_iter().map(|index| (index / slopes.ncols(), index % slopes.ncols())) {
            let mut loss_after = |step: f64| {
                let kept = *cell(&mut network, role, at);
                *cell(&mut network, role, at) = kept + step;
                let loss = network.loss(&data);
                *cell(&mut network, role, at) = kept;
                loss
            };
            check.differenced.push((loss_after(epsilon)? - loss_after(-epsilon)?) / (2.0 * epsilon));
            check.backpropagated.push(slopes[at]);
        }
        checks.push(check);
    }
    Ok(checks)
}

fn cell(network: &mut Network<f64>, role: Role, (row, column): (usize, usize)) -> &mut f64 {
    let tensor = network.tensor_mut(role).expect("a gradient has its network's tensors");
    tensor.slice_move(ndarray::s![row, column]).into_scalar()
}
