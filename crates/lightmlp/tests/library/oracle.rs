//! Every SIMD level, in both precisions, against a naive network that takes one row at a time in `f64`.

use std::f64::consts::{PI, TAU};

use lightmlp::{
    Activation, Architecture, Decay, Embedding, Loss, Network, Optimizer, Real, Trainer, Training,
    network::{Level, Role},
};
use ndarray::{Array1, ArrayView1, Axis};
use proptest::{prelude::*, sample::select};

use crate::shapes::{Case, LOSSES, embedding, rows, seeded, widths};

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn activate(activation: Activation, x: f64) -> (f64, f64) {
    match activation {
        Activation::Identity => (x, 1.0),
        Activation::Sigmoid => (sigmoid(x), sigmoid(x) * sigmoid(-x)),
        Activation::Tanh => (x.tanh(), x.cosh().powi(-2)),
        Activation::Relu => (x.max(0.0), f64::from(x > 0.0)),
        Activation::LeakyRelu => (x.max(0.01 * x), if x > 0.0 { 1.0 } else { 0.01 }),
        Activation::Gelu => {
            let root = (2.0 / PI).sqrt();
            let t = (root * (x + 0.044715 * x.powi(3))).tanh();
            (0.5 * x * (1.0 + t), 0.5 * (1.0 + t) + 0.5 * x * (1.0 - t * t) * root * (1.0 + 0.134145 * x * x))
        }
        Activation::Silu => (x * sigmoid(x), sigmoid(x) * (1.0 + x * sigmoid(-x))),
    }
}

/// Predictions, the loss, and its slopes at the logits.
fn judge(loss: Loss, logits: &Array1<f64>, targets: ArrayView1<f64>) -> (Array1<f64>, f64, Array1<f64>) {
    if loss == Loss::SoftmaxCrossEntropy {
        let (chances, class) = (logits.exp() / logits.exp().sum(), targets[0] as usize);
        let slopes = chances.indexed_iter().map(|(index, chance)| chance - f64::from(index == class)).collect();
        return (chances.clone(), -chances[class].ln(), slopes);
    }
    let output = |(&a, &t): (&f64, &f64)| match (loss, sigmoid(a), a - t) {
        (Loss::Huber { delta }, _, e) if e.abs() > delta => (a, delta * (e.abs() - delta / 2.0), delta * e.signum()),
        (Loss::SquaredSigmoid, y, _) => (y, (y - t).powi(2) / 2.0, (y - t) * y * (1.0 - y)),
        (Loss::Poisson, ..) => (a.exp(), a.exp() - t * a + t.powf(t).ln() - t, a.exp() - t),
        (Loss::BinaryCrossEntropy, y, _) => (y, -t * y.ln() - (1.0 - t) * (1.0 - y).ln(), y - t),
        (_, _, e) => (a, e * e / 2.0, e),
    };
    let all: Vec<_> = logits.iter().zip(targets).map(output).collect();
    (all.iter().map(|o| o.0).collect(), all.iter().map(|o| o.1).sum(), all.iter().map(|o| o.2).collect())
}

fn embed(network: &Network<f64>, row: ArrayView1<f64>) -> Array1<f64> {
    let Some(embedding) = &network.architecture().embedding else { return row.to_owned() };
    let tensor = |role| network.tensors().find(|tensor| tensor.0 == role).map(|tensor| tensor.1);
    let mut out: Vec<f64> = row.iter().take(embedding.numbers).copied().collect();
    for output in 0..embedding.mixed {
        out.extend((0..embedding.numbers).map(|number| {
            let column = tensor(Role::Waves).unwrap().column(number).to_vec();
            column
                .chunks(2 + embedding.mixed)
                .map(|w| w[2 + output] * (TAU * w[0] * row[number] + w[1]).cos())
                .sum::<f64>()
        }));
    }
    out.extend(row.iter().skip(embedding.numbers).take(embedding.flags));
    for (category, &levels) in embedding.levels.iter().enumerate() {
        let code = row[embedding.numbers + embedding.flags + category];
        match tensor(Role::Vectors(category)) {
            Some(vectors) if code >= 0.0 => out.extend(vectors.row(code as usize)),
            Some(vectors) => out.extend(vec![0.0; vectors.ncols()]),
            None => out.extend((0..levels).map(|level| f64::from(level as f64 == code))),
        }
    }
    tensor(Role::Scales).map_or(Array1::from(out.clone()), |scales| Array1::from(out) * scales.row(0))
}

/// The predictions, the loss and the layers' gradient on some rows.
fn naive(network: &Network<f64>, case: &Case<f64>, rows: &[u32]) -> (Vec<f64>, f64, Network<f64>) {
    let architecture = network.architecture();
    let (mut predictions, mut loss, mut gradient) = (Vec::new(), 0.0, Network::zeros(architecture.clone()).unwrap());
    let total: f64 = rows.iter().map(|&row| case.weights[row as usize]).sum();
    for row in rows.iter().map(|&row| row as usize) {
        let mut units = vec![embed(network, case.x.row(row))];
        let mut sums = Vec::new();
        for layer in 0..architecture.depth() {
            sums.push(units[layer].dot(&network.weights(layer)) + network.biases(layer));
            units.push(sums[layer].mapv(|sum| activate(architecture.activation, sum).0));
        }
        let (predicted, cost, slopes) = judge(architecture.loss, sums.last().unwrap(), case.y.row(row));
        predictions.extend(predicted);
        loss += cost * case.weights[row] / total;
        let mut deltas = slopes * case.weights[row] / total;
        for layer in (0..architecture.depth()).rev() {
            gradient.weights_mut(layer).scaled_add(1.0, &(&units[layer].view().insert_axis(Axis(1)) * &deltas));
            gradient.biases_mut(layer).scaled_add(1.0, &deltas);
            if layer > 0 {
                deltas = network.weights(layer).dot(&deltas)
                    * sums[layer - 1].mapv(|sum| activate(architecture.activation, sum).1);
            }
        }
    }
    (predictions, loss, gradient)
}

/// Within `epsilons` of the largest value.
#[track_caller]
fn assert_close<'a, T: Real>(ours: impl IntoIterator<Item = &'a T>, theirs: &[f64], epsilons: f64, what: &str) {
    let bound = epsilons * T::epsilon().wide() * theirs.iter().fold(0.1, |most, value| value.abs().max(most));
    let ours: Vec<f64> = ours.into_iter().map(|value| value.wide()).collect();
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!((ours - theirs).abs() <= bound, "{what}: {ours} against {theirs}");
    }
}

fn compare_levels<T: Real>(architecture: Architecture, rows: usize, seed: u64) {
    let case = Case::<T>::new(architecture, rows, seed);
    let weights = case.weights.iter().map(|weight| weight.wide()).collect();
    let wide = Case { network: case.network.cast(), x: case.x.mapv(T::wide), y: case.y.mapv(T::wide), weights };
    let (predictions, loss, gradient) = naive(&wide.network, &wide, case.data().rows());
    for level in Level::available() {
        let (network, name) = (case.network.clone().on_level(level), level.name());
        let ours = network.predict(case.x.view()).unwrap();
        assert_close(&ours, &predictions, 100.0, name);
        assert_eq!(network.predict(case.x.slice(ndarray::s![rows - 1.., ..])).unwrap().row(0), ours.row(rows - 1));
        let (our_loss, our_gradient) = network.gradient(&case.data()).unwrap();
        assert_close(&[T::of(our_loss)], &[loss], 100.0, name);
        for ((role, ours), (_, theirs)) in our_gradient.tensors().zip(gradient.tensors()) {
            if matches!(role, Role::Weights(_) | Role::Biases(_)) {
                assert_close(ours, &theirs.iter().copied().collect::<Vec<_>>(), 200.0, &format!("{name}, {role}"));
            }
        }
    }
}

/// Two passes in batches, of which the last is short.
fn compare_training(case: &Case<f64>, training: &Training) {
    let (data, rate, decay) = (case.data(), training.learning_rate, training.weight_decay);
    let (mut expected, batch) = (case.network.clone(), training.batch_size.unwrap());
    let decays = expected.tensors().flat_map(|(role, t)| vec![f64::from(matches!(role, Role::Weights(_))); t.len()]);
    let decays = Array1::from_iter(decays) * decay;
    let (mut m, mut v) = (&decays * 0.0, &decays * 0.0);
    for (rows, step) in data.rows().chunks(batch).chain(data.rows().chunks(batch)).zip(1..) {
        let (mut w, mut g) =
            (Array1::from(expected.parameters()), Array1::from(naive(&expected, case, rows).2.parameters()));
        match training.decay {
            Decay::Penalty => g += &(&decays * &w),
            Decay::PenaltyPerRow => g += &(&decays * &w / data.total_weight(rows)),
            Decay::Decoupled => w -= &(&decays * &w * rate),
        }
        if let Optimizer::Adam { beta1, beta2, epsilon } = training.optimizer {
            (m, v) = (m * beta1 + &g * (1.0 - beta1), v * beta2 + &g * &g * (1.0 - beta2));
            w -= &(&m / (v.sqrt() + epsilon) * rate * (1.0 - beta2.powi(step)).sqrt() / (1.0 - beta1.powi(step)));
        } else if let Optimizer::Sgd { momentum, nesterov } = training.optimizer {
            m = m * momentum - &g * rate;
            w += &if nesterov { &m * momentum - g * rate } else { m.clone() };
        }
        expected.set_parameters(&w.to_vec()).unwrap();
    }
    for level in Level::available() {
        let mut trainer = Trainer::new(case.network.clone().on_level(level), training.clone()).unwrap();
        let batches: Vec<_> = data.rows().chunks(batch).map(|rows| (rows, rate)).collect();
        (0..2).for_each(|_| assert_eq!(trainer.steps(&data, &batches).unwrap().len(), batches.len()));
        // Adam divides by tiny gradients, which magnifies their rounding.
        assert_close(&trainer.network().parameters(), &expected.parameters(), 1e6, level.name());
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn one_pass(
        widths in widths(),
        activation in select(&Activation::ALL),
        loss in select(&LOSSES),
        embedding in prop::option::weighted(0.3, embedding()),
        rows in rows(),
        seed: u64,
    ) {
        let plain = Architecture::new(&widths, activation, loss);
        let architecture = embedding.map_or(plain.clone(), |embedding| plain.embedded(embedding));
        compare_levels::<f32>(architecture.clone(), rows, seed);
        compare_levels::<f64>(architecture, rows, seed);
    }

    #[test]
    fn optimiser_steps(
        widths in widths(),
        activation in select(&Activation::ALL),
        optimizer in select(&[Optimizer::DESCENT, Optimizer::MOMENTUM, Optimizer::NESTEROV, Optimizer::ADAM]),
        decay in select(&[Decay::Penalty, Decay::PenaltyPerRow, Decay::Decoupled]),
        rows in select(&[1, 17, 39]),
    ) {
        let training = Training { optimizer, decay, weight_decay: 0.1, batch_size: Some(16), ..Training::default() };
        compare_training(&Case::plain(&widths, activation, Loss::Squared, rows), &training);
    }
}

#[test]
fn batches_of_many_tiles_and_shards() {
    let shapes =
        [([20, 100, 3], 200), ([300, 200, 70], 300), ([200, 90, 2], 1100), ([2, 6, 2], 5000), ([700, 130, 3], 99)];
    for (widths, rows) in shapes {
        compare_levels::<f64>(Architecture::new(&widths, Activation::Relu, Loss::SoftmaxCrossEntropy), rows, 0);
    }
}

#[test]
fn steps_that_are_cut_into_shards() {
    let shapes: [(&[usize], usize); 6] = [
        (&[1700, 20, 2], 300),
        (&[24, 100, 2], 200),
        (&[5, 150, 170, 130, 3], 9),
        (&[400, 100, 90, 2], 40),
        (&[9, 40, 2], 1100),
        (&[700, 70, 1], 2),
    ];
    for ((widths, batch), activation) in shapes.into_iter().zip(Activation::ALL) {
        let training = Training { weight_decay: 0.1, batch_size: Some(batch), ..Training::default() };
        compare_training(&Case::plain(widths, activation, Loss::Squared, batch + 1), &training);
    }
}

#[test]
fn many_one_hot_columns_are_not_taken_for_a_wide_input() {
    let plain = Architecture::new(&[0, 130, 3], Activation::Relu, Loss::SoftmaxCrossEntropy);
    compare_levels::<f64>(plain.embedded(Embedding::one_hot(5, 1, vec![200; 4])), 99, 0);
}
