//! Prediction intervals, from the residuals of rows that were predicted without having been trained on (conformal).
//!
//! Errors often grow with the prediction, as a price's do. So the rows are put in bands by their prediction, and each
//! band has its own residuals.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::data::Data;
use super::{Model, ModelError, Result, ScoredOn};
use crate::ensemble::Goal;

/// With fewer rows in a band, its tails would be too uncertain.
const LEAST_BAND_ROWS: usize = 300;
const MOST_BANDS: usize = 8;
/// From each size of residual that is kept to the next, about this share of the larger ones is left behind.
const THINNING: f64 = 0.05;

/// One target's held-out residuals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Residuals {
    /// The predictions at which one band ends and the next begins.
    edges: Vec<f64>,
    /// For each band: a level of coverage and the size of residual that has it, both rising.
    bands: Vec<Vec<(f32, f64)>>,
}

/// How far one target's interval reaches to either side: a step function of the prediction.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    /// Rising. A prediction's step is the number of edges that it is at or above.
    pub edges: Vec<f64>,
    /// One for each step.
    pub distances: Vec<f64>,
}

impl Residuals {
    /// Each row's prediction and the size of its residual.
    fn new(mut rows: Vec<(f64, f64)>) -> Self {
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let count = (rows.len() / LEAST_BAND_ROWS).clamp(1, MOST_BANDS);
        let (mut edges, mut bands, mut rest) = (Vec::new(), Vec::new(), &mut rows[..]);
        for left in (1..=count).rev() {
            // Equal predictions stay in one band, since they will all be given its interval.
            let last = rest[(rest.len() / left).max(LEAST_BAND_ROWS).min(rest.len()) - 1].0;
            let end = rest.partition_point(|row| row.0 <= last);
            let band;
            (band, rest) = rest.split_at_mut(if rest.len() - end < LEAST_BAND_ROWS { rest.len() } else { end });
            bands.push(thinned(band));
            let Some(next) = rest.first() else { break };
            edges.push(last.midpoint(next.0).max(last.next_up()));
        }
        Self { edges, bands }
    }

    pub fn is_sound(&self) -> bool {
        let is_size = |&(level, size): &(f32, f64)| (0.0..1.0).contains(&level) && size >= 0.0;
        self.bands.len() == self.edges.len() + 1
            && self.edges.is_sorted()
            && self.bands.iter().all(|band| !band.is_empty() && band.is_sorted() && band.iter().all(is_size))
    }

    fn reach(&self, level: f64) -> Result<Reach> {
        let distance = |band: &Vec<(f32, f64)>| {
            let above = band.partition_point(|&(covered, _)| covered < level as f32);
            let (low, small) = above.checked_sub(1).map_or((0.0, 0.0), |below| band[below]);
            let Some(&(high, large)) = band.get(above) else {
                let most = (f64::from(low) * 1000.0).floor() / 1000.0;
                return Err(ModelError::Setting(format!(
                    "the model was validated on too few rows for an interval of {level}; the most it can give is {most}"
                )));
            };
            Ok(small + (large - small) * f64::from((level as f32 - low) / (high - low)))
        };
        Ok(Reach { edges: self.edges.clone(), distances: self.bands.iter().map(distance).collect::<Result<_>>()? })
    }
}

/// A new row's residual is as likely to take any rank among `n` others, so the `k`th covers `k / (n + 1)` of new rows.
fn thinned(band: &mut [(f64, f64)]) -> Vec<(f32, f64)> {
    band.sort_by(|a, b| a.1.total_cmp(&b.1));
    let next = |&rank: &usize| {
        let step = ((band.len() - rank) as f64 * THINNING * if rank < band.len() / 2 { 2.0 } else { 1.0 }) as usize;
        let least = band.len().div_ceil(2000);
        (rank < band.len()).then(|| (rank + step.max(least)).min(band.len()))
    };
    let point = |rank: usize| ((rank as f64 / (band.len() + 1) as f64) as f32, band[rank - 1].1.min(f64::MAX));
    std::iter::successors(Some(1), next).map(point).collect()
}

impl Data {
    /// Each target's residuals, from predictions in its own unit; none for classes, or where no rows were held out.
    pub fn intervals(&self, rows: &[usize], predicted: ArrayView2<f64>) -> Vec<Residuals> {
        if matches!(self.problem.goal, Goal::Classes(_)) || self.scored_on == ScoredOn::Training {
            return Vec::new();
        }
        let counts = |(row, _): &(&usize, _)| self.weights.as_ref().is_none_or(|weights| weights[**row] > 0.0);
        let of_target = |target: usize| {
            let rows = rows.iter().zip(predicted.column(target)).filter(counts);
            let rows: Vec<_> = rows.map(|(&row, &ours)| (ours, (self.truth[[row, target]] - ours).abs())).collect();
            (!rows.is_empty() && rows.iter().all(|row| row.0.is_finite())).then(|| Residuals::new(rows))
        };
        (0..predicted.ncols()).map(of_target).collect::<Option<_>>().unwrap_or_default()
    }
}

impl Model {
    /// For each target, the reach of intervals that hold the truth for about this share of new rows.
    pub fn reach(&self, level: f64) -> Result<Vec<Reach>> {
        let refuse = |problem: &str| Err(ModelError::Setting(problem.to_owned()));
        if !(level > 0.0 && level < 1.0) {
            return refuse("an interval's level must lie between 0 and 1, such as 0.9");
        }
        if !self.labels().is_empty() {
            return refuse("intervals are for numbers, and this model predicts classes; ask for probabilities");
        }
        if self.0.intervals.is_empty() {
            return refuse("intervals come from rows held out of training, and this model was trained on every row");
        }
        self.0.intervals.iter().map(|residuals| residuals.reach(level)).collect()
    }

    /// The lower and upper ends of the intervals around [predicted values](super::Predictions::values).
    pub fn interval(&self, values: ArrayView2<f64>, level: f64) -> Result<[Array2<f64>; 2]> {
        let reach = self.reach(level)?;
        if values.ncols() != reach.len() {
            return Err(ModelError::Setting(format!("the predictions must have {} columns", reach.len())));
        }
        Ok([-1.0, 1.0].map(|side| {
            Array2::from_shape_fn(values.dim(), |(row, target)| {
                let (value, Reach { edges, distances }) = (values[[row, target]], &reach[target]);
                (value + side * distances[edges.partition_point(|&edge| edge <= value)]).clamp(f64::MIN, f64::MAX)
            })
        }))
    }
}
