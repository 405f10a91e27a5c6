//! Turns a predictor's outputs into scores, for training and evaluation alike.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::data::Data;
use crate::encoder::Target;
use crate::ensemble::HeldOut;
use crate::metrics::{ClassScores, Scores, ValueScores};

pub(super) fn in_target_units(target: &Target, mut outputs: Array2<f64>) -> Array2<f64> {
    if let Target::Numbers(targets) = target {
        for (target, mut column) in targets.iter().zip(outputs.columns_mut()) {
            // A target near the largest number must not overflow; an output that already has stays infinite.
            column.mapv_inplace(|z| if z.is_finite() { target.restore(z).clamp(f64::MIN, f64::MAX) } else { z });
        }
    }
    outputs
}

/// `truth` holds class indices in one column, or a column per target.
pub(super) fn score(
    target: &Target,
    predicted: ArrayView2<f64>,
    are_probabilities: bool,
    truth: ArrayView2<f64>,
    weights: Option<&[f32]>,
) -> Scores {
    let weights: Option<Vec<f64>> = weights.map(|weights| weights.iter().map(|&weight| weight.into()).collect());
    let weights = weights.as_deref();
    if let Target::Numbers(_) = target {
        let columns = predicted.columns().into_iter().zip(truth.columns());
        return Scores::Regression(columns.map(|(ours, theirs)| ValueScores::new(ours, theirs, weights)).collect());
    }
    let classes: Vec<_> = truth.iter().map(|&class| class as usize).collect();
    let scores = ClassScores::new(predicted, &classes, weights);
    Scores::Classification(ClassScores { log_loss: scores.log_loss.filter(|_| are_probabilities), ..scores })
}

impl Data {
    pub fn score(&self, HeldOut { rows, outputs }: HeldOut, are_probabilities: bool) -> Scores {
        let weights: Option<Vec<_>> = self.weights.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect());
        let (predicted, truth) = (in_target_units(&self.target, outputs), self.truth.select(Axis(0), &rows));
        score(&self.target, predicted.view(), are_probabilities, truth.view(), weights.as_deref())
    }

    /// The same answer for each of `rows`: the mean target, or the classes' shares, of the rows ever trained on.
    pub fn constant_guess(&self, rows: &[usize]) -> HeldOut {
        let mut weights = vec![0.0; self.training_rows];
        for &row in self.splits.iter().flat_map(|split| &split.train) {
            weights[row] = self.weights.as_ref().map_or(1.0, |all| f64::from(all[row]));
        }
        let mut sum = Array1::zeros(self.target.outputs());
        for (&weight, y) in weights.iter().zip(self.problem.y.rows()) {
            match self.target {
                Target::Classes { .. } => sum[y[0] as usize] += weight,
                Target::Numbers(_) => sum.zip_mut_with(&y, |sum, &y| *sum += weight * f64::from(y)),
            }
        }
        let mean = sum / weights.iter().sum::<f64>();
        HeldOut { rows: rows.to_vec(), outputs: Array2::from_shape_fn((rows.len(), mean.len()), |(_, at)| mean[at]) }
    }
}
