//! A model of two numbers, all over their plane.

use ndarray::{Array2, ArrayView1, s};

use crate::Network;
use crate::diagnosis::Result;
use crate::diagnosis::case::Case;
use crate::diagnosis::profile::sorted;
use crate::diagnosis::sample::encode;
use crate::encoder::Kind;

/// Points along each side.
const SIDE: usize = 56;
const MOST_UNITS: usize = 32;
/// A wider network's values on the whole grid would take too much memory.
const WIDEST: usize = 10_000;
const MOST_ROWS: usize = 600;

/// Each map has a row per `y` and a column per `x`, both from low to high with the ends included.
#[derive(Clone, Debug)]
pub struct Plane {
    pub x: (f64, f64),
    pub y: (f64, f64),
    /// A map for each target, or each class's probability or score.
    pub outputs: Vec<Array2<f64>>,
    /// The heaviest network's hidden units; of more than 32, those that pass on the most.
    pub units: Vec<UnitMap>,
    /// Some rows: their `x` and `y`, and their class or first target if it is known.
    pub rows: Vec<(f64, f64, Option<f64>)>,
}

#[derive(Clone, Debug)]
pub struct UnitMap {
    /// Both count from 0.
    pub layer: usize,
    pub unit: usize,
    pub outputs: Array2<f64>,
}

impl Plane {
    pub(super) fn new(case: &Case) -> Result<Option<Self>> {
        let (encoder, values) = (case.model.encoder(), &case.sample.values);
        if encoder.features.len() != 2 || !encoder.features.iter().all(|f| matches!(f.kind, Kind::Number(_))) {
            return Ok(None);
        }
        let (Some(x), Some(y)) = (extent(values.column(0)), extent(values.column(1))) else { return Ok(None) };
        let grid = Array2::from_shape_fn((SIDE * SIDE, 2), |(point, axis)| {
            let ((low, high), step) = if axis == 0 { (x, point % SIDE) } else { (y, point / SIDE) };
            low + (high - low) * step as f64 / (SIDE - 1) as f64
        });
        let grid = encode(encoder, grid.view())?;
        let predicted = case.model.predict_encoded(grid.view(), case.threads)?;
        let is_affordable = |network: &&Network| network.architecture().hidden.iter().sum::<usize>() <= WIDEST;
        let network = case.subjects.first().map(|subject| subject.network).filter(is_affordable);
        let truth = |row| case.sample.targets.as_ref().map(|targets| targets.truth[[row, 0]]);
        let rows = (0..values.nrows().min(MOST_ROWS)).map(|row| (values[[row, 0]], values[[row, 1]], truth(row)));
        Ok(Some(Self {
            x,
            y,
            outputs: predicted.columns().into_iter().map(square).collect(),
            units: network.map(|network| unit_maps(network, &grid)).transpose()?.unwrap_or_default(),
            rows: rows.collect(),
        }))
    }
}

/// All but the outermost hundredth of the values, with a margin.
fn extent(values: ArrayView1<f64>) -> Option<(f64, f64)> {
    let values = sorted(values);
    let (low, high) = (*values.get(values.len() / 200)?, values[values.len() - 1 - values.len() / 200]);
    let margin = 0.12 * (high - low);
    (margin > 0.0 && (high - low + 2.0 * margin).is_finite()).then_some((low - margin, high + margin))
}

fn unit_maps(network: &Network, grid: &Array2<f32>) -> Result<Vec<UnitMap>> {
    let layers = network.activations(grid.view())?.split_off(1);
    let total: usize = layers.iter().map(Array2::ncols).sum();
    let per_layer = if total <= MOST_UNITS { total } else { MOST_UNITS.div_ceil(layers.len()) };
    let maps = layers.iter().enumerate().flat_map(|(layer, outputs)| {
        let onward =
            |unit| network.weights(layer + 1).slice(s![unit, ..]).fold(0.0, |sum, weight| sum + weight * weight);
        let influence: Vec<f32> =
            (0..outputs.ncols()).map(|unit| outputs.column(unit).var(0.0) * onward(unit)).collect();
        let mut units = Vec::from_iter(0..outputs.ncols());
        units.sort_by(|&a, &b| influence[b].total_cmp(&influence[a]));
        units.truncate(per_layer);
        units.sort_unstable();
        units.into_iter().map(move |unit| UnitMap { layer, unit, outputs: square(outputs.column(unit)) })
    });
    Ok(maps.take(MOST_UNITS).collect())
}

fn square<T: Copy + Into<f64>>(values: ArrayView1<T>) -> Array2<f64> {
    Array2::from_shape_fn((SIDE, SIDE), |(row, column)| values[row * SIDE + column].into())
}
