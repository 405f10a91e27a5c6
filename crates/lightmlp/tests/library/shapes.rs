//! Random networks and data of awkward shapes.

use lightmlp::{Activation, Architecture, Dataset, Embedding, Loss, Network, Real, Start};
use ndarray::Array2;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

pub const LOSSES: [Loss; 6] = [
    Loss::Squared,
    Loss::SquaredSigmoid,
    Loss::Huber { delta: 0.7 },
    Loss::Poisson,
    Loss::BinaryCrossEntropy,
    Loss::SoftmaxCrossEntropy,
];

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() }
}

fn width() -> impl Strategy<Value = usize> {
    select(vec![1, 7, 17, 129])
}

/// Inputs, up to two hidden layers, and outputs.
pub fn widths() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(width(), 2..=4)
}

pub fn rows() -> impl Strategy<Value = usize> {
    select(vec![1, 5, 17, 70])
}

pub fn embedding() -> impl Strategy<Value = Embedding> {
    let counts = (select(vec![0, 1, 7, 17, 33]), 0..3usize, prop::collection::vec(1..12usize, 1..4));
    (counts, select(vec![(0, 0), (1, 1), (8, 3), (3, 5)]), any::<bool>()).prop_map(
        |((numbers, flags, levels), (waves, mixed), scaled)| Embedding {
            waves,
            mixed,
            frequency: 0.3,
            most_one_hot: 5,
            vector: 3,
            scaled,
            ..Embedding::one_hot(numbers, flags, levels)
        },
    )
}

/// A network with every parameter away from its start, and rows for it.
#[derive(Clone, Debug)]
pub struct Case<T: Real> {
    pub network: Network<T>,
    pub x: Array2<T>,
    pub y: Array2<T>,
    pub weights: Vec<T>,
}

impl<T: Real> Case<T> {
    pub fn plain(widths: &[usize], activation: Activation, loss: Loss, rows: usize) -> Self {
        Self::new(Architecture::new(widths, activation, loss), rows, 0)
    }

    pub fn new(architecture: Architecture, rows: usize, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut network = Network::<T>::new(architecture.clone(), Start::Normal { scale: 0.7 }, seed).unwrap();
        let moved: Vec<_> = network.parameters().iter().map(|&p| p + T::of(random.random_range(-0.05..0.05))).collect();
        network.set_parameters(&moved).unwrap();
        let levels = architecture.embedding.as_ref().map_or(&[][..], |embedding| &embedding.levels);
        let first_code = architecture.inputs - levels.len();
        let x = Array2::from_shape_fn((rows, architecture.inputs), |(_, column)| {
            T::of(match column.checked_sub(first_code) {
                Some(category) => f64::from(random.random_range(-1..levels[category] as i32)),
                // Zeros bring in the product that skips them.
                None if random.random_bool(0.6) => 0.0,
                None => random.random_range(-2.0..2.0),
            })
        });
        let y = Array2::from_shape_fn((rows, architecture.targets()), |_| {
            T::of(match architecture.loss {
                Loss::SoftmaxCrossEntropy => random.random_range(0..architecture.outputs) as f64,
                Loss::Poisson => f64::from(random.random_range(0..4)),
                _ => random.random(),
            })
        });
        let weights = (0..rows).map(|_| T::of(random.random_range(0.1..2.0))).collect();
        Self { network, x, y, weights }
    }

    pub fn data(&self) -> Dataset<'_, T> {
        Dataset::new(self.x.view(), self.y.view()).unwrap().weighted(&self.weights).unwrap()
    }
}
