//! What a user can change in a recipe.

use serde::{Deserialize, Serialize};

use super::{EnsembleError, Goal, Plan, Problem, Result};
use crate::encoder::Layout;
use crate::{Activation, Start};

/// A recipe, and the parts of it to override.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub recipe: Recipe,
    pub effort: Effort,
    pub hidden: Option<Vec<usize>>,
    pub activation: Option<Activation>,
    pub loss: Option<LossKind>,
    pub optimizer: Option<OptimizerKind>,
    pub learning_rate: Option<f64>,
    pub epochs: Option<usize>,
    pub batch_size: Option<BatchSize>,
    pub weight_decay: Option<f64>,
    pub dropout: Option<f64>,
    /// Starting weights have this deviation, divided by `√fan_in`.
    pub init_scale: Option<f64>,
    pub members: Option<usize>,
    /// Stops a member after this many epochs without a better validation loss.
    pub patience: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recipe {
    /// An ensemble that needs no tuning.
    #[default]
    Auto,
    /// One textbook network on standardised inputs, with nothing added.
    Plain,
}

/// How much time the automatic recipe spends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effort {
    Quick,
    #[default]
    Normal,
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LossKind {
    CrossEntropy,
    /// For classes, on a sigmoid output per class.
    Squared,
    /// Turns linear at one standard deviation of the target.
    Huber,
    Poisson,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OptimizerKind {
    Sgd,
    Momentum,
    Nesterov,
    Adam,
    AdamW,
    Lbfgs,
    /// Levenberg–Marquardt.
    Lm,
    /// Levenberg–Marquardt with Bayesian regularisation.
    Bayes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BatchSize {
    Full,
    #[serde(untagged)]
    Rows(usize),
}

impl Options {
    pub const MOST_MEMBERS: usize = 100;

    /// How many networks are trained on a table of this many rows.
    pub fn members(&self, rows: usize) -> usize {
        self.members.unwrap_or_else(|| self.variants(rows).len() * self.members_per_variant(rows))
    }

    /// Whether the automatic recipe has a free hand, and so may choose a linear model.
    pub fn is_untouched(&self) -> bool {
        *self == Self { effort: self.effort, ..Self::default() }
    }

    /// Whether members want validation rows, to go back in the end to the epoch that did best on them.
    pub fn keeps_best_epoch(&self) -> bool {
        self.recipe == Recipe::Auto || self.patience.is_some()
    }

    /// Refuses what would be wrong on any table.
    pub fn check(&self) -> Result<()> {
        let refuse = |problem: String| Err(EnsembleError::Setting(problem));
        if self.members.is_some_and(|members| !(1..=Self::MOST_MEMBERS).contains(&members)) {
            return refuse(format!("the number of members must be from 1 to {}", Self::MOST_MEMBERS));
        }
        let sets_steps = self.learning_rate.is_some() || matches!(self.batch_size, Some(BatchSize::Rows(_)));
        let finds_steps =
            matches!(self.optimizer, Some(OptimizerKind::Lbfgs | OptimizerKind::Lm | OptimizerKind::Bayes));
        if finds_steps && sets_steps {
            return refuse(
                "L-BFGS and Levenberg–Marquardt find their own steps on all rows, and take no learning rate or batch size"
                    .into(),
            );
        }
        if self.optimizer == Some(OptimizerKind::Bayes) && self.weight_decay.is_some() {
            return refuse("bayes estimates the weight decay itself; to give one, use the optimizer lm".into());
        }
        if self.recipe == Recipe::Plain && self.effort != Effort::Normal {
            return refuse("effort is for the recipe auto; the recipe plain is always one network".into());
        }
        let smallest = Problem {
            x: ndarray::Array2::zeros((1, 1)),
            y: ndarray::Array2::zeros((1, 1)),
            weights: None,
            layout: Layout { numbers: 1, ..Layout::default() },
            goal: if self.loss == Some(LossKind::CrossEntropy) { Goal::Classes(2) } else { Goal::Values(1) },
        };
        let plan = &Plan::all(&smallest, &[super::Split::at(1, 2)], self, 0)?[0];
        if let Start::Normal { scale } | Start::QuietOutput { scale, .. } = plan.start
            && !(scale.is_finite() && scale >= 0.0)
        {
            return refuse(format!("the scale of the starting weights must be zero or more, but it is {scale}"));
        }
        plan.training.optimizer.check_size(plan.architecture.parameters()?)?;
        Ok(plan.training.check()?)
    }
}
