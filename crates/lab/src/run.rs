//! Data, starts and training, as every experiment needs them.

use std::ops::ControlFlow;

use lightmlp::ndarray::{Array1, Array2, Axis};
use lightmlp::train::History;
use lightmlp::{Activation, Architecture, Dataset, Loss, Network, Start, Trainer, Training};

use crate::Result;

/// `None` stands for the stored starting weights, where an experiment has any.
#[derive(Clone, Copy, Debug)]
pub struct Seed(pub Option<u64>);

impl Seed {
    /// The seed of an experiment's `index`th draw. Neighbouring seeds share none.
    pub fn nth(self, index: u64) -> u64 {
        self.0.map_or(0, |seed| seed.wrapping_add(1)).wrapping_mul(1001).wrapping_add(index)
    }

    /// The `index`th random start: normal weights of deviation `scale / √fan_in`, and zero biases.
    pub fn start(self, architecture: &Architecture, scale: f64, index: u64) -> Result<Network<f64>> {
        Ok(Network::new(architecture.clone(), Start::Normal { scale }, self.nth(index))?)
    }

    /// A start whose biases are random too.
    pub fn any_network(self, architecture: &Architecture) -> Result<Network<f64>> {
        Ok(Network::new(architecture.clone(), Start::Glorot, self.nth(0))?)
    }
}

/// The shape of a network that tells two classes apart.
pub fn classifier(widths: &[usize], activation: Activation) -> Architecture {
    Architecture::new(widths, activation, Loss::BinaryCrossEntropy)
}

/// Inputs and targets, a row each.
#[derive(Clone, Debug)]
pub struct Data {
    pub x: Array2<f64>,
    pub y: Array2<f64>,
}

impl Data {
    /// With one target per row.
    pub fn new(x: Array2<f64>, targets: impl IntoIterator<Item = f64>) -> Self {
        Self { x, y: Array1::from_iter(targets).insert_axis(Axis(1)) }
    }

    /// A function at `count` even points from `-reach` to `reach`.
    pub fn of_function(reach: f64, count: usize, function: impl Fn(f64) -> f64) -> Self {
        let x = Array1::linspace(-reach, reach, count).insert_axis(Axis(1));
        Self { y: x.mapv(function), x }
    }

    pub fn set(&self) -> Result<Dataset<'_, f64>> {
        Ok(Dataset::new(self.x.view(), self.y.view())?)
    }

    /// The share of rows on which a two-class network is right.
    pub fn accuracy(&self, network: &Network<f64>) -> Result<f64> {
        Ok(self.correct(&network.predict(self.x.view())?) as f64 / self.y.len() as f64)
    }

    /// How many outputs lie on their target's side of ½.
    pub fn correct(&self, outputs: &Array2<f64>) -> usize {
        outputs.iter().zip(&self.y).filter(|&(&output, &target)| (output > 0.5) == (target > 0.5)).count()
    }

    pub fn fit(&self, start: Network<f64>, training: &Training) -> Result<Fit> {
        self.fit_watching(start, training, None)
    }

    fn fit_watching(&self, start: Network<f64>, training: &Training, validation: Option<&Data>) -> Result<Fit> {
        // The experiments themselves run side by side.
        let mut trainer = Trainer::new(start, Training { threads: 1, ..training.clone() })?;
        let (data, validation) = (self.set()?, validation.map(Data::set).transpose()?);
        trainer.fit(&data, validation.as_ref(), |_| ControlFlow::Continue(()))?;
        Ok(Fit { loss: trainer.objective(&data)?, history: trainer.history().clone(), network: trainer.into_network() })
    }
}

/// A start, settings and data.
#[derive(Clone, Debug)]
pub struct Run {
    pub start: Network<f64>,
    pub training: Training,
    pub train: Data,
    pub validation: Option<Data>,
    pub test: Data,
}

impl Run {
    pub fn fit(&self) -> Result<Fit> {
        self.train.fit_watching(self.start.clone(), &self.training, self.validation.as_ref())
    }
}

/// A trained network.
#[derive(Clone, Debug)]
pub struct Fit {
    pub network: Network<f64>,
    /// The objective at the final weights.
    pub loss: f64,
    /// `history.training[n]` is the objective after `n` steps.
    pub history: History,
}
