//! Backpropagation against central differences.

use lightmlp::{Activation, Architecture, Loss, Network, Trainer, Training};
use proptest::prelude::*;

use crate::shapes::{Case, LOSSES, embedding, rows, seeded, widths};

/// Small enough that a step almost never crosses a ReLU's kink.
const STEP: f64 = 1e-7;

/// Compares the corners and the middle of every tensor.
fn compare(network: &Network<f64>, gradient: &Network<f64>, loss: impl Fn(Network<f64>) -> f64) {
    let rounding = 1e-7 * (1.0 + loss(network.clone()));
    for (role, slopes) in gradient.tensors() {
        let (last_row, last_column) = (slopes.nrows() - 1, slopes.ncols() - 1);
        for at in [(0, 0), (last_row.min(1), last_column), (last_row / 2, last_column / 2), (last_row, last_column)] {
            let moved = |by: f64| {
                let mut network = network.clone();
                network.tensor_mut(role).unwrap()[at] += by;
                loss(network)
            };
            let difference = (moved(STEP) - moved(-STEP)) / (2.0 * STEP);
            let (slope, architecture) = (slopes[at], network.architecture());
            assert!(
                (slope - difference).abs() < rounding,
                "{role}{at:?}: {slope} against {difference}, {architecture:?}"
            );
        }
    }
}

fn check(architecture: Architecture, rows: usize, seed: u64) {
    let case = Case::new(architecture, rows, seed);
    let data = case.data();
    compare(&case.network, &case.network.gradient(&data).unwrap().1, |network| network.loss(&data).unwrap());
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_activation_and_loss(widths in widths(), rows in rows(), seed: u64) {
        for activation in Activation::ALL {
            for loss in LOSSES {
                check(Architecture::new(&widths, activation, loss), rows, seed);
            }
        }
    }

    #[test]
    fn dropout(widths in widths(), rows in rows(), seed: u64) {
        for activation in Activation::ALL {
            // The first step's mask depends on the seed alone, and at a rate of 1 the step is the gradient.
            let case = Case::<f64>::new(Architecture::new(&widths, activation, Loss::Squared), rows, seed);
            let step = |network| {
                let mut trainer = Trainer::new(network, Training { dropout: 0.3, ..Training::descent(1.0, 1) }).unwrap();
                trainer.epoch(&case.data(), None).unwrap();
                trainer
            };
            let after = step(case.network.clone()).network().parameters();
            let slopes: Vec<_> = case.network.parameters().iter().zip(after).map(|(before, after)| before - after).collect();
            let gradient = Network::from_parameters(case.network.architecture().clone(), &slopes).unwrap();
            compare(&case.network, &gradient, |network| step(network).history().training[0]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn embeddings(embedding in embedding(), widths in widths(), rows in rows(), seed: u64) {
        check(Architecture::new(&widths, Activation::Tanh, Loss::Squared).embedded(embedding), rows, seed);
    }
}
