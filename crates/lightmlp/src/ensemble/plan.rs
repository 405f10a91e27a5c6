//! One member's architecture and training: the recipe's, with the options laid over it.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::recipe::{FEW_ROWS, MANY_ROWS, Variant};
use super::whitening::Whitening;
use super::{BatchSize, EnsembleError, Goal, LossKind, OptimizerKind, Options, Problem, Recipe, Result, Split};
use crate::engine::most_copies;
use crate::train::{Decay, EarlyStopping, Optimizer, RateFactors, Training};
use crate::{Architecture, Loss, Start};

/// However few the rows or large the batches, the automatic recipe takes this many steps.
const LEAST_STEPS: usize = 200;
/// On a large table an epoch is thousands of steps, and its validation loss is steady enough to stop on.
const WHEN_EPOCHS_NO_LONGER_PAY: EarlyStopping = EarlyStopping { patience: 2, min_delta: 3e-5 };

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub architecture: Architecture,
    pub start: Start,
    /// Its seed also draws the starting weights.
    pub training: Training,
    /// Whether it trains with whitened copies of the numbers, which are then folded into its first layer.
    pub whitened: bool,
    /// Members of one variant, numbered from 0, count alike in the blend.
    pub variant: usize,
}

impl Plan {
    /// A plan for each member. They take the `splits` in turn.
    pub fn all(problem: &Problem, splits: &[Split], options: &Options, seed: u64) -> Result<Vec<Self>> {
        let rows = problem.x.nrows();
        let (members, per_variant) = (options.members(rows), options.members_per_variant(rows));
        let mut variants = options.variants(rows);
        // Only held-out rows can tell whether a linear model is any good.
        let has_validation = splits.iter().any(|split| !split.held_out.is_empty());
        variants.retain(|variant| has_validation || !matches!(variant, Variant::Linear { .. }));
        variants.truncate((members / per_variant).max(1));

        let mut seeds = ChaCha8Rng::seed_from_u64(seed);
        seeds.set_stream(1);
        let plan = |(member, split): (usize, &Split)| {
            let index = member / per_variant % variants.len();
            let mut plan = variants[index].plan(problem, index, split.train.len(), options);
            // Seeds of 32 bits survive any reader of JSON.
            plan.training.seed = seeds.random::<u32>().into();
            if matches!(variants[index], Variant::Linear { .. }) {
                Ok(plan)
            } else {
                plan.with(options, problem, split)
            }
        };
        (0..members).zip(splits.iter().cycle()).map(plan).collect()
    }

    fn with(self, options: &Options, problem: &Problem, split: &Split) -> Result<Self> {
        let Self { mut architecture, mut start, mut training, .. } = self;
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
        let is_auto = options.recipe == Recipe::Auto;
        let least_epochs = if is_auto { LEAST_STEPS.div_ceil(training.steps_per_epoch(split.train.len())) } else { 0 };
        training.epochs = options.epochs.unwrap_or(training.epochs.max(least_epochs));
        // Without validation rows there is no best epoch, and training goes on to the last.
        if options.keeps_best_epoch() && !split.held_out.is_empty() {
            let is_free = options.patience.is_none() && options.epochs.is_none() && options.optimizer.is_none();
            let patience = options.patience.unwrap_or(training.epochs);
            (training.early_stopping, training.cool_down) = match problem.x.nrows() {
                ..FEW_ROWS if is_free => (None, 0),
                MANY_ROWS.. if is_free => (Some(WHEN_EPOCHS_NO_LONGER_PAY), 2),
                _ => (Some(EarlyStopping { patience, min_delta: 0.0 }), 0),
            };
        }
        Ok(Self { architecture, start, training, ..self })
    }

    pub(super) fn architecture_in_training(&self) -> Architecture {
        if self.whitened { Whitening::widen(&self.architecture) } else { self.architecture.clone() }
    }

    /// Roughly the bytes that training this member takes on so many threads, and then storing it.
    pub(super) fn memory(&self, rows: usize, threads: usize) -> Result<u64> {
        let parameters = self.architecture_in_training().parameters()?;
        self.training.optimizer.check_size(parameters)?;
        // The weights, the best weights, a gradient, and a copy on the way to the file.
        let copies = 4
            + most_copies(self.training.batch_rows(rows), threads) as u64
            + match self.training.optimizer {
                Optimizer::Lbfgs { memory, .. } => 2 * memory as u64 + 2,
                // The curvature and its factors, in `f64`.
                Optimizer::LevenbergMarquardt { .. } => 8 * parameters as u64,
                _ => 2,
            };
        let units = self.architecture.widths().iter().sum::<usize>() as u64;
        // A tile keeps each unit's value and slope for its rows.
        let tile_rows = self.training.batch_rows(rows).clamp(256, 1024) as u64;
        Ok(size_of::<f32>() as u64 * (copies * parameters as u64 + 2 * tile_rows * units))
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
        OptimizerKind::Sgd => (Optimizer::DESCENT, Optimizer::DESCENT_RATE),
        OptimizerKind::Momentum => (Optimizer::MOMENTUM, Optimizer::MOMENTUM_RATE),
        OptimizerKind::Nesterov => (Optimizer::NESTEROV, Optimizer::MOMENTUM_RATE),
        OptimizerKind::Lbfgs => (Optimizer::LBFGS, 1.0),
        OptimizerKind::Lm => (Optimizer::LEVENBERG_MARQUARDT, 1.0),
        OptimizerKind::Bayes => (Optimizer::BAYESIAN, 1.0),
    };
    (training.optimizer, training.learning_rate, training.decay) = (optimizer, rate, Decay::Penalty);
    training.rate_factors = RateFactors::default();
    let is_exact = matches!(optimizer, Optimizer::LevenbergMarquardt { .. });
    training.weight_decay = if options.recipe == Recipe::Auto && !is_exact { 1e-4 } else { 0.0 };
    if optimizer.is_second_order() {
        (training.dropout, training.batch_size) = (0.0, None);
    }
}
