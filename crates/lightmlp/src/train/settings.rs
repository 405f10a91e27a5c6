//! How a network is trained.

use serde::{Deserialize, Serialize};

use super::Schedule;
use crate::network::{NetworkError, error::require};

/// The rule that turns gradients into steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimizer {
    /// Gradient descent, with momentum unless that is 0.
    Sgd { momentum: f64, nesterov: bool },
    /// Adam, in the form whose `epsilon` is added before the bias correction. With [`Decay::Decoupled`] it is AdamW.
    Adam { beta1: f64, beta2: f64, epsilon: f64 },
    /// L-BFGS on all rows, with a line search; an epoch is one iteration. It ends when no part of the gradient exceeds
    /// `tolerance`, or the loss no longer falls. It takes no learning rate, batch size or dropout.
    Lbfgs { memory: usize, tolerance: f64 },
    /// Levenberg–Marquardt, for networks of up to [`Optimizer::MOST_FOR_MARQUARDT`] parameters; otherwise as L-BFGS.
    /// If `bayesian`, it estimates the weight decay from the data and ignores any that is given.
    LevenbergMarquardt { bayesian: bool, tolerance: f64 },
}

impl Optimizer {
    /// A rate at which plain descent usually does well.
    pub(crate) const DESCENT_RATE: f64 = 0.1;
    /// The same with momentum, which makes steps ten times as long. At twice this, a skewed target can diverge.
    pub(crate) const MOMENTUM_RATE: f64 = 0.01;

    pub const DESCENT: Self = Self::Sgd { momentum: 0.0, nesterov: false };
    pub const MOMENTUM: Self = Self::Sgd { momentum: 0.9, nesterov: false };
    pub const NESTEROV: Self = Self::Sgd { momentum: 0.9, nesterov: true };
    pub const ADAM: Self = Self::Adam { beta1: 0.9, beta2: 0.999, epsilon: 1e-8 };
    pub const LBFGS: Self = Self::Lbfgs { memory: 10, tolerance: 1e-6 };
    pub const LEVENBERG_MARQUARDT: Self = Self::LevenbergMarquardt { bayesian: false, tolerance: 1e-10 };
    pub const BAYESIAN: Self = Self::LevenbergMarquardt { bayesian: true, tolerance: 1e-10 };

    /// Levenberg–Marquardt's memory grows with the square of the parameters, and its time with their cube.
    pub const MOST_FOR_MARQUARDT: usize = 3000;

    /// Refuses a network that is too large for it.
    pub fn check_size(self, parameters: usize) -> Result<(), NetworkError> {
        let fits = parameters <= Self::MOST_FOR_MARQUARDT || !matches!(self, Self::LevenbergMarquardt { .. });
        let allowed = "at most 3,000 for Levenberg–Marquardt (use fewer hidden units, or L-BFGS or Adam)";
        require(fits, "the number of parameters", allowed, parameters)
    }

    /// Whether each step looks at all rows and finds its own length.
    pub fn is_second_order(self) -> bool {
        !matches!(self, Self::Sgd { .. } | Self::Adam { .. })
    }
}

/// What a weight decay of `λ` means. Biases never decay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decay {
    /// Adds `½·λ·‖W‖²` to the objective.
    Penalty,
    /// Adds `½·λ·‖W‖²` divided by the batch's total weight, as scikit-learn does.
    PenaltyPerRow,
    /// Shrinks the weights by `rate·λ` at each step, outside the optimiser, as AdamW does.
    Decoupled,
}

/// Factors on the learning rate, by kind of parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RateFactors {
    /// Divides each layer's rate for its weights by `√fan_in`, so that one rate suits every width.
    pub by_fan_in: bool,
    pub biases: f64,
    pub waves: f64,
    pub vectors: f64,
    pub scales: f64,
}

impl Default for RateFactors {
    fn default() -> Self {
        Self { by_fan_in: false, biases: 1.0, waves: 1.0, vectors: 1.0, scales: 1.0 }
    }
}

/// Watches the validation loss after each epoch (the training loss if there is none), and in the end restores the
/// best weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlyStopping {
    /// Stops after this many epochs in a row that were not better.
    pub patience: usize,
    /// An epoch is better when its loss is under the best by more than this.
    pub min_delta: f64,
}

/// The defaults are Adam at 0.001 for 200 epochs, in shuffled batches of 200, with nothing added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub optimizer: Optimizer,
    pub learning_rate: f64,
    pub schedule: Schedule,
    pub rate_factors: RateFactors,
    pub epochs: usize,
    /// `None` is the full batch.
    pub batch_size: Option<usize>,
    /// Leaves out the rows that would make a short last batch. They differ from epoch to epoch.
    pub whole_batches: bool,
    pub weight_decay: f64,
    pub decay: Decay,
    /// The chance that a hidden unit is dropped.
    pub dropout: f64,
    /// Fades weight decay and dropout to zero over the second half of training.
    pub fade: bool,
    pub early_stopping: Option<EarlyStopping>,
    /// When patience runs out, goes on for this many epochs while the rate falls to zero. A high rate's noise may have
    /// been all that kept the loss up.
    pub cool_down: usize,
    /// Seeds the order of rows and the dropout masks.
    pub seed: u64,
    /// At most this many; 0 is all cores. The result does not depend on it, so it is not stored.
    #[serde(skip)]
    pub threads: usize,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            optimizer: Optimizer::ADAM,
            learning_rate: 1e-3,
            schedule: Schedule::Constant,
            rate_factors: RateFactors::default(),
            epochs: 200,
            batch_size: Some(200),
            whole_batches: false,
            weight_decay: 0.0,
            decay: Decay::Penalty,
            dropout: 0.0,
            fade: false,
            early_stopping: None,
            cool_down: 0,
            seed: 0,
            threads: 0,
        }
    }
}

impl Training {
    /// The textbook's full-batch gradient descent.
    pub fn descent(learning_rate: f64, steps: usize) -> Self {
        Self { optimizer: Optimizer::DESCENT, learning_rate, epochs: steps, batch_size: None, ..Self::default() }
    }

    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), NetworkError> {
        let fraction = |name, value: f64| require((0.0..1.0).contains(&value), name, "at least 0 and below 1", value);
        let not_negative = |name, value: f64| require(value >= 0.0 && value.is_finite(), name, "zero or more", value);
        let positive = |name, value: f64| require(value > 0.0 && value.is_finite(), name, "positive", value);
        match self.optimizer {
            Optimizer::Sgd { momentum, .. } => {
                require((0.0..=1.0).contains(&momentum), "the momentum", "from 0 to 1", momentum)?;
            }
            Optimizer::Adam { beta1, beta2, epsilon } => {
                fraction("Adam's beta1", beta1)?;
                fraction("Adam's beta2", beta2)?;
                positive("Adam's epsilon", epsilon)?;
            }
            Optimizer::Lbfgs { memory, tolerance } => {
                positive("the memory of L-BFGS", memory as f64)?;
                not_negative("the tolerance", tolerance)?;
            }
            Optimizer::LevenbergMarquardt { tolerance, .. } => not_negative("the tolerance", tolerance)?,
        }
        if self.optimizer.is_second_order() {
            require(self.dropout == 0.0, "dropout", "0 for an optimiser that finds its own steps", self.dropout)?;
            let penalised = self.decay != Decay::Decoupled || self.weight_decay == 0.0;
            require(
                penalised,
                "decoupled weight decay",
                "0 for an optimiser that finds its own steps",
                self.weight_decay,
            )?;
        }
        positive("the learning rate", self.learning_rate)?;
        self.schedule.check()?;
        let RateFactors { biases, waves, vectors, scales, .. } = self.rate_factors;
        [biases, waves, vectors, scales].into_iter().try_for_each(|factor| not_negative("a rate factor", factor))?;
        positive("the number of epochs", self.epochs as f64)?;
        positive("the batch size", self.batch_size.unwrap_or(1) as f64)?;
        not_negative("the weight decay", self.weight_decay)?;
        fraction("dropout", self.dropout)?;
        self.early_stopping.map_or(Ok(()), |EarlyStopping { patience, min_delta }| {
            positive("the patience", patience as f64)?;
            not_negative("the least improvement", min_delta)
        })
    }

    /// Rows in a batch, of `rows` in all.
    pub fn batch_rows(&self, rows: usize) -> usize {
        self.batch_size.filter(|_| !self.optimizer.is_second_order()).map_or(rows, |batch| batch.min(rows)).max(1)
    }

    /// Steps in an epoch over `rows` rows.
    pub fn steps_per_epoch(&self, rows: usize) -> usize {
        if self.whole_batches { rows / self.batch_rows(rows) } else { rows.div_ceil(self.batch_rows(rows)) }
    }

    /// The `λ` of the `½·λ·‖W‖²` in the objective, for a batch of this total weight.
    pub(super) fn penalty(&self, weight: f64) -> f64 {
        match self.decay {
            Decay::Penalty => self.weight_decay,
            Decay::PenaltyPerRow => self.weight_decay / weight,
            Decay::Decoupled => 0.0,
        }
    }
}
