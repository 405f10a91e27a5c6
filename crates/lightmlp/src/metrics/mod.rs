//! How good predictions are. Every score takes optional row weights.

mod classification;
mod regression;

use serde::{Deserialize, Serialize};

pub use classification::{ClassScores, confusion, likeliest, roc_auc};
pub use regression::ValueScores;

/// The scores that suit a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scores {
    Classification(ClassScores),
    /// One entry per target.
    Regression(Vec<ValueScores>),
}

fn weight_of(weights: Option<&[f64]>, row: usize) -> f64 {
    weights.map_or(1.0, |weights| weights[row])
}

/// The weighted mean of `value(row)` over `rows` rows.
fn mean(rows: usize, weights: Option<&[f64]>, value: impl Fn(usize) -> f64) -> f64 {
    let total: f64 = (0..rows).map(|row| weight_of(weights, row)).sum();
    (0..rows).map(|row| weight_of(weights, row) * value(row)).sum::<f64>() / total
}
