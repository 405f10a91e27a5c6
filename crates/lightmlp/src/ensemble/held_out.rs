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
    /// For each of those rows, the output of the members that held it out.
    pub outputs: Array2<f64>,
}

impl HeldOut {
    /// `predict(split, x)` is the output of the members that trained on a split. No two splits hold out the same row.
    pub fn gather<'a, E: Send>(
        problem: &Problem,
        splits: &'a [Split],
        threads: usize,
        predict: impl Fn(usize, ArrayView2<f32>) -> Result<Array2<f64>, E> + Sync,
    ) -> Result<Self, E> {
        let has_validation = splits.iter().any(|split| !split.held_out.is_empty());
        let scored = |split: &'a Split| if has_validation { &split.held_out } else { &split.train };
        let mut rows: Vec<usize> = splits.iter().flat_map(scored).copied().collect();
        rows.sort_unstable();
        let (mut outputs, mut team) = (Array2::zeros((rows.len(), problem.goal.outputs())), Team::new(threads));
        for (index, split) in splits.iter().enumerate() {
            let blocks = scored(split).chunks(BLOCK_ROWS);
            let mut blocks: Vec<_> = blocks.map(|block| (block, Ok(Array2::zeros((0, 0))))).collect();
            team.for_each(&mut blocks, |_, (block, out)| {
                *out = predict(index, problem.x.select(Axis(0), block).view())
            });
            for (block, predicted) in blocks {
                for (row, output) in block.iter().zip(predicted?.rows()) {
                    outputs.row_mut(rows.partition_point(|other| other < row)).assign(&output);
                }
            }
        }
        Ok(Self { rows, outputs })
    }
}
