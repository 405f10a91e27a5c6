//! From a table to everything that training needs.

use hashbrown::HashMap;
use ndarray::Array2;

use super::survey::Content;
use super::{Answers, EncodeError, Encoder, Levels, Note, Roles, Scaling, Target};
use crate::table::{Cell, Table, Values};

/// A fitted encoder and target, with the data of the rows that have a target (`answers.rows`).
#[derive(Clone, Debug)]
pub struct Prepared {
    pub encoder: Encoder,
    pub target: Target,
    pub x: Array2<f32>,
    pub answers: Answers,
    pub weights: Option<Vec<f32>>,
    pub groups: Option<Vec<u32>>,
    pub times: Option<Vec<f64>>,
    pub notes: Vec<Note>,
}

/// Fits the target and the encoder to `table`, and encodes it. The result is the same on any number of threads.
pub fn prepare(table: &Table, roles: &Roles, scaling: Scaling, threads: usize) -> Result<Prepared, EncodeError> {
    let (target, mut notes) = Target::fit(table, roles)?;
    let answers = target.answers(table)?;
    let rows = &answers.rows;
    notes.extend((rows.len() < table.rows()).then(|| Note::RowsWithoutTarget { rows: table.rows() - rows.len() }));
    let weights = roles.weight.as_ref().map(|name| weights(table, name, rows)).transpose()?;
    let groups = roles.group.as_ref().map(|name| groups(table, name, rows)).transpose()?;
    let times = roles.time.as_ref().map(|name| times(table, name, rows)).transpose()?;
    let (encoder, on_features) = Encoder::fit(table, rows, roles, scaling, threads)?;
    notes.extend(on_features);
    let x = encoder.encode_rows(table, rows, threads)?.x;
    Ok(Prepared { encoder, target, x, answers, weights, groups, times, notes })
}

/// The weights of `rows`, scaled to a mean of 1 so that any unit fits in an `f32`.
pub fn weights(table: &Table, name: &str, rows: &[usize]) -> Result<Vec<f32>, EncodeError> {
    let column = table.find(name)?;
    let weights = complete(table, column, &table.numbers(column), rows, "weight")?;
    if let Some(index) = weights.iter().position(|&weight| weight < 0.0) {
        return Err(EncodeError::at(table, column, rows[index], "is a negative weight. Weights must be 0 or more"));
    }
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if let (0.0, Some(&row)) = (largest, rows.first()) {
        return Err(EncodeError::at(table, column, row, "is zero, as are all the weights. Some must be above 0"));
    }
    let mean = weights.iter().map(|weight| weight / largest).sum::<f64>() / weights.len() as f64;
    Ok(weights.iter().map(|weight| (weight / largest / mean) as f32).collect())
}

/// The group of each of `rows`, numbered from 0 without holes. A row with an empty cell is a group of its own.
pub fn groups(table: &Table, name: &str, rows: &[usize]) -> Result<Vec<u32>, EncodeError> {
    let column = table.column(name)?;
    let mut counts = column.counts(rows);
    counts.retain(|&cell, _| column.open(cell) != Cell::Empty);
    let (levels, _) = Levels::fit(counts.iter().map(|(&cell, &rows)| (column.open(cell), rows)));
    let codes: HashMap<_, _> =
        counts.keys().filter_map(|&cell| Some((cell, levels.code(column.open(cell))?))).collect();
    let mut next = levels.len();
    let mut alone = || {
        next += 1;
        next - 1
    };
    Ok(rows.iter().map(|&row| codes.get(&column.packed(row)).copied().unwrap_or_else(&mut alone) as u32).collect())
}

/// The time of each of `rows`: a number, or a date in Unix seconds.
pub fn times(table: &Table, name: &str, rows: &[usize]) -> Result<Vec<f64>, EncodeError> {
    let column = table.find(name)?;
    let values = match Content::of(table, column, rows, ". Every row needs a time")? {
        Content::Numbers(survey) => table.numbers_in(&survey.unit, column),
        Content::Dates(..) | Content::Words => table.dates(column, None),
    };
    complete(table, column, &values, rows, "time")
}

/// The values of a column that may have no gaps.
fn complete(
    table: &Table,
    column: usize,
    values: &Values,
    rows: &[usize],
    noun: &str,
) -> Result<Vec<f64>, EncodeError> {
    let read = |&row: &usize| match values.get(row) {
        Ok(value) if value.is_nan() => {
            Err(EncodeError::at(table, column, row, format!("is a missing {noun}. Every row needs one")))
        }
        Ok(value) => Ok(value),
        Err(fault) => Err(EncodeError::fault(table, column, (row, fault), &format!(". Every row needs a {noun}"))),
    };
    rows.iter().map(read).collect()
}
