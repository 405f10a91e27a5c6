//! The stored data sets and starting weights, which the library's own tests replay too.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use lightmlp::ndarray::{Array1, Array2};
use lightmlp::{Activation, EarlyStopping, Loss, Network, Training};
use serde::Deserialize;

use crate::Result;
use crate::run::{Data, Run, Seed};

/// Only the inputs of each run are read: every result is computed anew.
#[derive(Deserialize)]
struct Reference {
    data: BTreeMap<String, Rows>,
    gradient: GradientPoint,
    runs: Vec<Settings>,
}

#[derive(Deserialize)]
struct Rows {
    x: Vec<Vec<f64>>,
    t: Vec<f64>,
}

#[derive(Deserialize)]
struct GradientPoint {
    activation: Activation,
    at: Weights,
}

#[derive(Deserialize)]
struct Settings {
    name: String,
    train: String,
    test: String,
    validation: Option<String>,
    activation: Activation,
    init_scale: f64,
    learning_rate: f64,
    weight_decay: f64,
    steps: usize,
    patience: Option<usize>,
    min_delta: Option<f64>,
    start: Weights,
}

#[derive(Deserialize)]
struct Weights {
    #[serde(rename = "W1")]
    w1: Vec<Vec<f64>>,
    b1: Vec<f64>,
    #[serde(rename = "W2")]
    w2: Vec<Vec<f64>>,
    b2: Vec<f64>,
}

static REFERENCE: LazyLock<Reference> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../lightmlp/tests/fixtures/reference.json")).expect("the fixture is valid")
});

pub fn data(name: &str) -> Data {
    let Rows { x, t } = &REFERENCE.data[name];
    Data::new(matrix(x), t.iter().copied())
}

/// The network at which the gradient is checked.
pub fn gradient_point(seed: Seed) -> Result<Network<f64>> {
    REFERENCE.gradient.at.network(REFERENCE.gradient.activation, 1.0, seed)
}

pub fn run(name: &str, seed: Seed) -> Result<Run> {
    let run = REFERENCE.runs.iter().find(|run| run.name == name).expect("experiments name stored runs");
    let early_stopping =
        run.patience.zip(run.min_delta).map(|(patience, min_delta)| EarlyStopping { patience, min_delta });
    Ok(Run {
        start: run.start.network(run.activation, run.init_scale, seed)?,
        training: Training {
            weight_decay: run.weight_decay,
            early_stopping,
            ..Training::descent(run.learning_rate, run.steps)
        },
        train: data(&run.train),
        validation: run.validation.as_deref().map(data),
        test: data(&run.test),
    })
}

impl Weights {
    /// These weights, or with a seed, fresh ones of the same shape.
    fn network(&self, activation: Activation, scale: f64, seed: Seed) -> Result<Network<f64>> {
        let layers = [(&self.w1, &self.b1), (&self.w2, &self.b2)].map(|(w, b)| (matrix(w), Array1::from(b.clone())));
        let stored = Network::from_layers(activation, Loss::BinaryCrossEntropy, &layers)?;
        if seed.0.is_some() { seed.start(stored.architecture(), scale, 0) } else { Ok(stored) }
    }
}

fn matrix(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| rows[row][column])
}
