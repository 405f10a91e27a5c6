//! Predictions for rows by members that did not train on them.

use ndarray::{Array2, ArrayView2, Axis};

use super::{Problem, Split};
use crate::threads::Team;

/// Rows are copied out of the matrix this many at a time.
const BLOCK_ROWS: usize = 4096;

#[derive(Clone, Debug)]
pub struct HeldOut {
    /// The rows that any split holds out, in ascending order; every row if none does.
    pub rows: Vec<usize>,
    /// For each of those rows, the mean output of the members that held it out.
    pub outputs: Array2<f64>,
}

impl HeldOut {
    /// `predict(member, x)` is one member's output. There is a member for each split.
    pub fn gather<E: Send>(
        problem: &Problem,
        splits: &[Split],
        threads: usize,
        predict: impl Fn(usize, ArrayView2<f32>) -> Result<Array2<f64>, E> + Sync,
    ) -> Result<Self, E> {
        let has_validation = splits.iter().any(|split| !split.held_out.is_empty());
        let mut sums = Array2::zeros((problem.x.nrows(), problem.goal.outputs()));
        let (mut counts, mut team) = (vec![0.0; problem.x.nrows()], Team::new(threads));
        for (member, split) in splits.iter().enumerate() {
            let rows = if has_validation { &split.held_out } else { &split.train };
            let mut blocks: Vec<_> = rows.chunks(BLOCK_ROWS).map(|rows| (rows, Ok(Array2::zeros((0, 0))))).collect();
            team.for_each(&mut blocks, |_, (rows, out)| *out = predict(member, problem.x.select(Axis(0), rows).view()));
            for (rows, outputs) in blocks {
                for (&row, output) in rows.iter().zip(outputs?.rows()) {
                    sums.row_mut(row).scaled_add(1.0, &output);
                    counts[row] += 1.0;
                }
            }
        }
        let rows: Vec<usize> = (0..counts.len()).filter(|&row| counts[row] > 0.0).collect();
        let mean = |(at, output): (usize, usize)| sums[[rows[at], output]] / counts[rows[at]];
        Ok(Self { outputs: Array2::from_shape_fn((rows.len(), sums.ncols()), mean), rows })
    }
}
