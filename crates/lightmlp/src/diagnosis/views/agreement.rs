//! Predictions beside the true values.

use ndarray::{Array2, ArrayView2};

use crate::diagnosis::Measure;
use crate::diagnosis::case::Case;
use crate::metrics::{confusion, likeliest};

const BINS: usize = 10;

/// After training, these are the rows that the model's own scores come from; otherwise those of the table.
#[derive(Clone, Debug)]
pub enum Agreement {
    Classes {
        /// Rows counted by true class (down) and predicted class (across).
        confusion: Array2<usize>,
        /// For a model that gives probabilities.
        calibration: Option<Calibration>,
    },
    /// Each is rows × targets.
    Numbers { predicted: Array2<f64>, truth: Array2<f64> },
}

/// Whether things that are given a probability of 80% happen 80% of the time.
#[derive(Clone, Debug)]
pub struct Calibration {
    /// For equal groups of rows, the mean probability and how often it came true. The probability is the second
    /// class's if there are two, and otherwise the predicted class's.
    pub groups: Vec<(f64, f64)>,
}

impl Agreement {
    pub(super) fn new(case: &Case) -> Option<Self> {
        let (predicted, truth) = match &case.sample.scored {
            Some([predicted, truth]) => (predicted, truth),
            None => (&case.predicted, &case.sample.targets.as_ref()?.truth),
        };
        if case.model.labels().is_empty() {
            return Some(Self::Numbers { predicted: predicted.clone(), truth: truth.clone() });
        }
        let classes: Vec<usize> = truth.iter().map(|&class| class as usize).collect();
        let confusion = match case.evaluation.and_then(|evaluation| evaluation.confusion.as_ref()) {
            Some(whole) => Array2::from_shape_fn((whole.len(), whole.len()), |(row, column)| whole[row][column]),
            None => confusion(predicted.view(), &classes),
        };
        let calibration =
            (case.gauge.measure == Measure::LogLoss).then(|| Calibration::new(predicted.view(), &classes));
        Some(Self::Classes { confusion, calibration })
    }
}

impl Calibration {
    fn new(probabilities: ArrayView2<f64>, truth: &[usize]) -> Self {
        let claims = probabilities.rows().into_iter().zip(truth).map(|(row, &truth)| {
            let class = if row.len() == 2 { 1 } else { likeliest(row) };
            (row[class], f64::from(class == truth))
        });
        let mut claims: Vec<(f64, f64)> = claims.collect();
        claims.sort_by(|a, b| a.0.total_cmp(&b.0));
        let groups = BINS.min(claims.len());
        let mean = |group: usize| {
            let group = &claims[claims.len() * group / groups..claims.len() * (group + 1) / groups];
            let (stated, observed) = group.iter().fold((0.0, 0.0), |sum, claim| (sum.0 + claim.0, sum.1 + claim.1));
            (stated / group.len() as f64, observed / group.len() as f64)
        };
        Self { groups: (0..groups).map(mean).collect() }
    }
}
