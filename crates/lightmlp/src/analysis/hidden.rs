//! What the hidden units do on given rows.

use ndarray::{Array2, ArrayView2};

use super::{Result, derivatives};
use crate::{Activation, Network, Real};

/// A unit is saturated where its slope is under this share of its steepest: beyond ±3.6 for a sigmoid, ±1.8 for tanh.
const SATURATED: f64 = 0.1;

/// One hidden layer's values, each as rows × units.
#[derive(Clone, Debug)]
pub struct HiddenLayer {
    pub activation: Activation,
    /// The weighted sums, before the activation.
    pub sums: Array2<f64>,
    /// After the activation.
    pub outputs: Array2<f64>,
    /// The activation's slope, which multiplies every gradient that passes through the unit.
    pub slopes: Array2<f64>,
}

/// Runs `x` through the network and keeps every hidden layer. Memory grows as rows × units, so pass a sample.
pub fn hidden_layers<T: Real>(network: &Network<T>, x: ArrayView2<T>) -> Result<Vec<HiddenLayer>> {
    let activation = network.architecture().activation;
    let inputs = network.activations(x)?;
    let layers = inputs.windows(2).enumerate().map(|(layer, pair)| {
        let sums =
            pair[0].mapv(T::wide).dot(&network.weights(layer).mapv(T::wide)) + network.biases(layer).mapv(T::wide);
        let slopes = sums.mapv(|sum| derivatives(activation, sum).slope);
        HiddenLayer { activation, sums, outputs: pair[1].mapv(T::wide), slopes }
    });
    Ok(layers.collect())
}

impl HiddenLayer {
    /// The share of all (row, unit) pairs that lie on a flat tail of a sigmoid or tanh. Others never saturate.
    pub fn saturated_share(&self) -> f64 {
        if !matches!(self.activation, Activation::Sigmoid | Activation::Tanh) {
            return 0.0;
        }
        let flat = self.flat_slope();
        self.slopes.iter().filter(|&&slope| slope < flat).count() as f64 / self.slopes.len().max(1) as f64
    }

    /// The units that pass almost no gradient on any row: dead ReLUs, and units that are always saturated.
    pub fn stuck_units(&self) -> Vec<usize> {
        let flat = self.flat_slope();
        (0..self.slopes.ncols())
            .filter(|&unit| self.slopes.column(unit).iter().all(|slope| slope.abs() < flat))
            .collect()
    }

    fn flat_slope(&self) -> f64 {
        SATURATED * if self.activation == Activation::Sigmoid { 0.25 } else { 1.0 }
    }
}
