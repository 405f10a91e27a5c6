//! Linear models on the same splits as the networks: to show what those add, and to replace them where it is nothing.

use std::ops::ControlFlow;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::recipe::linear;
use super::{Ensemble, HeldOut, Members, Problem, Result, Split};

/// A baseline learns little from more rows than this for each weight.
const ROWS_PER_WEIGHT: usize = 100;
const LEAST_SAMPLE: usize = 5000;

/// The held-out predictions of ridge or logistic regression with a penalty of 1, for the same rows as the members'.
pub fn linear_baseline(problem: &Problem, splits: &[Split], threads: usize) -> Result<HeldOut> {
    Ok(fit(problem, splits, &[1.0], 40, threads)?.1)
}

/// Ridge regression, fitted closely and with as little shrinking as the held-out rows allow.
pub fn straight_line(problem: &Problem, splits: &[Split], threads: usize) -> Result<(Ensemble, HeldOut)> {
    fit(problem, splits, &[1e-3, 1.0], 200, threads)
}

fn fit(
    problem: &Problem,
    splits: &[Split],
    penalties: &[f64],
    iterations: usize,
    threads: usize,
) -> Result<(Ensemble, HeldOut)> {
    let plan = |(variant, &penalty)| vec![linear(problem, variant, penalty, iterations); splits.len()];
    let plans: Vec<_> = penalties.iter().enumerate().flat_map(plan).collect();
    let most_rows = (ROWS_PER_WEIGHT * plans[0].architecture.parameters()?).max(LEAST_SAMPLE);
    let sample = |split: &Split| {
        let mut rows = split.train.clone();
        rows.retain(|&row| problem.weights.as_ref().is_none_or(|weights| weights[row] > 0.0));
        let mut train: Vec<_> = rows.sample(&mut ChaCha8Rng::seed_from_u64(0), most_rows).copied().collect();
        train.sort_unstable();
        Split { train, held_out: Vec::new() }
    };
    let samples: Vec<Split> = splits.iter().map(sample).collect();
    let mut members = Members::new(problem, &samples, plans)?;
    members.run(problem, &samples, 0..members.len(), threads, |_| ControlFlow::Continue(()))?;
    members.finish(problem, splits, penalties.len() > 1, threads)
}
