//! What a network's layers do on a sample.

use ndarray::{ArrayView2, Axis, s};
use serde::Serialize;

use super::Result;
use super::case::Rows;
use crate::analysis::{HiddenLayer, hidden_layers};
use crate::{Activation, Network};

/// The rows that go through a network, unless it is huge.
pub(super) const ROWS: usize = 500;
/// Bounds rows × units, and so the memory.
const MOST_VALUES: usize = 5_000_000;
/// Every pair of units is compared, so only this many of a layer are, on this many rows.
const MOST_COMPARED: (usize, usize) = (256, 100);
/// Units are duplicates when their sums differ by less than this share of their spread.
const ALIKE: f64 = 0.02;

/// One network of a model.
#[derive(Clone, Debug, Serialize)]
pub struct Insides {
    /// Its place in the ensemble, from 0.
    pub member: usize,
    /// The rows that it was run on.
    pub rows: usize,
    pub layers: Vec<Layer>,
    /// The length of the gradient of each layer's weights, the output's last. Empty without the target.
    pub gradients: Vec<f64>,
}

/// One hidden layer.
#[derive(Clone, Debug, Serialize)]
pub struct Layer {
    pub units: usize,
    /// The share of units that are off on every row.
    pub dead: f64,
    /// The share of units that compute the same as an earlier one.
    pub duplicates: f64,
    /// The share of sigmoid or tanh outputs that lie on a flat tail.
    pub saturated: f64,
}

impl Insides {
    pub(super) fn new(member: usize, network: &Network, rows: &Rows) -> Result<Self> {
        let x = affordable(network, rows.x.view());
        let layers = hidden_layers(network, x)?.iter().map(Layer::new).collect();
        // A Poisson loss has no gradient on a table with negative targets.
        let gradient = rows.dataset(0..x.nrows()).and_then(|data| network.gradient(&data).ok());
        let lengths = gradient.iter().flat_map(|(_, gradient)| {
            let length = |layer| gradient.weights(layer).fold(0.0, |sum, &part| sum + f64::from(part).powi(2)).sqrt();
            (0..network.architecture().depth()).map(length)
        });
        Ok(Self { member, rows: x.nrows(), layers, gradients: lengths.collect() })
    }
}

impl Layer {
    fn new(layer: &HiddenLayer) -> Self {
        let units = layer.sums.ncols();
        let can_die = matches!(layer.activation, Activation::Relu | Activation::Gelu | Activation::Silu);
        Self {
            units,
            dead: if can_die { layer.stuck_units().len() as f64 / units as f64 } else { 0.0 },
            duplicates: duplicate_share(layer),
            saturated: layer.saturated_share(),
        }
    }
}

/// The first rows of `x`, as many as every unit's value can be kept for.
pub(super) fn affordable<'a>(network: &Network, x: ArrayView2<'a, f32>) -> ArrayView2<'a, f32> {
    let units: usize = network.architecture().widths().iter().sum();
    x.split_at(Axis(0), (MOST_VALUES / units).clamp(1, ROWS).min(x.nrows())).0
}

/// Sums are compared, not outputs, since all dead or saturated units would look alike by those.
fn duplicate_share(layer: &HiddenLayer) -> f64 {
    let (units, rows) = (layer.sums.ncols().min(MOST_COMPARED.0), layer.sums.nrows().min(MOST_COMPARED.1));
    let sums = layer.sums.slice(s![..rows, ..units]);
    let (products, variances) = (sums.t().dot(&sums), sums.var_axis(Axis(0), 0.0));
    let is_odd = matches!(layer.activation, Activation::Tanh | Activation::Sigmoid | Activation::Identity);
    let are_alike = |a: usize, b: usize| {
        let shared = if is_odd { products[[a, b]].abs() } else { products[[a, b]] };
        products[[a, a]] + products[[b, b]] - 2.0 * shared <= ALIKE.powi(2) * variances[a] * rows as f64
    };
    (0..units).filter(|&unit| (0..unit).any(|earlier| are_alike(unit, earlier))).count() as f64 / units as f64
}
