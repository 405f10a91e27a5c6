//! Starting weights.

use std::f64::consts::PI;

use lightmlp_kernels::Real;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::{
    Network, Role,
    error::{NetworkError, require},
};

/// How the layers' weights and biases are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// Normal weights with deviation `scale / √fan_in`, and zero biases.
    Normal { scale: f64 },
    /// Weights and biases uniform within `±√(6 / (fan_in + fan_out))`.
    Glorot,
    /// As `Normal`, with normal biases of deviation `biases`, and an output layer of zeros.
    QuietOutput { scale: f64, biases: f64 },
}

impl Default for Start {
    fn default() -> Self {
        Self::Normal { scale: 1.0 }
    }
}

/// How much each wave adds to a mixed output at the start, at most, when there are eight.
const MIX: f64 = 0.35;

impl Start {
    pub(super) fn fill<T: Real>(self, network: &mut Network<T>, seed: u64) -> Result<(), NetworkError> {
        if let Self::Normal { scale } | Self::QuietOutput { scale, .. } = self {
            require(scale >= 0.0 && scale.is_finite(), "the scale of the start", "zero or more", scale)?;
        }
        let (layout, embedding) = (network.layout.clone(), network.architecture.embedding.clone());
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        for tensor in &layout.tensors {
            for (row, mut values) in tensor.array_mut(&mut network.values).rows_mut().into_iter().enumerate() {
                let draw = match (tensor.role, &embedding) {
                    (Role::Weights(layer) | Role::Biases(layer), _) => self.layer(tensor.role, &layout.widths[layer..]),
                    (Role::Waves, Some(embedding)) => match row % (2 + embedding.mixed) {
                        0 => Draw::Normal(embedding.frequency),
                        1 => Draw::Uniform(PI),
                        _ => Draw::Uniform(MIX * (8.0 / embedding.waves as f64).sqrt()),
                    },
                    (Role::Scales, _) => Draw::Constant(1.0),
                    // A level that no training row has then acts like one that is unknown.
                    _ => Draw::Constant(0.0),
                };
                values.iter_mut().for_each(|value| *value = T::of(draw.sample(&mut random)));
            }
        }
        Ok(())
    }

    /// `widths` starts with the layer's inputs.
    fn layer(self, role: Role, widths: &[usize]) -> Draw {
        let (fan_in, fan_out, is_output) = (widths[0] as f64, widths[1] as f64, widths.len() == 2);
        match (self, role) {
            (Self::Glorot, _) => Draw::Uniform((6.0 / (fan_in + fan_out)).sqrt()),
            (Self::QuietOutput { .. }, _) if is_output => Draw::Constant(0.0),
            (Self::Normal { scale } | Self::QuietOutput { scale, .. }, Role::Weights(_)) => {
                Draw::Normal(scale / fan_in.sqrt())
            }
            (Self::QuietOutput { biases, .. }, _) => Draw::Normal(biases),
            (Self::Normal { .. }, _) => Draw::Constant(0.0),
        }
    }
}

#[derive(Clone, Copy)]
enum Draw {
    Constant(f64),
    Normal(f64),
    Uniform(f64),
}

impl Draw {
    fn sample(self, random: &mut ChaCha8Rng) -> f64 {
        match self {
            Self::Constant(value) => value,
            Self::Normal(deviation) => deviation * random.sample::<f64, _>(StandardNormal),
            Self::Uniform(bound) => bound * random.random_range(-1.0..1.0),
        }
    }
}
