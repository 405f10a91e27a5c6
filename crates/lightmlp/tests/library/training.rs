//! The trainer: the same bytes however it is run, and clear errors.

use std::ops::ControlFlow;

use lightmlp::{
    Activation, Architecture, Dataset, EarlyStopping, Embedding, Loss, Network, NetworkError, Optimizer, Schedule,
    Start, Trainer, Training, network::Sparse, train::Stop,
};
use ndarray::{Array2, array};

use crate::shapes::Case;

fn bits(network: &Network) -> Vec<u32> {
    network.parameters().into_iter().map(f32::to_bits).collect()
}

fn finish(mut trainer: Trainer, data: &Dataset<f32>) -> Trainer {
    assert!(trainer.fit(data, Some(data), |_| ControlFlow::Continue(())).unwrap().is_some());
    trainer
}

#[test]
fn threads_change_no_bit() {
    let embedding = Embedding {
        waves: 8,
        mixed: 3,
        frequency: 0.1,
        most_one_hot: 4,
        vector: 4,
        scaled: true,
        ..Embedding::one_hot(9, 2, vec![3, 40])
    };
    let shapes: [(&[usize], usize); 10] = [
        (&[24, 100, 2], 200),
        (&[30, 129, 140, 3], 135),
        (&[300, 200, 5], 600),
        (&[50, 200, 200, 4], 3),
        (&[9, 40, 2], 1200),
        (&[600, 100, 3], 70),
        (&[5, 7, 3], 900),
        (&[6000, 20, 2], 512),
        (&[8, 200, 210, 190, 2], 36),
        (&[20, 90, 2], 4500),
    ];
    for ((widths, batch), activation) in
        shapes.into_iter().zip([Activation::Relu, Activation::Gelu].into_iter().cycle())
    {
        let plain = Architecture::new(widths, activation, Loss::SoftmaxCrossEntropy);
        for architecture in [plain.clone(), plain.embedded(embedding.clone())] {
            let case = Case::<f32>::new(architecture, 2 * batch + 37, 0);
            // Threads start only once there has been enough work for them.
            let epochs = 2 + 30_000_000 / (case.x.nrows() * case.network.parameter_count());
            let run = |threads| {
                let training = Training {
                    epochs,
                    batch_size: Some(batch),
                    dropout: 0.2,
                    weight_decay: 1e-3,
                    threads,
                    ..Training::default()
                };
                let trainer = finish(Trainer::new(case.network.clone(), training).unwrap(), &case.data());
                (bits(trainer.network()), trainer.history().clone())
            };
            let alone = run(1);
            assert!([2, 3, 7, 16].into_iter().all(|threads| run(threads) == alone), "{widths:?}");
        }
    }
}

#[test]
fn a_stored_state_resumes_to_the_same_bytes() {
    let case = Case::<f32>::plain(&[7, 17, 2], Activation::Tanh, Loss::Squared, 70);
    let (data, early_stopping) = (case.data(), Some(EarlyStopping { patience: 3, min_delta: 0.0 }));
    let common = Training { epochs: 9, batch_size: Some(16), early_stopping, ..Training::default() };
    let noisy = Training { dropout: 0.1, fade: true, schedule: Schedule::Cosine { warm_up: 0.1 }, ..common.clone() };
    let lbfgs = Training { optimizer: Optimizer::Lbfgs { memory: 3, tolerance: 0.0 }, ..common };
    for training in [Training { optimizer: Optimizer::NESTEROV, ..noisy.clone() }, noisy, lbfgs] {
        let new = || Trainer::new(case.network.clone(), training.clone()).unwrap();
        let mut broken = new();
        while broken.advance(&data, Some(&data), 2).unwrap().is_none() {
            let stored = serde_json::to_string(&broken.state()).unwrap();
            broken = Trainer::resume(serde_json::from_str(&stored).unwrap()).unwrap();
        }
        assert_eq!(broken.state(), finish(new(), &data).state());
    }
}

#[test]
fn an_observer_can_cancel() {
    let case = Case::<f32>::plain(&[3, 4, 1], Activation::Relu, Loss::Squared, 10);
    let mut trainer = Trainer::new(case.network.clone(), Training::default()).unwrap();
    let stop = trainer
        .fit(&case.data(), None, |p| if p.epoch == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
    assert_eq!((stop, trainer.history().training.len()), (Ok(None), 3));
}

#[test]
fn lbfgs_solves_least_squares() {
    let x = Case::<f64>::plain(&[7, 1], Activation::Identity, Loss::Squared, 70).x;
    let truth = array![[1.0], [-2.0], [3.0], [0.5], [0.0], [40.0], [-0.1]];
    let y = x.dot(&truth) + 5.0;
    let start = Network::zeros(Architecture::new(&[7, 1], Activation::Identity, Loss::Squared)).unwrap();
    let training = Training { optimizer: Optimizer::Lbfgs { memory: 10, tolerance: 1e-9 }, ..Training::default() };
    let mut trainer = Trainer::new(start, training).unwrap();
    let stop = trainer.fit(&Dataset::new(x.view(), y.view()).unwrap(), None, |_| ControlFlow::Continue(()));
    assert_eq!(stop, Ok(Some(Stop::Converged)));
    assert!(trainer.progress().step < 40 && trainer.history().training.is_sorted_by(|a, b| a >= b));
    assert!((&trainer.network().weights(0) - &truth).iter().all(|error| error.abs() < 1e-7));
}

#[test]
fn schedules_have_their_shapes() {
    let at = |schedule: Schedule, step| (schedule.factor(step, 100.0) * 1e6).round() / 1e6;
    assert_eq!([0.0, 50.0, 100.0].map(|step| at(Schedule::Cosine { warm_up: 0.1 }, step)), [0.1, 0.5, 0.0]);
    assert_eq!([0.0, 25.0].map(|step| at(Schedule::Linear { warm_up: 0.0 }, step)), [1.0, 0.75]);
    assert_eq!(at(Schedule::Exponential { last: 0.01 }, 50.0), 0.1);
    assert_eq!(at(Schedule::InverseScaling { power: 0.5 }, 3.0), 0.5);
}

#[test]
fn divergence_is_told_apart_from_bad_data() {
    let mut case = Case::<f32>::plain(&[7, 17, 1], Activation::Relu, Loss::Squared, 40);
    let error = case.network.clone().fit(&case.data(), Training::descent(1e6, 100)).unwrap_err();
    assert!(matches!(error, NetworkError::Diverged { step: 2..20, learning_rate: 1e6 }), "{error}");
    for bad in [f32::NAN, f32::INFINITY] {
        case.x[(12, 3)] = bad;
        for activation in Activation::ALL {
            let network =
                Network::new(Architecture::new(&[7, 17, 1], activation, Loss::Squared), Start::Glorot, 0).unwrap();
            let error = network.fit(&case.data(), Training::descent(0.1, 1)).unwrap_err();
            assert!(matches!(error, NetworkError::Value { what: "inputs", row: 12, column: 3, .. }), "{error}");
        }
    }
}

#[test]
fn bad_shapes_and_settings_are_named() {
    let build = |widths: &[usize]| {
        Network::<f32>::zeros(Architecture::new(widths, Activation::Relu, Loss::SoftmaxCrossEntropy))
    };
    assert!(matches!(build(&[5, 1_000_000, 1_000_000, 2]), Err(NetworkError::TooLarge { .. })));
    assert!(build(&[5, 0, 2]).is_err() && build(&[5]).is_err() && build(&[]).is_err());
    let network = build(&[2, 3]).unwrap();
    let message = |error: NetworkError| error.to_string();
    assert_eq!(
        message(network.predict(Array2::zeros((1, 3)).view()).unwrap_err()),
        "expected 2 input columns, but got 3"
    );
    assert_eq!(network.predict(Array2::zeros((0, 2)).view()).unwrap().dim(), (0, 3));
    let (x, y) = (array![[0.0, 1.0]], array![[3.0]]);
    let data = Dataset::new(x.view(), y.view()).unwrap();
    assert!(message(network.loss(&data).unwrap_err()).contains("class indices from 0 to 2"));
    assert_eq!(data.clone().weighted(&[0.0]).unwrap_err(), NetworkError::NoWeight);
    assert!(data.select(&[1]).is_err());
    let training = Training { learning_rate: f64::NAN, ..Training::default() };
    assert_eq!(
        message(Trainer::new(network, training).unwrap_err()),
        "the learning rate must be positive, but it is NaN"
    );
}

#[test]
fn when_patience_runs_out_the_rate_cools_down_and_the_loss_falls_further() {
    let x = Array2::from_shape_fn((512, 1), |(row, _)| row as f32 / 256.0 - 1.0);
    let y = x.mapv(|x| (3.0 * x).sin());
    let data = Dataset::new(x.view(), y.view()).unwrap();
    let run = |cool_down| {
        let network = Network::new(Architecture::new(&[1, 16, 1], Activation::Tanh, Loss::Squared), Start::Glorot, 0);
        let early_stopping = Some(EarlyStopping { patience: 2, min_delta: 0.0 });
        let training =
            Training { learning_rate: 0.1, batch_size: Some(8), early_stopping, cool_down, ..Training::default() };
        finish(Trainer::new(network.unwrap(), training).unwrap(), &data).progress().clone()
    };
    let (abrupt, cooled) = (run(0), run(3));
    assert_eq!((cooled.stop, cooled.epoch), (Some(Stop::Patience), abrupt.epoch + 3));
    assert!(cooled.history.best_loss() < abrupt.history.best_loss(), "{cooled:?}");
    assert_eq!(cooled.history.best_epoch, Some(cooled.epoch));
}

#[test]
fn a_sparse_matrix_trains_to_the_bits_of_its_dense_twin() {
    for widths in [[600, 100, 3], [30, 20, 3], [5, 7, 3]] {
        let case = Case::<f32>::plain(&widths, Activation::Relu, Loss::SoftmaxCrossEntropy, 150);
        let cells = || case.x.indexed_iter().filter(|(_, value)| **value != 0.0);
        let (columns, values): (Vec<u32>, Vec<f32>) =
            cells().map(|((_, column), value)| (column as u32, value)).unzip();
        let starts: Vec<usize> = (0..=150).map(|row| cells().take_while(|((at, _), _)| *at < row).count()).collect();
        let sparse = Dataset::sparse(Sparse::new(widths[0], &starts, &columns, &values).unwrap(), case.y.view());
        let training = Training { epochs: 2, batch_size: Some(70), ..Training::default() };
        let fit = |data: Dataset<f32>| bits(&case.network.clone().fit(&data, training.clone()).unwrap());
        assert_eq!(fit(sparse.unwrap().weighted(&case.weights).unwrap()), fit(case.data()), "{widths:?}");
    }
}
