//! How much worse a model does when one column's cells are shuffled among the rows.

use std::ops::Range;

use ndarray::Axis;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::Serialize;

use super::Result;
use super::case::Case;
use crate::Network;
use crate::model::Predictor;
use crate::threads::Team;

/// Multiply-adds for all the shuffles: about half a second. Larger models get fewer rows.
const BUDGET: usize = 25_000_000_000;
/// A table with fewer rows than the budget allows is shuffled several times.
const ROWS: Range<usize> = 64..2000;
/// With more columns than this, they are shuffled in groups, and the better half of the groups is split again and again.
const MOST_ONE_BY_ONE: usize = 128;
const GROUPS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Importance {
    pub column: String,
    /// The rise in the diagnosis's [`Measure`](super::Measure). Near 0, or below, the model does not need the column.
    pub rise: f64,
    /// The index of the feature.
    #[serde(skip)]
    pub(super) feature: usize,
}

pub(super) fn by_permutation(case: &Case) -> Result<Vec<Importance>> {
    let Some(targets) = &case.sample.targets else { return Ok(Vec::new()) };
    let (features, inputs) = (&case.model.encoder().features, case.model.encoder().inputs());
    let mut groups = split(0..features.len(), if features.len() > MOST_ONE_BY_ONE { GROUPS } else { features.len() });
    let rounds = 1 + features.len().div_ceil(groups.len()).next_power_of_two().ilog2() as usize;
    let count = (BUDGET / (rounds * groups.len() * work_per_row(case))).clamp(ROWS.start, ROWS.end);
    let rows: Vec<usize> = (0..count).map(|row| row % case.sample.rows()).collect();
    let mut donors = rows.clone();
    donors.shuffle(&mut ChaCha8Rng::seed_from_u64(1));

    let total_weight: f64 = rows.iter().map(|&row| f64::from(targets.weights[row])).sum();
    let (x, truth) = (case.rows.x.select(Axis(0), &rows), targets.truth.select(Axis(0), &rows));
    let error = |shuffled: &Range<usize>| -> Result<f64> {
        let mut x = x.clone();
        for (column, _) in inputs.iter().enumerate().filter(|(_, input)| shuffled.contains(&input.feature)) {
            x.column_mut(column).iter_mut().zip(&donors).for_each(|(cell, &row)| *cell = case.rows.x[[row, column]]);
        }
        let losses = case.gauge.row_losses(case.model.predict_encoded(x.view(), 1)?.view(), truth.view());
        let sum: f64 = losses.iter().zip(&rows).map(|(loss, &row)| loss * f64::from(targets.weights[row])).sum();
        Ok(case.gauge.error(sum / total_weight.max(f64::MIN_POSITIVE)))
    };

    let (unshuffled, mut team) = (error(&(0..0))?, Team::new(case.threads));
    loop {
        let mut errors = vec![Ok(0.0); groups.len()];
        team.for_each(&mut errors, |group, outcome| *outcome = error(&groups[group]));
        let mut ranked =
            errors.into_iter().zip(groups).map(|(e, group)| Ok((e?, group))).collect::<Result<Vec<_>>>()?;
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        if ranked.iter().all(|(_, group)| group.len() == 1) {
            let importance = |(error, Range { start: feature, .. }): (f64, Range<usize>)| Importance {
                column: features[feature].name.clone(),
                rise: error - unshuffled,
                feature,
            };
            return Ok(ranked.into_iter().map(importance).collect());
        }
        groups = ranked.into_iter().take(GROUPS / 2).flat_map(|(_, group)| split(group, 2)).collect();
    }
}

/// Roughly the multiply-adds in one row's prediction.
pub(super) fn work_per_row(case: &Case) -> usize {
    match case.model.predictor() {
        Predictor::Mlp(ensemble) => ensemble.networks().iter().map(Network::parameter_count).sum(),
        // Each basis function looks at every input, and in `f64`.
        Predictor::Linear(linear) => 4 * linear.feature_count() * case.rows.x.ncols(),
        Predictor::Perceptron(_) => 4 * case.rows.x.ncols() * case.predicted.ncols(),
    }
}

/// Even parts, none of them empty.
fn split(whole: Range<usize>, parts: usize) -> Vec<Range<usize>> {
    let parts = parts.min(whole.len());
    let edge = |part: usize| whole.start + whole.len() * part / parts;
    (0..parts).map(|part| edge(part)..edge(part + 1)).collect()
}
