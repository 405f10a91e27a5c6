//! A linear model on the same splits, to show what the networks add.

use std::ops::ControlFlow;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::{HeldOut, Members, Plan, Problem, Result, Split};
use crate::train::{Decay, Optimizer, Training};
use crate::{Activation, Architecture, Embedding, Start};

/// A linear model learns little from more rows than this for each weight.
const ROWS_PER_WEIGHT: usize = 100;
const LEAST_SAMPLE: usize = 5000;
const ITERATIONS: usize = 40;

/// The held-out predictions of ridge or logistic regression with a penalty of 1, for the same rows as the members'.
pub fn linear_baseline(problem: &Problem, splits: &[Split], threads: usize) -> Result<HeldOut> {
    let Problem { layout, goal, weights, .. } = problem;
    let one_hot = Embedding::one_hot(layout.numbers, layout.flags, layout.levels.clone());
    // A vector per level, then a linear layer, is still linear, and costs nothing for each further level.
    let embedding = Embedding { most_one_hot: 64, vector: goal.units().min(16), ..one_hot };
    let widths = [layout.width(), goal.units()];
    let architecture = Architecture::new(&widths, Activation::Identity, goal.usual_loss()).embedded(embedding);
    let training = Training {
        optimizer: Optimizer::Lbfgs { memory: 10, tolerance: 1e-4 },
        epochs: ITERATIONS,
        weight_decay: 1.0,
        decay: Decay::PenaltyPerRow,
        ..Training::default()
    };

    let mut splits = splits.to_vec();
    splits.dedup();
    let most_rows = (ROWS_PER_WEIGHT * architecture.parameters()?).max(LEAST_SAMPLE);
    let sample = |split: &Split| {
        let mut rows = split.train.clone();
        rows.retain(|&row| weights.as_ref().is_none_or(|weights| weights[row] > 0.0));
        let mut train: Vec<_> = rows.sample(&mut ChaCha8Rng::seed_from_u64(0), most_rows).copied().collect();
        train.sort_unstable();
        Split { train, held_out: Vec::new() }
    };
    let samples: Vec<Split> = splits.iter().map(sample).collect();
    let plan = Plan { architecture, start: Start::Normal { scale: 0.1 }, training };
    let mut members = Members::from_plans(problem, &samples, vec![plan; samples.len()])?;
    members.run(problem, &samples, 0..samples.len(), threads, |_| ControlFlow::Continue(()))?;
    Ok(members.finish(problem, &splits, threads)?.1)
}
