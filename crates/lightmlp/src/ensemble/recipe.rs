//! The defaults: what each member is when no option says otherwise.

use super::{Goal, Plan, Problem, Recipe};
use crate::train::{Decay, Optimizer, RateFactors, Schedule, Training};
use crate::{Activation, Architecture, Embedding, Start};

/// Each member holds out one of this many folds.
pub const FOLDS: usize = 5;

impl Recipe {
    pub(super) fn members(self) -> usize {
        match self {
            Self::Auto => FOLDS,
            Self::Plain => 1,
        }
    }

    /// A member's plan, before the options have their say.
    pub(super) fn plan(self, problem: &Problem) -> Plan {
        match self {
            Self::Auto => auto(problem),
            Self::Plain => plain(problem),
        }
    }

    /// The number of epochs, once the size of a batch is settled.
    pub(super) fn epochs(self, steps_per_epoch: usize) -> usize {
        match self {
            Self::Auto => 1000_usize.div_ceil(steps_per_epoch).max(48),
            Self::Plain => 200,
        }
    }
}

/// After RealMLP (arXiv 2407.04491), with a smaller network and fewer epochs.
fn auto(Problem { layout, goal, .. }: &Problem) -> Plan {
    let embedding = Embedding {
        numbers: layout.numbers,
        flags: layout.flags,
        levels: layout.levels.clone(),
        waves: 8,
        mixed: 3,
        frequency: 0.1,
        most_one_hot: 32,
        vector: 8,
        scaled: true,
    };
    let training = Training {
        optimizer: Optimizer::Adam { beta1: 0.9, beta2: 0.95, epsilon: 1e-8 },
        learning_rate: if matches!(goal, Goal::Classes(_)) { 0.06 } else { 0.12 },
        schedule: Schedule::Cosine { warm_up: 0.05 },
        rate_factors: RateFactors { by_fan_in: true, biases: 0.1, waves: 0.1, vectors: 1.0, scales: 6.0 },
        batch_size: Some(128),
        whole_batches: true,
        weight_decay: 0.02,
        decay: Decay::Decoupled,
        dropout: 0.1,
        fade: true,
        ..Training::default()
    };
    let widths = [layout.width(), 128, 128, goal.units()];
    let architecture = Architecture::new(&widths, Activation::Relu, goal.usual_loss()).embedded(embedding);
    Plan { architecture, start: Start::QuietOutput { scale: 1.4, biases: 0.3 }, training }
}

/// One textbook network.
fn plain(Problem { layout, goal, .. }: &Problem) -> Plan {
    let mut architecture = Architecture::new(&[layout.width(), 100, goal.units()], Activation::Relu, goal.usual_loss());
    if !layout.levels.is_empty() {
        // With more levels than this, one-hot columns would make the time grow as rows × levels.
        let one_hot = Embedding::one_hot(layout.numbers, layout.flags, layout.levels.clone());
        architecture = architecture.embedded(Embedding { most_one_hot: 256, vector: 16, ..one_hot });
    }
    Plan { architecture, start: Start::Glorot, training: Training::default() }
}
