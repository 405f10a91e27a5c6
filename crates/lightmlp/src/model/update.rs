//! Learning from a table too large for memory, a chunk at a time.
//!
//! The first chunk is fitted as any table is, and settles the columns, levels and scales. Each later one gets one pass.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use super::copies::{reweighted, weights};
use super::data::{class_factors, goal};
use super::{Model, ModelError, Predictor, Result};
use crate::encoder::{self, EncodeError, Roles, Unseen};
use crate::ensemble::Problem;
use crate::table::{Column, Table};

/// The weight of a row that only makes room for a class, as a share of the largest.
const PLACEHOLDER: f64 = 1e-6;

impl Model {
    /// This model after one pass over `table`, whose weights are in the column `weight`; and the cells that were new
    /// to it. The scores in its summary stay those of the first fit. If `go_on` breaks, the pass is cut short.
    pub fn update(
        &self,
        table: &Table,
        weight: Option<&str>,
        threads: usize,
        go_on: impl Fn() -> ControlFlow<()> + Sync,
    ) -> Result<(Self, Vec<Unseen>)> {
        let mut model = self.clone();
        let Predictor::Mlp(ensemble) = &mut model.0.predictor else {
            return Err(ModelError::Setting("only networks can go on learning from more rows".into()));
        };
        let answers = self.target().answers(table)?;
        if let Some(&row) = answers.unknown.first() {
            let (place, label) = (table.place(row), table.column(self.target().names()[0]).map_err(EncodeError::from)?);
            let problem = format!("{place}: the label \"{}\" is not among the model's classes", label.cell(row));
            return Err(ModelError::Setting(problem));
        }
        let mut weights = weight.map(|name| encoder::weights(table, name, &answers.rows)).transpose()?;
        let factors = class_factors(self.target(), &answers.y, weights.as_deref(), &self.settings().class_weights)?;
        if let Some(factors) = factors {
            let weights = weights.get_or_insert_with(|| vec![1.0; answers.rows.len()]);
            weights.iter_mut().zip(&answers.y).for_each(|(weight, &class)| *weight *= factors[class as usize]);
        }
        let encoded = self.encoder().encode_rows(table, &answers.rows, threads)?;
        let (layout, goal) = (self.encoder().layout(), goal(self.target()));
        let problem = Problem { x: encoded.x, y: answers.y, weights, layout, goal };
        ensemble.update(&problem, self.summary().rows, threads, go_on)?;
        model.0.summary.rows += answers.rows.len();
        Ok((model, encoded.unseen))
    }
}

/// A first chunk in which each of `labels` has a row, or `None` if that is so already. The added rows weigh next to
/// nothing, and `roles` then names the weights.
pub fn with_labels(table: &Table, roles: &mut Roles, labels: &Column) -> Result<Option<Table>> {
    let (Some(name), Some((_, mut weights))) = (roles.targets.first(), weights(table, roles)) else { return Ok(None) };
    let mut target = table.column(name).map_err(EncodeError::from)?.clone();
    let present: HashSet<String> = target.cells().map(|cell| cell.to_string()).collect();
    labels
        .cells()
        .map(|cell| cell.to_string())
        .filter(|label| !present.contains(label))
        .for_each(|label| target.push(&label));
    if target.len() == table.rows() || table.rows() == 0 {
        return Ok(None);
    }
    weights.resize(target.len(), PLACEHOLDER * weights.iter().copied().fold(0.0, f64::max));
    let rows: Vec<usize> = (0..target.len()).map(|row| row % table.rows()).collect();
    let padded = table.select(&rows).with_column(name, target).map_err(EncodeError::from)?;
    reweighted(padded, roles, weights).map(Some)
}
