//! What an ensemble learns from.

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use serde::{Deserialize, Serialize};

use super::Result;
use crate::encoder::Layout;
use crate::{Architecture, Dataset, Loss};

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

impl Problem {
    /// These inputs and [targets](Goal::targets), with the rows' weights.
    pub(super) fn dataset<'a>(&'a self, x: ArrayView2<'a, f32>, y: ArrayView2<'a, f32>) -> Result<Dataset<'a, f32>> {
        let data = Dataset::new(x, y)?;
        Ok(if let Some(weights) = &self.weights { data.weighted(weights)? } else { data })
    }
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

    /// `y` as a network with this loss takes it.
    pub fn targets(self, loss: Loss, y: CowArray<'_, f32, Ix2>) -> CowArray<'_, f32, Ix2> {
        if loss == Loss::SquaredSigmoid && self.units() > 1 { self.one_hot(y.into_owned()).into() } else { y }
    }

    pub(super) fn is_served_by(self, Architecture { outputs, loss, .. }: &Architecture) -> bool {
        let suits = match self {
            Self::Classes(_) => *loss == self.usual_loss() || *loss == Loss::SquaredSigmoid,
            Self::Values(_) => matches!(loss, Loss::Squared | Loss::Huber { .. } | Loss::Poisson),
        };
        suits && *outputs == self.units()
    }
}
