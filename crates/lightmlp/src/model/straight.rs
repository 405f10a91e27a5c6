//! Where the target is plainly linear, a straight line replaces the networks.
//!
//! Networks on clipped inputs level off beyond the training rows. That is the safe guess in general, but a wrong one
//! when the rows show a line and nothing else.

use ndarray::{ArrayView1, s};

use super::data::Data;
use super::{Note, Result, ScoredOn};
use crate::encoder::Scaling;
use crate::ensemble::{Ensemble, Goal, HeldOut, straight_line};

/// A line is plain only if it leaves at most this share of the target's variance.
const MOST_UNEXPLAINED: f64 = 0.4;
/// The networks chose their blend on the held-out rows. That takes about as much off their error as
/// getting this many rows exactly right would.
const FLATTERY: f64 = 10.0;

impl Data {
    /// The line, if the held-out rows cannot tell that the networks are better. The encoder then stops clipping.
    /// Either way the matrix is spent.
    pub fn straighten(
        &mut self,
        networks: &HeldOut,
        baseline: &HeldOut,
        threads: usize,
    ) -> Result<Option<(Ensemble, HeldOut)>> {
        if matches!(self.problem.goal, Goal::Classes(_)) || self.scored_on == ScoredOn::Training {
            return Ok(None);
        }
        let most = MOST_UNEXPLAINED * self.error(&self.constant_guess(&baseline.rows));
        if self.error(baseline) > most {
            return Ok(None);
        }
        self.problem.x.slice_mut(s![.., ..self.problem.layout.numbers]).mapv_inplace(Scaling::unclip);
        let line = straight_line(&self.problem, &self.splits, threads)?;
        let allowance = 1.005 + FLATTERY / networks.rows.len() as f64;
        let is_as_good = self.error(&line.1) <= allowance * self.error(networks);
        if is_as_good {
            self.encoder.scaling = Scaling::Straight;
            self.notes.push(Note::Straight);
        }
        Ok(is_as_good.then_some(line))
    }

    /// The weighted squared error of the held-out rows.
    fn error(&self, HeldOut { rows, outputs }: &HeldOut) -> f64 {
        let error = |(&row, outputs): (&usize, ArrayView1<f64>)| {
            let squares = outputs.iter().zip(self.problem.y.row(row)).map(|(ours, &y)| (ours - f64::from(y)).powi(2));
            squares.sum::<f64>() * self.weights.as_ref().map_or(1.0, |weights| f64::from(weights[row]))
        };
        rows.iter().zip(outputs.rows()).map(error).sum()
    }
}
