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
        // Differences are taken of halves, which cannot overflow.
        let rows = truth.len();
        let (rmse, mae) = sizes(rows, weights, |row| predicted[row] / 2.0 - truth[row] / 2.0);
        // Measured from the first row, a constant target has no spread at all, not one of rounding errors.
        let offset = |row: usize| truth[row] / 2.0 - truth[0] / 2.0;
        let centre = mean(rows, weights, offset);
        let r2 = 1.0 - (rmse / sizes(rows, weights, |row| offset(row) - centre).0).powi(2);
        let whole = |half: f64| (2.0 * half).min(f64::MAX);
        Self { rmse: whole(rmse), mae: whole(mae), r2: r2.is_finite().then_some(r2) }
    }
}

/// The root mean square and the mean size. Both are taken in units of the largest, so no square overflows or vanishes.
fn sizes(rows: usize, weights: Option<&[f64]>, value: impl Fn(usize) -> f64) -> (f64, f64) {
    let largest = (0..rows).map(|row| value(row).abs()).fold(f64::MIN_POSITIVE, f64::max);
    let moment = |power| mean(rows, weights, |row| (value(row) / largest).abs().powi(power));
    (largest * moment(2).sqrt(), largest * moment(1))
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
