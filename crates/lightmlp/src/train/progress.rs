//! How far training has come.

use serde::{Deserialize, Serialize};

use super::EarlyStopping;

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The last epoch is done.
    Epochs,
    /// Early stopping ran out of patience.
    Patience,
    /// The optimiser can get no lower.
    Converged,
}

/// The losses, epoch by epoch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The mean objective of the epoch's batches, each before its step; for a second-order optimiser, after it.
    pub training: Vec<f64>,
    /// The validation loss after the epoch. Empty without validation rows; `f64::MAX` where it was not finite.
    pub validation: Vec<f64>,
    /// With early stopping, how many epochs the best weights had been trained for.
    pub best_epoch: Option<usize>,
}

impl History {
    /// The watched loss at the best epoch.
    pub fn best_loss(&self) -> Option<f64> {
        self.watched().get(self.best_epoch?.checked_sub(1)?).copied()
    }

    fn watched(&self) -> &[f64] {
        if self.validation.is_empty() { &self.training } else { &self.validation }
    }

    /// Makes the last epoch the best if it is, and says whether it was.
    pub(super) fn improved(&mut self, stopping: EarlyStopping) -> bool {
        let last = self.watched().last().copied();
        let better = self.best_loss().zip(last).is_none_or(|(best, last)| last < best - stopping.min_delta);
        if better {
            self.best_epoch = Some(self.watched().len());
        }
        better
    }
}

/// What an observer sees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Steps taken.
    pub step: u64,
    /// Epochs done.
    pub epoch: usize,
    /// Steps taken in the current epoch.
    pub step_in_epoch: usize,
    /// The sum, over those steps, of the objective times the batch's rows.
    pub running_loss: f64,
    /// The epoch at which patience ran out, while the rate cools down.
    pub cooling_since: Option<usize>,
    pub history: History,
    pub stop: Option<Stop>,
}

impl Progress {
    /// Notes a step on so many rows, and returns whether the loss is still finite.
    pub(super) fn count_step(&mut self, objective: f64, rows: usize) -> bool {
        (self.step, self.step_in_epoch) = (self.step + 1, self.step_in_epoch + 1);
        self.running_loss += objective * rows as f64;
        self.running_loss.is_finite()
    }

    /// A factor on the rate, and on what fades, at this share of the epoch: 1, until it falls to 0 over the cool-down.
    pub(super) fn warmth(&self, share: f64, cool_down: usize) -> f64 {
        self.cooling_since
            .map_or(1.0, |since| 1.0 - (self.epoch.saturating_sub(since) as f64 + share) / cool_down as f64)
    }
}
