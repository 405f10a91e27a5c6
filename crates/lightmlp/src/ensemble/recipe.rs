//! The defaults: what each member is when no option says otherwise. `docs/accuracy.md` says what each part is worth.

use super::whitening::Whitening;
use super::{Effort, Goal, OptimizerKind, Options, Plan, Problem, Recipe};
use crate::Activation::{self, Gelu, Relu};
use crate::train::{Decay, Optimizer, RateFactors, Schedule, Training};
use crate::{Architecture, Embedding, Start};

/// Rows are validated in this many folds, unless the effort is the best.
pub const FOLDS: usize = 5;
/// From this many rows on, a small share is enough to validate on, and each variant has one member.
pub const MANY_ROWS: usize = 200_000;
/// Below this many rows a fold is too small to choose an epoch by, and linear models can add to the blend.
pub(super) const FEW_ROWS: usize = 600;
const LEVELS_PER_BATCH_ROW: usize = 100;

/// A way to build and train a member. Tables differ in which suits them, and their mistakes partly cancel.
#[derive(Clone, Copy, Debug)]
pub(super) enum Variant {
    Network(Shape),
    /// Ridge or logistic regression.
    Linear {
        penalty: f64,
    },
    /// One textbook network.
    Plain,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    hidden: &'static [usize],
    activation: Activation,
    /// The deviation of the waves' starting frequencies, or 0 for no waves.
    frequency: f64,
    whitened: bool,
    dropout: f64,
    decay: f64,
    /// Whether decay and dropout fade out, so that the network ends by fitting closely.
    fade: bool,
    /// Factors on the learning rate and on the length of training.
    rate: f64,
    length: f64,
}

/// Gentle curves, as most tables have.
const SMOOTH: Shape = Shape {
    hidden: &[64, 64],
    activation: Gelu,
    frequency: 0.5,
    whitened: true,
    dropout: 0.0,
    decay: 0.06,
    fade: true,
    rate: 1.0,
    length: 0.5,
};
/// Steps and spikes in single columns, where trees do well.
const JAGGED: Shape =
    Shape { hidden: &[64, 64, 64], frequency: 1.5, dropout: 0.05, decay: 0.05, length: 0.8, ..SMOOTH };
/// Many columns that each say a little.
const WIDE: Shape = Shape { hidden: &[256], activation: Relu, frequency: 0.0, dropout: 0.2, ..SMOOTH };
/// A weak signal in much noise, or in few rows.
const CAUTIOUS: Shape =
    Shape { frequency: 0.05, whitened: false, decay: 0.3, fade: false, rate: 0.35, length: 0.4, ..SMOOTH };
/// Larger, for tables with much to learn.
const LARGE: Shape =
    Shape { hidden: &[128, 128, 128], activation: Relu, frequency: 1.0, dropout: 0.05, length: 1.0, ..SMOOTH };

impl Effort {
    fn shapes(self, rows: usize) -> Vec<Shape> {
        let longer = |shape: Shape| Shape { length: 2.0 * shape.length, ..shape };
        match self {
            Self::Quick => vec![SMOOTH],
            Self::Normal if rows < FEW_ROWS => vec![SMOOTH, JAGGED, WIDE, CAUTIOUS],
            Self::Normal => vec![SMOOTH, JAGGED, WIDE],
            Self::Best => [SMOOTH, JAGGED, WIDE, CAUTIOUS].map(longer).into_iter().chain([LARGE]).collect(),
        }
    }
}

impl Options {
    /// The variants for a table of this many rows. A user who shapes the network gets that one alone.
    pub(super) fn variants(&self, rows: usize) -> Vec<Variant> {
        if self.recipe == Recipe::Plain {
            return vec![Variant::Plain];
        }
        if self.hidden.is_some() || self.optimizer.is_some() {
            return vec![Variant::Network(Shape { hidden: &[128, 128], frequency: SMOOTH.frequency, ..LARGE })];
        }
        let linear = [0.3, 10.0].map(|penalty| Variant::Linear { penalty });
        let linear = linear.into_iter().filter(|_| self.is_untouched() && rows < FEW_ROWS);
        self.effort.shapes(rows).into_iter().map(Variant::Network).chain(linear).collect()
    }

    /// Each member of a variant holds out one of this many folds. With more, each learns from more of the rows.
    pub fn folds(&self) -> usize {
        if self.effort == Effort::Best { 2 * FOLDS } else { FOLDS }
    }

    /// How many members each variant has, unless their number is given.
    pub(super) fn members_per_variant(&self, rows: usize) -> usize {
        if self.recipe == Recipe::Plain || rows >= MANY_ROWS { 1 } else { self.folds() }
    }
}

impl Variant {
    /// A member's plan for training on this many rows, before the options have their say.
    pub fn plan(self, problem: &Problem, variant: usize, rows: usize, options: &Options) -> Plan {
        match self {
            Self::Network(_) if matches!(options.optimizer, Some(OptimizerKind::Lm | OptimizerKind::Bayes)) => {
                plain(problem, &[20], Activation::Tanh)
            }
            Self::Network(shape) => Plan { variant, ..network(problem, shape, rows) },
            Self::Linear { penalty } => linear(problem, variant, penalty, 40),
            Self::Plain => plain(problem, &[100], Relu),
        }
    }
}

/// After RealMLP (arXiv 2407.04491), with a smaller network and fewer epochs.
fn network(Problem { x, layout, goal, .. }: &Problem, shape: Shape, rows: usize) -> Plan {
    let has_waves = shape.frequency > 0.0;
    let embedding = Embedding {
        waves: if has_waves { 8 } else { 0 },
        mixed: if has_waves { 3 } else { 0 },
        frequency: shape.frequency,
        most_one_hot: 32,
        vector: 8,
        scaled: true,
        ..Embedding::one_hot(layout.numbers, layout.flags, layout.levels.clone())
    };
    let rate = if matches!(goal, Goal::Classes(_)) { 0.12 } else { 0.24 };
    let shape = match x.nrows() {
        // With no early stopping to save it, a network must not learn a few rows by heart.
        ..FEW_ROWS => Shape { rate: shape.rate.min(0.3), ..shape },
        // Many rows need little decay. There are few members, and each stops by itself once epochs no longer pay.
        MANY_ROWS.. => {
            Shape { rate: shape.rate.min(0.3), decay: 0.1 * shape.decay, length: 3.0 * shape.length, ..shape }
        }
        _ => shape,
    };
    // Every step updates the vectors of all levels. With very many, only larger batches keep that cost per row flat.
    let batch = (1 << ((rows as f64).log2() / 2.0).round() as u32).clamp(32, 512);
    let batch = (layout.levels.iter().sum::<usize>() / LEVELS_PER_BATCH_ROW).max(batch);
    let training = Training {
        optimizer: Optimizer::Adam { beta1: 0.9, beta2: 0.95, epsilon: 1e-8 },
        learning_rate: rate * shape.rate,
        schedule: Schedule::Cosine { warm_up: 0.05 },
        rate_factors: RateFactors { by_fan_in: true, biases: 0.1, waves: 0.1, vectors: 1.0, scales: 12.0 },
        epochs: (300.0 * shape.length / (rows as f64).powf(0.25)).ceil() as usize,
        batch_size: Some(batch),
        whole_batches: true,
        weight_decay: shape.decay,
        decay: Decay::Decoupled,
        dropout: shape.dropout,
        fade: shape.fade,
        ..Training::default()
    };
    let widths = [&[layout.width()], shape.hidden, &[goal.units()]].concat();
    Plan {
        architecture: Architecture::new(&widths, shape.activation, goal.usual_loss()).embedded(embedding),
        start: Start::QuietOutput { scale: 1.4, biases: 0.3 },
        training,
        whitened: shape.whitened && Whitening::suits(layout.numbers),
        variant: 0,
    }
}

/// A network with nothing added.
fn plain(Problem { layout, goal, .. }: &Problem, hidden: &[usize], activation: Activation) -> Plan {
    let widths = [&[layout.width()], hidden, &[goal.units()]].concat();
    let mut architecture = Architecture::new(&widths, activation, goal.usual_loss());
    if !layout.levels.is_empty() {
        // With more levels than this, one-hot columns would make the time grow as rows × levels.
        let one_hot = Embedding::one_hot(layout.numbers, layout.flags, layout.levels.clone());
        architecture = architecture.embedded(Embedding { most_one_hot: 256, vector: 16, ..one_hot });
    }
    Plan { architecture, start: Start::Glorot, training: Training::default(), whitened: false, variant: 0 }
}

/// Ridge or logistic regression, by L-BFGS.
pub(super) fn linear(Problem { layout, goal, .. }: &Problem, variant: usize, penalty: f64, iterations: usize) -> Plan {
    let one_hot = Embedding::one_hot(layout.numbers, layout.flags, layout.levels.clone());
    // A vector per level, then a linear layer, is still linear, and costs nothing for each further level.
    let embedding = Embedding { most_one_hot: 64, vector: goal.units().min(16), ..one_hot };
    let widths = [layout.width(), goal.units()];
    let training = Training {
        optimizer: Optimizer::Lbfgs { memory: 10, tolerance: 1e-6 },
        epochs: iterations,
        weight_decay: penalty,
        decay: Decay::PenaltyPerRow,
        ..Training::default()
    };
    let architecture = Architecture::new(&widths, Activation::Identity, goal.usual_loss()).embedded(embedding);
    Plan { architecture, start: Start::Normal { scale: 0.1 }, training, whitened: false, variant }
}
