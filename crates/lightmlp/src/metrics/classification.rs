//! Scores of class probabilities (rows × classes) against each row's true class.

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{mean, weight_of};

/// Keeps one confident mistake from making the log loss infinite.
const LEAST_PROBABILITY: f64 = 1e-15;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassScores {
    pub accuracy: f64,
    /// `None` for a model whose outputs are not probabilities.
    pub log_loss: Option<f64>,
    /// Each class against the rest, averaged over the classes present. `None` where only one is.
    pub roc_auc: Option<f64>,
}

impl ClassScores {
    /// A class in `truth` past the last column is one that was given no chance at all.
    pub fn new(probabilities: ArrayView2<f64>, truth: &[usize], weights: Option<&[f64]>) -> Self {
        let chance = |row| probabilities.get((row, truth[row])).copied().unwrap_or(0.0);
        let areas: Vec<f64> = (probabilities.columns().into_iter().enumerate())
            .filter_map(|(class, column)| roc_auc(column, |row| truth[row] == class, weights))
            .collect();
        Self {
            accuracy: mean(truth.len(), weights, |row| f64::from(likeliest(probabilities.row(row)) == truth[row])),
            log_loss: Some(mean(truth.len(), weights, |row| -chance(row).max(LEAST_PROBABILITY).ln())),
            roc_auc: (!areas.is_empty()).then(|| mean(areas.len(), None, |class| areas[class])),
        }
    }
}

/// The class with the highest probability; the first of them on a tie.
pub fn likeliest(probabilities: ArrayView1<f64>) -> usize {
    (1..probabilities.len())
        .fold(0, |best, class| if probabilities[class] > probabilities[best] { class } else { best })
}

/// Rows counted by true class (down) and predicted class (across). Classes past the last column are not counted.
pub fn confusion(probabilities: ArrayView2<f64>, truth: &[usize]) -> Array2<usize> {
    let mut counts = Array2::zeros((probabilities.ncols(), probabilities.ncols()));
    for (row, &class) in probabilities.rows().into_iter().zip(truth) {
        if let Some(count) = counts.get_mut((class, likeliest(row))) {
            *count += 1;
        }
    }
    counts
}

/// The chance that a positive row outscores a negative one, ties counting half. `None` without rows of both kinds.
pub fn roc_auc(scores: ArrayView1<f64>, is_positive: impl Fn(usize) -> bool, weights: Option<&[f64]>) -> Option<f64> {
    // Only the positives are sorted, so that many classes cost one sort of the rows between them.
    let rows = || (0..scores.len()).map(|row| (is_positive(row), scores[row], weight_of(weights, row)));
    let mut positives: Vec<_> = rows().filter(|row| row.0).map(|(_, score, weight)| (score, weight)).collect();
    positives.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut weight_of_top = vec![0.0];
    for (count, (_, weight)) in positives.iter().enumerate() {
        weight_of_top.push(weight_of_top[count] + weight);
    }

    let (mut won, mut pairs) = (0.0, 0.0);
    for (_, score, weight) in rows().filter(|row| !row.0) {
        let above = weight_of_top[positives.partition_point(|positive| positive.0 > score)];
        let not_below = weight_of_top[positives.partition_point(|positive| positive.0 >= score)];
        won += weight * (above + not_below) / 2.0;
        pairs += weight * weight_of_top[positives.len()];
    }
    (pairs > 0.0).then(|| won / pairs)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn scores_match_a_count_by_hand() {
        let probabilities = array![[0.9, 0.1], [0.6, 0.4], [0.6, 0.4], [0.2, 0.8]];
        let truth = [0, 0, 1, 1];
        let scores = ClassScores::new(probabilities.view(), &truth, None);
        assert_eq!(scores.accuracy, 0.75);
        assert!((scores.log_loss.unwrap() + (0.9_f64 * 0.6 * 0.4 * 0.8).ln() / 4.0).abs() < 1e-15);
        assert_eq!(scores.roc_auc, Some(3.5 / 4.0));
        assert_eq!(confusion(probabilities.view(), &truth), array![[2, 0], [1, 1]]);
    }

    #[test]
    fn a_weight_of_two_counts_a_row_twice() {
        let once = array![[0.25, 0.75], [0.5, 0.5], [0.125, 0.875]];
        let twice = once.select(ndarray::Axis(0), &[0, 0, 1, 2]);
        assert_eq!(
            ClassScores::new(once.view(), &[0, 1, 1], Some(&[2.0, 1.0, 1.0])),
            ClassScores::new(twice.view(), &[0, 0, 1, 1], None)
        );
    }

    #[test]
    fn one_class_has_no_area_and_an_unknown_class_is_a_miss() {
        let probabilities = array![[1.0, 0.0], [1.0, 0.0]];
        assert_eq!(ClassScores::new(probabilities.view(), &[0, 0], None).roc_auc, None);
        let scores = ClassScores::new(probabilities.view(), &[0, 2], None);
        assert_eq!((scores.accuracy, scores.log_loss), (0.5, Some(-LEAST_PROBABILITY.ln() / 2.0)));
    }
}
