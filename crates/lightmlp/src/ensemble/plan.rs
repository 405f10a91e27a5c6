//! One member's architecture and training: the recipe's, with the options laid over it.

use serde::{Deserialize, Serialize};

use super::{BatchSize, EnsembleError, Goal, LossKind, OptimizerKind, Options, Problem, Recipe, Result, Split};
use crate::train::{Decay, EarlyStopping, Optimizer, RateFactors, Training};
use crate::{Architecture, Loss, Start};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub architecture: Architecture,
    pub start: Start,
    /// Its seed also draws the starting weights.
    pub training: Training,
}

impl Plan {
    pub(super) fn new(problem: &Problem, split: &Split, options: &Options, seed: u64) -> Result<Self> {
        let Self { mut architecture, mut start, mut training } = options.recipe.plan(problem);
        set(&mut architecture.hidden, options.hidden.clone());
        set(&mut architecture.activation, options.activation);
        set(&mut architecture.loss, options.loss.map(|kind| loss(kind, problem.goal)).transpose()?);
        if let Some(scale) = options.init_scale {
            start = if let Start::QuietOutput { biases, .. } = start {
                Start::QuietOutput { scale, biases }
            } else {
                Start::Normal { scale }
            };
        }

        if let Some(kind) = options.optimizer {
            change_optimizer(&mut training, kind, options);
        }
        set(&mut training.learning_rate, options.learning_rate);
        set(&mut training.weight_decay, options.weight_decay);
        set(&mut training.dropout, options.dropout);
        match options.batch_size {
            Some(BatchSize::Full) => training.batch_size = None,
            Some(BatchSize::Rows(rows)) => training.batch_size = Some(rows),
            None => {}
        }
        training.epochs = options.epochs.unwrap_or(options.recipe.epochs(training.steps_per_epoch(split.train.len())));
        // Without validation rows there is no best epoch, and training goes on to the last.
        training.early_stopping = (options.keeps_best_epoch() && !split.held_out.is_empty())
            .then_some(EarlyStopping { patience: options.patience.unwrap_or(training.epochs), min_delta: 0.0 });
        training.seed = seed;
        Ok(Self { architecture, start, training })
    }

    /// Roughly the bytes that training this member takes, and then storing it.
    pub(super) fn memory(&self, rows: usize) -> Result<u64> {
        // The weights, the best weights, a gradient, and a copy on the way to the file.
        let copies = 4 + match self.training.optimizer {
            Optimizer::Lbfgs { memory, .. } => 2 * memory as u64 + 2,
            _ => 2,
        };
        let parameters = self.architecture.parameters()? as u64;
        let units = self.architecture.widths().iter().sum::<usize>() as u64;
        // A tile keeps each unit's value and slope for its rows.
        let tile_rows = self.training.batch_rows(rows).clamp(256, 1024) as u64;
        Ok(size_of::<f32>() as u64 * (copies * parameters + 2 * tile_rows * units))
    }
}

fn set<T>(part: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *part = given;
    }
}

fn loss(kind: LossKind, goal: Goal) -> Result<Loss> {
    let refuse = |problem: &str| Err(EnsembleError::Setting(problem.to_owned()));
    match (kind, goal) {
        (LossKind::CrossEntropy, Goal::Classes(_)) | (LossKind::Squared, Goal::Values(_)) => Ok(goal.usual_loss()),
        (LossKind::Squared, Goal::Classes(_)) => Ok(Loss::SquaredSigmoid),
        (LossKind::Huber, Goal::Values(_)) => Ok(Loss::Huber { delta: 1.0 }),
        (LossKind::Poisson, Goal::Values(_)) => Ok(Loss::Poisson),
        (_, Goal::Classes(_)) => refuse("that loss is for numbers, and the target has classes; try --task regression"),
        (_, Goal::Values(_)) => {
            refuse("that loss is for classes, and the target is a number; try --task classification")
        }
    }
}

/// Another optimiser brings the rate and the decay that suit it, where the recipe's were chosen for Adam.
fn change_optimizer(training: &mut Training, kind: OptimizerKind, options: &Options) {
    let (optimizer, rate) = match kind {
        OptimizerKind::Adam if options.weight_decay.is_some() => return training.decay = Decay::Penalty,
        OptimizerKind::Adam => return,
        OptimizerKind::AdamW => {
            training.decay = Decay::Decoupled;
            return training.weight_decay = training.weight_decay.max(0.01);
        }
        OptimizerKind::Sgd => (Optimizer::DESCENT, 0.1),
        OptimizerKind::Momentum => (Optimizer::MOMENTUM, 0.02),
        OptimizerKind::Nesterov => (Optimizer::NESTEROV, 0.02),
        OptimizerKind::Lbfgs => (Optimizer::LBFGS, 1.0),
    };
    (training.optimizer, training.learning_rate, training.decay) = (optimizer, rate, Decay::Penalty);
    training.rate_factors = RateFactors::default();
    training.weight_decay = if options.recipe == Recipe::Auto { 1e-4 } else { 0.0 };
    if optimizer.is_second_order() {
        (training.dropout, training.batch_size) = (0.0, None);
    }
}
