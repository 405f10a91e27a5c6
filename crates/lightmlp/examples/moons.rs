//! Two interleaved half circles: mini-batches, a validation set, early stopping, and a picture of the result.
//!
//! `cargo run --example moons`

use std::ops::ControlFlow;

use lightmlp::ndarray::{Array1, Array2, Axis};
use lightmlp::toy::Toy;
use lightmlp::{Activation, Architecture, Dataset, EarlyStopping, Loss, Network, Start, Trainer, Training};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let [(x, y), (valid_x, valid_y), (test_x, test_y)] = [moons(0)?, moons(1)?, moons(2)?];
    let (data, validation) = (Dataset::new(x.view(), y.view())?, Dataset::new(valid_x.view(), valid_y.view())?);

    let architecture = Architecture::new(&[2, 16, 16, 1], Activation::Relu, Loss::BinaryCrossEntropy);
    let training = Training {
        learning_rate: 0.01,
        batch_size: Some(32),
        early_stopping: Some(EarlyStopping { patience: 20, min_delta: 0.0 }),
        ..Training::default()
    };
    let mut trainer = Trainer::new(Network::new(architecture, Start::default(), 0)?, training)?;
    // The observer could show progress, or break to stop.
    trainer.fit(&data, Some(&validation), |_| ControlFlow::Continue(()))?;
    let network = trainer.into_network();

    draw(&network)?;
    let mistakes = (network.predict(test_x.view())?.round() - &test_y).abs().sum();
    let accuracy = 1.0 - mistakes / test_y.len() as f64;
    println!("accuracy on new points: {accuracy:.3}");
    assert!(accuracy > 0.93);
    Ok(())
}

/// 500 noisy points, and their classes as a column.
fn moons(seed: u64) -> Result<(Array2<f64>, Array2<f64>)> {
    let sample = Toy::Moons.sample(Some(500), Some(0.15), seed)?;
    let classes = Array1::from_iter(sample.labels.iter().map(|&label| label as f64));
    Ok((sample.x, classes.insert_axis(Axis(1))))
}

/// Shades the plane by the probability of the second class.
fn draw(network: &Network<f64>) -> Result<()> {
    for height in Array1::linspace(1.5, -1.0, 16) {
        let mut points = Array2::from_elem((64, 2), height);
        points.column_mut(0).assign(&Array1::linspace(-1.5, 2.5, 64));
        let shades = network.predict(points.view())?.mapv(|p| ['·', '░', '▒', '▓', '█'][(p * 4.0).round() as usize]);
        println!("{}", String::from_iter(&shades));
    }
    Ok(())
}
