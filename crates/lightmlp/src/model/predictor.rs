//! The part of a model that maps an encoded matrix to outputs.

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use super::{ModelError, Result};
use crate::classical::{self, Basis, LeastSquares, LinearModel, Perceptron, PerceptronRule};
use crate::encoder::Layout;
use crate::ensemble::{Ensemble, Goal, Problem, Tensors};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Predictor {
    Mlp(Ensemble),
    Perceptron(Perceptron),
    Linear(LinearModel),
}

impl Predictor {
    /// Rows × classes, highest for the predicted one; or rows × targets, in the unit of training.
    pub fn predict(&self, x: ArrayView2<f32>) -> Result<Array2<f64>> {
        Ok(match self {
            Self::Mlp(ensemble) => ensemble.predict(x)?,
            Self::Linear(model) => model.predict(x.mapv(f64::from).view())?,
            Self::Perceptron(model) => match model.scores(x.mapv(f64::from).view())? {
                scores if scores.ncols() == 1 => concatenate![Axis(1), -&scores, scores],
                scores => scores,
            },
        })
    }

    /// Whether its outputs for classes are probabilities, and not only scores to rank by.
    pub fn gives_probabilities(&self) -> bool {
        matches!(self, Self::Mlp(_))
    }

    pub(super) fn perceptron(problem: &Problem, rows: &[usize], epochs: Option<usize>, seed: u64) -> Result<Self> {
        let (x, layout, weights) = inputs(problem, rows);
        let usual = PerceptronRule::default();
        let rule = PerceptronRule { epochs: epochs.unwrap_or(usual.epochs), shuffle: Some(seed), layout, ..usual };
        let classes: Vec<_> = rows.iter().map(|&row| problem.y[[row, 0]] as usize).collect();
        Ok(Self::Perceptron(rule.fit(x.view(), &classes, weights.as_deref())?))
    }

    pub(super) fn linear(problem: &Problem, rows: &[usize], basis: Basis, ridge: f64, seed: u64) -> Result<Self> {
        let (x, layout, weights) = inputs(problem, rows);
        let y = problem.goal.one_hot(problem.y.select(Axis(0), rows)).mapv(f64::from);
        Ok(Self::Linear(LeastSquares { basis, ridge, layout, seed }.fit(x.view(), y.view(), weights.as_deref())?))
    }

    pub(super) fn restore(&mut self, tensors: Tensors, layout: &Layout, goal: Goal) -> Result<()> {
        let suits = match self {
            Self::Mlp(ensemble) => return Ok(ensemble.restore(tensors, layout, goal)?),
            Self::Perceptron(model) => model.suits(&classical_layout(layout)),
            Self::Linear(model) => model.suits(&classical_layout(layout)),
        };
        if !suits {
            return Err(ModelError::Unsound("its inputs do not suit the columns".into()));
        }
        // These check their own shapes whenever they predict.
        let outputs = self.predict(Array2::zeros((1, layout.width())).view())?.ncols();
        if outputs != goal.outputs() {
            return Err(ModelError::Unsound(format!("it has {outputs} outputs, and its target {}", goal.outputs())));
        }
        Ok(())
    }
}

fn inputs(problem: &Problem, rows: &[usize]) -> (Array2<f64>, classical::Layout, Option<Vec<f64>>) {
    let Problem { x, layout, weights, .. } = problem;
    (
        Array2::from_shape_fn((rows.len(), x.ncols()), |(row, column)| x[[rows[row], column]].into()),
        classical_layout(layout),
        weights.as_ref().map(|weights| rows.iter().map(|&row| weights[row].into()).collect()),
    )
}

fn classical_layout(layout: &Layout) -> classical::Layout {
    classical::Layout { flags: layout.flags, levels: layout.levels.clone() }
}
