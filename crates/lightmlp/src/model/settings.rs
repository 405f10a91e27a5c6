//! What to fit. Only the target has no default.

use serde::{Deserialize, Serialize};

use super::{ModelError, Result};
use crate::classical::Basis;
use crate::encoder::{Roles, Scaling};
use crate::ensemble::{Options, Recipe};

/// Everything, besides the table, that decides a model's bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub roles: Roles,
    pub method: Method,
    pub class_weights: ClassWeights,
    /// The share of the rows to hold out; 0 trains on all of them. `None` leaves it to the method.
    pub validation: Option<f64>,
    pub seed: u64,
}

/// The kind of model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// One or more multilayer perceptrons.
    Mlp(Options),
    /// The step perceptron, for classes.
    Perceptron { epochs: Option<usize> },
    /// Least squares on fixed basis functions.
    Linear { basis: Basis, ridge: f64 },
}

/// How much each class's rows count in training, on top of their own weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassWeights {
    /// Every row counts alike.
    #[default]
    None,
    /// Every class counts alike, however rare.
    Balanced,
    /// A factor per label; 1 for those not named.
    Given(Vec<(String, f64)>),
}

impl Default for Method {
    fn default() -> Self {
        Self::Mlp(Options::default())
    }
}

impl Settings {
    /// The defaults, for predicting the column `name`.
    pub fn target(name: impl Into<String>) -> Self {
        Self { roles: Roles::target(name), ..Self::default() }
    }

    /// Refuses what is wrong whatever the table, so that it need not be read first.
    pub fn check(&self) -> Result<()> {
        let refuse = |problem: &str| Err(ModelError::Setting(problem.to_owned()));
        if self.validation.is_some_and(|share| !(0.0..1.0).contains(&share)) {
            return refuse("the share of rows for --validation must be at least 0 and below 1");
        }
        if let ClassWeights::Given(weights) = &self.class_weights
            && !weights.iter().all(|(_, weight)| weight.is_finite() && *weight >= 0.0)
        {
            return refuse("class weights must be finite, and 0 or more");
        }
        match &self.method {
            Method::Mlp(options) if options.patience.is_some() && self.validation == Some(0.0) => {
                refuse("--patience watches the validation rows, and --validation 0 leaves none")
            }
            Method::Mlp(options) => Ok(options.check()?),
            Method::Perceptron { epochs: Some(0) } => refuse("--epochs must be at least 1"),
            Method::Linear { ridge, .. } if !(ridge.is_finite() && *ridge >= 0.0) => {
                refuse("--ridge must be finite, and 0 or more")
            }
            _ => Ok(()),
        }
    }
}

impl Method {
    pub(super) fn scaling(&self) -> Scaling {
        match self {
            Self::Mlp(options) if options.recipe == Recipe::Auto => Scaling::Robust,
            _ => Scaling::Standard,
        }
    }
}
