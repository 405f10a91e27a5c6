//! The numbers behind a report's plots.

mod agreement;
mod dependence;
mod plane;

use ndarray::{Array2, ArrayView2, Axis};

pub use agreement::{Agreement, Calibration};
pub use dependence::{Dependence, Grid};
pub use plane::{Plane, UnitMap};

use super::case::Case;
use super::insides::affordable;
use super::{Diagnosis, Measure, Result};
use crate::metrics::likeliest;
use crate::model::Model;

const BINS: usize = 30;

#[derive(Clone, Debug)]
pub struct Views {
    /// Predictions against the truth, if the table has the target.
    pub agreement: Option<Agreement>,
    /// For the columns that matter most.
    pub dependence: Vec<Dependence>,
    /// For each hidden layer of the heaviest network, a histogram of its outputs: each bin's middle, and its share.
    pub activations: Vec<Vec<(f64, f64)>>,
    /// For a model of two numbers.
    pub plane: Option<Plane>,
}

impl Views {
    pub(super) fn new(model: &Model, diagnosis: &Diagnosis, threads: usize) -> Result<Self> {
        let mut case = Case::new(model, &diagnosis.sample, diagnosis.evaluation.as_ref(), threads)?;
        case.importance.clone_from(&diagnosis.importance);
        let network = case.subjects.first().map(|subject| subject.network);
        let layers = network.map(|network| network.activations(affordable(network, case.rows.x.view()))).transpose()?;
        Ok(Self {
            agreement: Agreement::new(&case),
            dependence: dependence::of_top_columns(&case)?,
            activations: layers.iter().flat_map(|layers| &layers[1..]).map(histogram).collect(),
            plane: Plane::new(&case)?,
        })
    }
}

fn histogram(values: &Array2<f32>) -> Vec<(f64, f64)> {
    let (low, high) = values.fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let (low, step) = (f64::from(low), (f64::from(high) - f64::from(low)) / (BINS - 1) as f64);
    let mut bins: Vec<_> = (0..BINS).map(|bin| (low + step * bin as f64, 0.0)).collect();
    for &value in values {
        bins[(((f64::from(value) - low) / step).round() as usize).min(BINS - 1)].1 += 1.0 / values.len() as f64;
    }
    bins
}

/// Predictions that can be averaged. A model without probabilities gives its class a 1, and the others 0.
fn predict(case: &Case, x: ArrayView2<f32>) -> Result<Array2<f64>> {
    let mut predicted = case.model.predict_encoded(x, case.threads)?;
    if case.gauge.measure == Measure::ErrorRate {
        for mut row in predicted.axis_iter_mut(Axis(0)) {
            let class = likeliest(row.view());
            row.fill(0.0);
            row[class] = 1.0;
        }
    }
    Ok(predicted)
}
