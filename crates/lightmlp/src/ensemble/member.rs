//! What is remembered of one member's training.

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::train::{History, Stop};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub plan: Plan,
    /// The factor on its logits in the blend.
    pub weight: f64,
    pub training_rows: usize,
    pub stop: Option<Stop>,
    /// The epoch, counted from 1, whose weights were kept.
    pub kept_epoch: usize,
    pub curve: Curve,
}

/// Losses over training. A long run is thinned, but keeps its first, best, worst and last epochs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// Counted from 1.
    pub epochs: Vec<usize>,
    /// The mean objective of the epoch's batches, with dropout on.
    pub training: Vec<f32>,
    /// Empty if no rows were held out.
    pub validation: Vec<f32>,
}

impl Curve {
    /// Keeps the model file small, and quick to load, however long training was.
    const POINTS: usize = 50;

    pub(super) fn new(history: &History) -> Self {
        let last = history.training.len();
        let worst = (1..=last).max_by(|a, b| history.training[a - 1].total_cmp(&history.training[b - 1]));
        let is_kept = |&epoch: &usize| {
            (epoch - 1) % last.div_ceil(Self::POINTS) == 0
                || [Some(last), history.best_epoch, worst].contains(&Some(epoch))
        };
        let epochs: Vec<usize> = (1..=last).filter(is_kept).collect();
        // JSON has no infinity.
        let thin = |losses: &[f64]| {
            epochs.iter().filter_map(|epoch| Some((*losses.get(epoch - 1)? as f32).min(f32::MAX))).collect()
        };
        Self { training: thin(&history.training), validation: thin(&history.validation), epochs }
    }
}
