//! Finds columns that give the target away.
//!
//! Rows are sorted by one input. Where that input settles the target, neighbours then have nearly the same target,
//! whatever the shape of the relation, and for levels and gaps as for numbers.

use ndarray::{ArrayView1, ArrayView2, Axis};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::{SliceRandom, index};

use crate::encoder::{Encoder, Task};

const MOST_ROWS: usize = 4096;
/// Neighbours in sorted order differ by less than this share of what neighbours in random order do.
const LEAK_SHARE: f64 = 0.01;
/// For classes, where each row that breaks the rule counts in full, twice.
const LEAK_SHARE_OF_CLASSES: f64 = 0.03;
/// With fewer changes of target between random neighbours, a perfect order could be luck.
const LEAST_CHANGES: usize = 20;

/// The features that each predict one of `targets` (class indices or numbers) almost perfectly. A lone feature is
/// meant to, and is not named.
pub fn revealing_features(encoder: &Encoder, x: ArrayView2<f32>, targets: ArrayView2<f64>, task: Task) -> Vec<usize> {
    if encoder.features.len() < 2 {
        return Vec::new();
    }
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut rows = index::sample(&mut rng, x.nrows(), x.nrows().min(MOST_ROWS)).into_vec();
    rows.shuffle(&mut rng);
    let targets: Vec<_> =
        targets.select(Axis(0), &rows).columns().into_iter().filter_map(|t| Sample::new(t, task)).collect();

    let reveals = |input: ArrayView1<f32>| {
        let mut order: Vec<(f32, usize)> = rows.iter().map(|&row| input[row]).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        targets.iter().any(|target| target.follows(order.iter().map(|pair| pair.1)))
    };
    let inputs = encoder.inputs().into_iter().zip(x.columns());
    let mut features: Vec<_> = inputs.filter(|(_, column)| reveals(*column)).map(|(input, _)| input.feature).collect();
    features.sort_unstable();
    features.dedup();
    features
}

/// One target on the sampled rows. Ranks keep a few huge values from deciding the matter.
struct Sample {
    ranks: Vec<usize>,
    task: Task,
    /// The roughness of the target's own sorted order, which no input can beat, and of a random order.
    least: f64,
    random: f64,
}

impl Sample {
    fn new(values: ArrayView1<f64>, task: Task) -> Option<Self> {
        let mut order = Vec::from_iter(0..values.len());
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let ranks = values.iter().map(|&value| order.partition_point(|&row| values[row] < value)).collect();
        let mut sample = Self { ranks, task, least: 0.0, random: 0.0 };
        (sample.least, sample.random) = (sample.roughness(order.into_iter()), sample.roughness(0..values.len()));
        let changes = sample.ranks.windows(2).filter(|pair| pair[0] != pair[1]).count();
        (changes >= LEAST_CHANGES && sample.random > 2.0 * sample.least).then_some(sample)
    }

    fn follows(&self, order: impl Iterator<Item = usize> + Clone) -> bool {
        let share = if self.task == Task::Classification { LEAK_SHARE_OF_CLASSES } else { LEAK_SHARE };
        self.roughness(order) - self.least < share * (self.random - self.least)
    }

    fn roughness(&self, order: impl Iterator<Item = usize> + Clone) -> f64 {
        let steps = order.clone().zip(order.skip(1)).map(|(a, b)| self.ranks[a].abs_diff(self.ranks[b]) as f64);
        match self.task {
            Task::Classification => steps.filter(|&step| step > 0.0).count() as f64,
            Task::Regression => steps.map(|step| step * step).sum(),
        }
    }
}
