//! Partial dependence: the mean prediction when one column is set to the same value in every row.

use ndarray::{Array2, Axis, aview1, s};

use crate::diagnosis::Result;
use crate::diagnosis::case::Case;
use crate::diagnosis::importance::work_per_row;
use crate::diagnosis::profile::{commonest, sorted};
use crate::diagnosis::sample::encode;
use crate::encoder::{Encoder, Kind};

const COLUMNS: usize = 6;
const POINTS: usize = 20;
const LEVELS: usize = 12;
/// Multiply-adds for each point. Larger models get fewer rows.
const BUDGET: usize = 100_000_000;

#[derive(Clone, Debug)]
pub struct Dependence {
    pub column: String,
    pub grid: Grid,
    /// A row for each point of the grid, and a column for each target or class.
    pub means: Array2<f64>,
}

/// The values that a column was set to.
#[derive(Clone, Debug)]
pub enum Grid {
    /// Quantiles, without the extremes.
    Numbers(Vec<f64>),
    /// The same, in Unix seconds.
    Dates(Vec<f64>),
    /// The commonest levels.
    Levels(Vec<String>),
}

pub(super) fn of_top_columns(case: &Case) -> Result<Vec<Dependence>> {
    let all = case.importance.iter().take(COLUMNS).map(|importance| of_column(case, importance.feature));
    all.filter_map(Result::transpose).collect()
}

/// `None` for a column that has one value in the sample.
fn of_column(case: &Case, index: usize) -> Result<Option<Dependence>> {
    let feature = &case.model.encoder().features[index];
    let cells = sorted(case.sample.values.column(index));
    let quantiles = (0..POINTS).filter_map(|point| cells.get(cells.len() * (2 * point + 1) / (2 * POINTS)));
    let mut points: Vec<f64> = quantiles.copied().collect();
    points.dedup();
    let grid = match &feature.kind {
        Kind::Number(_) => Grid::Numbers(points.clone()),
        Kind::Date { .. } => Grid::Dates(points.clone()),
        Kind::Category(levels) => {
            let codes = || commonest(&cells).into_iter().take(LEVELS).map(|(code, _)| code);
            points = codes().map(|code| code as f64).collect();
            Grid::Levels(codes().map(|code| levels.names()[code].clone()).collect())
        }
    };
    if points.len() < 2 {
        return Ok(None);
    }

    let rows = (BUDGET / work_per_row(case)).clamp(30, 300).min(case.sample.rows());
    let encoder = case.model.encoder();
    let alone = Encoder { features: vec![feature.clone()], ..*encoder };
    let settings = encode(&alone, aview1(&points).insert_axis(Axis(1)))?;
    let inputs = encoder.inputs().into_iter().enumerate().filter(|(_, input)| input.feature == index);
    let places: Vec<usize> = inputs.map(|(place, _)| place).collect();
    let mut x = case.rows.x.slice(s![..rows, ..]).to_owned();
    let mut means = Array2::zeros((points.len(), case.predicted.ncols()));
    for (setting, mut mean) in settings.rows().into_iter().zip(means.rows_mut()) {
        places.iter().zip(setting).for_each(|(&place, &input)| x.column_mut(place).fill(input));
        let predicted = super::predict(case, x.view())?;
        mean.assign(&(predicted / rows as f64).sum_axis(Axis(0)));
    }
    Ok(Some(Dependence { column: feature.name.clone(), grid, means }))
}
