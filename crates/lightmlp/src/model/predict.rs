//! Applies a model to a table.

use ndarray::{Array2, ArrayView2, Axis};
use serde::Serialize;

use super::data::own_weights;
use super::scoring::{in_target_units, score};
use super::{Model, ModelError, Result};
use crate::encoder::{Task, Unseen};
use crate::memory;
use crate::metrics::{Scores, confusion, likeliest};
use crate::table::Table;
use crate::threads::{self, Team};

/// Rows go through all the members this many at a time: enough to be worth a thread, and few enough for its cache.
const BLOCK_ROWS: usize = 1024;

/// A row of outputs per row of a table, in order.
#[derive(Clone, Debug)]
pub struct Predictions {
    /// A column per target, in its own unit; or a column per class, holding probabilities if the
    /// [predictor gives them](super::Predictor::gives_probabilities).
    pub values: Array2<f64>,
    pub unseen: Vec<Unseen>,
}

/// A model's scores on a table with targets.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The rows scored.
    pub rows: usize,
    pub rows_without_target: usize,
    /// Rows with a label that training never saw. They are among those scored, as mistakes.
    pub unknown_labels: usize,
    /// Whether the table had the column of weights that training used.
    pub weighted: bool,
    #[serde(flatten)]
    pub scores: Scores,
    /// Rows counted by true class, then by predicted class.
    pub confusion: Option<Vec<Vec<usize>>>,
    pub unseen: Vec<Unseen>,
}

impl Predictions {
    /// Each row's likeliest class, as an index into [`Model::labels`].
    pub fn classes(&self) -> Vec<usize> {
        self.values.rows().into_iter().map(likeliest).collect()
    }
}

impl Model {
    /// Predicts every row. Columns are found by name; the result is the same on any number of threads.
    pub fn predict(&self, table: &Table, threads: usize) -> Result<Predictions> {
        self.predict_rows(table, &Vec::from_iter(0..table.rows()), threads)
    }

    /// [`Predictions::values`] for a matrix from this model's [encoder](Self::encoder).
    pub fn predict_encoded(&self, x: ArrayView2<f32>, threads: usize) -> Result<Array2<f64>> {
        if x.nrows() <= BLOCK_ROWS {
            return Ok(in_target_units(self.target(), self.predictor().predict(x)?));
        }
        self.require_memory(x.nrows())?;
        let mut values = Array2::zeros((x.nrows(), self.target().outputs()));
        let blocks = x.axis_chunks_iter(Axis(0), BLOCK_ROWS).zip(values.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS));
        let mut blocks: Vec<_> = blocks.map(|(x, values)| (x, values, Ok(()))).collect();
        Team::new(threads::or_all(threads)).for_each(&mut blocks, |_, (x, values, outcome)| {
            *outcome = self.predict_encoded(x.view(), 1).map(|block| values.assign(&block));
        });
        blocks.into_iter().try_for_each(|(_, _, outcome)| outcome)?;
        Ok(values)
    }

    /// Scores the rows that have a target.
    pub fn evaluate(&self, table: &Table, threads: usize) -> Result<Evaluation> {
        let answers = self.target().answers(table)?;
        let rows = [answers.rows.as_slice(), &answers.unknown].concat();
        let mut truth = Array2::from_elem((rows.len(), answers.values.ncols()), self.target().outputs() as f64);
        truth.view_mut().split_at(Axis(0), answers.rows.len()).0.assign(&answers.values);
        let weights = own_weights(table, self.settings(), &rows)?;
        // The confusion matrix has a row for each class, and is copied once.
        self.require_memory(rows.len() + 2 * self.labels().len())?;
        let Predictions { values, unseen } = self.predict_rows(table, &rows, threads)?;

        let confusion = (self.target().task() == Task::Classification).then(|| {
            let classes: Vec<_> = truth.iter().map(|&class| class as usize).collect();
            confusion(values.view(), &classes).rows().into_iter().map(|counts| counts.to_vec()).collect()
        });
        let are_probabilities = self.predictor().gives_probabilities();
        Ok(Evaluation {
            rows: rows.len(),
            rows_without_target: table.rows() - rows.len(),
            unknown_labels: answers.unknown.len(),
            weighted: weights.is_some(),
            scores: score(self.target(), values.view(), are_probabilities, truth.view(), weights.as_deref()),
            confusion,
            unseen,
        })
    }

    fn require_memory(&self, rows: usize) -> Result<()> {
        let bytes = rows as u64 * (self.target().outputs() * size_of::<f64>()) as u64;
        if memory::can_reserve(bytes) { Ok(()) } else { Err(ModelError::OutOfMemory(bytes)) }
    }

    fn predict_rows(&self, table: &Table, rows: &[usize], threads: usize) -> Result<Predictions> {
        let encoded = self.encoder().encode_rows(table, rows, threads)?;
        let values = self.predict_encoded(encoded.x.view(), threads)?;
        match values.iter().position(|value| !value.is_finite()) {
            Some(cell) => Err(ModelError::Overflow { place: table.place(rows[cell / values.ncols()]) }),
            None => Ok(Predictions { values, unseen: encoded.unseen }),
        }
    }
}
