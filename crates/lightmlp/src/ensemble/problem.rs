//! What an ensemble learns from.

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::Result;
use crate::encoder::Layout;
use crate::{Architecture, Loss, Network};

/// Encoded rows. Splits say which of them each member sees.
#[derive(Clone, Debug)]
pub struct Problem {
    pub x: Array2<f32>,
    /// Class indices in one column, or a column per target.
    pub y: Array2<f32>,
    pub weights: Option<Vec<f32>>,
    pub layout: Layout,
    pub goal: Goal,
}

/// What is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// One of this many classes. With two, a network has one output: the chance of the second.
    Classes(usize),
    /// This many numbers.
    Values(usize),
}

impl Goal {
    /// The columns of a prediction.
    pub fn outputs(self) -> usize {
        let (Self::Classes(count) | Self::Values(count)) = self;
        count
    }

    /// The units in a network's last layer.
    pub fn units(self) -> usize {
        if self == Self::Classes(2) { 1 } else { self.outputs() }
    }

    /// Cross-entropy for classes, and squared error for numbers.
    pub fn usual_loss(self) -> Loss {
        match self {
            Self::Classes(2) => Loss::BinaryCrossEntropy,
            Self::Classes(_) => Loss::SoftmaxCrossEntropy,
            Self::Values(_) => Loss::Squared,
        }
    }

    /// A column per output: class indices become one-hot rows, and numbers stay.
    pub fn one_hot(self, y: Array2<f32>) -> Array2<f32> {
        let Self::Classes(classes) = self else { return y };
        Array2::from_shape_fn((y.nrows(), classes), |(row, class)| f32::from(y[[row, 0]] as usize == class))
    }

    /// One network's prediction, on this thread. Probabilities sum to 1 in `f64`.
    pub fn predict(self, network: &Network, x: ArrayView2<f32>) -> Result<Array2<f64>> {
        let units = network.predict_on(x, 1)?;
        Ok(match self {
            Self::Values(_) => units.mapv(f64::from),
            Self::Classes(2) => Array2::from_shape_fn((x.nrows(), 2), |(row, class)| {
                let second = f64::from(units[[row, 0]]);
                if class == 1 { second } else { 1.0 - second }
            }),
            Self::Classes(_) => {
                // Separate sigmoids can all be zero, and must still give shares.
                let chances = units.mapv(|chance| f64::from(chance) + f64::MIN_POSITIVE);
                let totals = chances.sum_axis(Axis(1)).insert_axis(Axis(1));
                chances / totals
            }
        })
    }

    pub(super) fn is_served_by(self, Architecture { outputs, loss, .. }: &Architecture) -> bool {
        let suits = match self {
            Self::Classes(_) => *loss == self.usual_loss() || *loss == Loss::SquaredSigmoid,
            Self::Values(_) => matches!(loss, Loss::Squared | Loss::Huber { .. } | Loss::Poisson),
        };
        suits && *outputs == self.units()
    }
}
