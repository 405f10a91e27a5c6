//! Levenberg–Marquardt, and its Bayesian form.

use lightmlp::{Activation, Architecture, Dataset, Loss, Network, Optimizer, Start, Trainer, Training};
use ndarray::{Array1, Array2, Axis};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

fn grid(rows: usize) -> Array2<f64> {
    Array1::linspace(-1.0, 1.0, rows).insert_axis(Axis(1))
}

fn wave(x: &Array2<f64>) -> Array2<f64> {
    x.mapv(|x| (4.0 * x).sin())
}

fn fit(widths: &[usize], loss: Loss, data: &Dataset<f64>, optimizer: Optimizer, epochs: usize) -> Network<f64> {
    let network = Network::new(Architecture::new(widths, Activation::Tanh, loss), Start::Glorot, 0).unwrap();
    network.fit(data, Training { optimizer, epochs, ..Training::default() }).unwrap()
}

#[test]
fn a_smooth_function_is_fitted_far_more_closely_than_by_lbfgs() {
    let (x, y) = (grid(100), wave(&grid(100)));
    let data = Dataset::new(x.view(), y.view()).unwrap();
    let loss = |optimizer| fit(&[1, 10, 1], Loss::Squared, &data, optimizer, 300).loss(&data).unwrap();
    let ours = loss(Optimizer::LEVENBERG_MARQUARDT);
    assert!(ours < 1e-8 && 100.0 * ours < loss(Optimizer::LBFGS), "{ours}");
}

#[test]
fn every_loss_reaches_the_minimum_of_a_convex_problem_in_a_few_steps() {
    let x = grid(60);
    let classes = |count: usize| Array2::from_shape_fn((60, 1), |(row, _)| ((row / 25 + row % 7 / 5) % count) as f64);
    for (loss, outputs) in [(Loss::BinaryCrossEntropy, 1), (Loss::SoftmaxCrossEntropy, 3), (Loss::Poisson, 1)] {
        let y = classes(outputs.max(2));
        let data = Dataset::new(x.view(), y.view()).unwrap();
        let (_, gradient) =
            fit(&[1, outputs], loss, &data, Optimizer::LEVENBERG_MARQUARDT, 12).gradient(&data).unwrap();
        assert!(gradient.parameters().iter().all(|slope| slope.abs() < 1e-7), "{loss:?}");
    }
}

#[test]
fn bayesian_regularisation_finds_the_curve_under_noise() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let (x, fine) = (grid(40), grid(400));
    let (y, truth) = (wave(&x).mapv(|y| y + 0.2 * random.sample::<f64, _>(StandardNormal)), wave(&fine));
    let (data, test) = (Dataset::new(x.view(), y.view()).unwrap(), Dataset::new(fine.view(), truth.view()).unwrap());
    let error = |optimizer| (2.0 * fit(&[1, 20, 1], Loss::Squared, &data, optimizer, 300).loss(&test).unwrap()).sqrt();
    let bayesian = error(Optimizer::BAYESIAN);
    assert!(bayesian < 0.12 && bayesian < 0.7 * error(Optimizer::LEVENBERG_MARQUARDT), "{bayesian}");
}

#[test]
fn a_stored_trainer_goes_on_to_the_same_weights() {
    let (x, y) = (grid(30), wave(&grid(30)));
    let data = Dataset::new(x.view(), y.view()).unwrap();
    let network = Network::new(Architecture::new(&[1, 5, 1], Activation::Tanh, Loss::Squared), Start::Glorot, 0);
    let training = Training { optimizer: Optimizer::BAYESIAN, epochs: 20, ..Training::default() };
    let mut trainer = Trainer::new(network.unwrap(), training).unwrap();
    while trainer.epoch(&data, None).unwrap().is_none() {
        trainer = Trainer::resume(trainer.state()).unwrap();
    }
    assert_eq!(trainer.into_network(), fit(&[1, 5, 1], Loss::Squared, &data, Optimizer::BAYESIAN, 20));
}

#[test]
fn several_layers_and_outputs_converge_on_what_a_like_network_made() {
    let architecture = Architecture::new(&[3, 5, 4, 2], Activation::Tanh, Loss::Squared);
    let teacher = Network::<f64>::new(architecture.clone(), Start::Glorot, 1).unwrap();
    let x = Array2::from_shape_fn((300, 3), |(row, column)| 2.0 * ((row * (column + 2)) as f64 * 0.37).sin());
    let y = teacher.predict(x.view()).unwrap();
    let near: Vec<_> = teacher.parameters().iter().enumerate().map(|(at, p)| p + 0.02 * (at as f64).cos()).collect();
    let data = Dataset::new(x.view(), y.view()).unwrap();
    let training = Training { optimizer: Optimizer::LEVENBERG_MARQUARDT, epochs: 40, ..Training::default() };
    let student = Network::from_parameters(architecture, &near).unwrap().fit(&data, training).unwrap();
    assert!(student.loss(&data).unwrap() < 1e-13);
}
