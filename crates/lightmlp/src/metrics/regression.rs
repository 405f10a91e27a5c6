//! Scores of predicted numbers against true ones.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use super::mean;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueScores {
    pub rmse: f64,
    pub mae: f64,
    /// The share of the variance explained. `None` where the true values do not vary.
    pub r2: Option<f64>,
}

impl ValueScores {
    pub fn new(predicted: ArrayView1<f64>, truth: ArrayView1<f64>, weights: Option<&[f64]>) -> Self {
        let rows = truth.len();
        let error = |row: usize| predicted[row] - truth[row];
        // Measured from the first row, a constant target has no spread at all, not one of rounding errors.
        let offset = |row: usize| truth[row] - truth[0];
        let centre = mean(rows, weights, offset);
        let rmse = root_mean_square(rows, weights, error);
        let spread = root_mean_square(rows, weights, |row| offset(row) - centre);
        let r2 = 1.0 - (rmse / spread).powi(2);
        Self { rmse, mae: mean(rows, weights, |row| error(row).abs()), r2: r2.is_finite().then_some(r2) }
    }
}

/// Scaled by the largest value, so that no square overflows or vanishes.
fn root_mean_square(rows: usize, weights: Option<&[f64]>, value: impl Fn(usize) -> f64) -> f64 {
    let largest = (0..rows).map(|row| value(row).abs()).fold(f64::MIN_POSITIVE, f64::max);
    largest * mean(rows, weights, |row| (value(row) / largest).powi(2)).sqrt()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn scores_match_a_count_by_hand_at_any_scale() {
        for scale in [1.0, 1e-200, 1e200] {
            let (predicted, truth) = (array![1.0, 2.0, 5.0, 4.0] * scale, array![1.0, 3.0, 3.0, 5.0] * scale);
            let scores = ValueScores::new(predicted.view(), truth.view(), None);
            assert!((scores.rmse / scale - 1.5_f64.sqrt()).abs() < 1e-12);
            assert!((scores.mae / scale - 1.0).abs() < 1e-12);
            assert!((scores.r2.unwrap() - 0.25).abs() < 1e-12);
        }
    }

    #[test]
    fn a_constant_truth_has_no_r2() {
        assert_eq!(ValueScores::new(array![0.0, 0.2, 0.3].view(), array![0.1, 0.1, 0.1].view(), None).r2, None);
    }
}
