//! How the learning rate changes over training.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use crate::network::{NetworkError, error::require};

/// A factor on the learning rate. `warm_up` is the share of the steps over which it first rises from zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Schedule {
    Constant,
    /// Half a cosine, from 1 to 0.
    Cosine {
        warm_up: f64,
    },
    /// A straight line, from 1 to 0.
    Linear {
        warm_up: f64,
    },
    /// A steady shrinking, from 1 to `last`.
    Exponential {
        last: f64,
    },
    /// `1 / (step + 1)^power`
    InverseScaling {
        power: f64,
    },
}

impl Schedule {
    /// The factor at `step`, counted from 0, of `steps`.
    pub fn factor(self, step: f64, steps: f64) -> f64 {
        let done = (step / steps).min(1.0);
        let warmed = |warm_up: f64| ((step + 1.0) / (warm_up * steps)).min(1.0);
        match self {
            Self::Constant => 1.0,
            Self::Cosine { warm_up } => warmed(warm_up) * half_cosine(done),
            Self::Linear { warm_up } => warmed(warm_up) * (1.0 - done),
            Self::Exponential { last } => last.powf(done),
            Self::InverseScaling { power } => (step + 1.0).powf(-power),
        }
    }

    pub(super) fn check(self) -> Result<(), NetworkError> {
        match self {
            Self::Constant => Ok(()),
            Self::Cosine { warm_up } | Self::Linear { warm_up } => {
                require((0.0..=1.0).contains(&warm_up), "the warm-up", "from 0 to 1", warm_up)
            }
            Self::Exponential { last } => {
                require(last > 0.0 && last <= 1.0, "the last factor", "above 0, up to 1", last)
            }
            Self::InverseScaling { power } => {
                require(power >= 0.0 && power.is_finite(), "the power", "zero or more", power)
            }
        }
    }
}

/// 1 for the first half of training, and then half a cosine to 0.
pub(super) fn fade(step: f64, steps: f64) -> f64 {
    half_cosine((2.0 * step / steps - 1.0).clamp(0.0, 1.0))
}

fn half_cosine(done: f64) -> f64 {
    0.5 * (1.0 + (PI * done).cos())
}
