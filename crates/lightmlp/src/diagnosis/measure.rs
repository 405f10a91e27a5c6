//! One number for how wrong a model is, whatever its task.

use std::fmt;

use ndarray::{ArrayView1, ArrayView2};
use serde::Serialize;

use crate::metrics::{Scores, likeliest};
use crate::model::Model;

/// As in the log loss of [`Scores`].
const LEAST_PROBABILITY: f64 = 1e-15;

/// The error that suits a model. Lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    LogLoss,
    /// For classes without probabilities.
    ErrorRate,
    Rmse,
    /// For several targets: each one's errors are divided by a constant guess's.
    RelativeRmse,
}

impl Measure {
    pub(super) fn of(model: &Model) -> Self {
        match (model.labels(), model.target().outputs()) {
            ([], 1) => Self::Rmse,
            ([], _) => Self::RelativeRmse,
            _ if model.predictor().gives_probabilities() => Self::LogLoss,
            _ => Self::ErrorRate,
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LogLoss => "log loss",
            Self::ErrorRate => "error rate",
            Self::Rmse => "RMSE",
            Self::RelativeRmse => "relative RMSE",
        })
    }
}

/// Gives losses as a share of a constant guess's in training, so that one threshold serves every table: 0 is perfect,
/// and 1 is no better than the constant. For numbers the loss is the squared error.
#[derive(Clone, Debug)]
pub(super) struct Gauge {
    pub measure: Measure,
    /// The constant's error: for classes one, and otherwise one for each target.
    units: Vec<f64>,
}

impl Gauge {
    pub fn new(model: &Model) -> Self {
        let measure = Measure::of(model);
        let units = errors(measure, &model.summary().constant);
        Self { measure, units: units.into_iter().map(|unit| if unit > 0.0 { unit } else { 1.0 }).collect() }
    }

    pub fn loss(&self, scores: &Scores) -> f64 {
        self.relative(errors(self.measure, scores))
    }

    /// Each row's loss. `truth` holds class indices, or a column per target.
    pub fn row_losses(&self, predicted: ArrayView2<f64>, truth: ArrayView2<f64>) -> Vec<f64> {
        let loss = |(ours, theirs): (ArrayView1<f64>, ArrayView1<f64>)| match self.measure {
            Measure::LogLoss => self.relative([-ours[theirs[0] as usize].max(LEAST_PROBABILITY).ln()]),
            Measure::ErrorRate => self.relative([f64::from(likeliest(ours) != theirs[0] as usize)]),
            _ => self.relative(ours.iter().zip(theirs).map(|(ours, theirs)| ours - theirs)),
        };
        predicted.rows().into_iter().zip(truth.rows()).map(loss).collect()
    }

    /// A loss in the [`Measure`] that people read.
    pub fn error(&self, loss: f64) -> f64 {
        match self.measure {
            Measure::LogLoss | Measure::ErrorRate => loss * self.units[0],
            Measure::Rmse => loss.sqrt() * self.units[0],
            Measure::RelativeRmse => loss.sqrt(),
        }
    }

    fn relative(&self, errors: impl IntoIterator<Item = f64>) -> f64 {
        let power = if matches!(self.measure, Measure::LogLoss | Measure::ErrorRate) { 1 } else { 2 };
        let shares = errors.into_iter().zip(&self.units).map(|(error, unit)| (error / unit).powi(power));
        shares.sum::<f64>() / self.units.len() as f64
    }
}

fn errors(measure: Measure, scores: &Scores) -> Vec<f64> {
    match scores {
        Scores::Classification(scores) => {
            vec![scores.log_loss.filter(|_| measure == Measure::LogLoss).unwrap_or(1.0 - scores.accuracy)]
        }
        Scores::Regression(targets) => targets.iter().map(|scores| scores.rmse).collect(),
    }
}
