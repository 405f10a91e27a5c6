//! How each column's values were spread in training, in a few numbers, so that a later table can be held against them.

use std::cmp::Reverse;

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use super::Sample;
use crate::encoder::{Encoder, Kind, Levels, Target};

const PERCENTILES: [usize; 5] = [10, 30, 50, 70, 90];
const LEVELS_KEPT: usize = 10;

/// The spread of each feature, and then of each target, over a sample of the training rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub(super) rows: usize,
    columns: Vec<Spread>,
}

/// Counts of the sample's rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Spread {
    /// For a few values, the rows below each and the rows up to it.
    Numbers { marks: Vec<(f64, usize, usize)>, gaps: usize },
    /// The rows of the commonest levels. Levels met only `once` foretell how often a new one will come.
    Levels { common: Vec<(usize, usize)>, once: usize },
}

/// A set of cells whose share of a column can be counted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cells {
    Below(f64),
    UpTo(f64),
    Gaps,
    Level(usize),
    NewLevels,
}

/// The greatest change in one column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift<'a> {
    pub column: Described<'a>,
    pub cells: Cells,
    /// Their share in training, and now.
    pub then: f64,
    pub now: f64,
}

/// A feature or a target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Described<'a> {
    pub name: &'a str,
    pub levels: Option<&'a Levels>,
    pub is_date: bool,
}

impl Profile {
    pub(crate) fn new(sample: &Sample, encoder: &Encoder, target: &Target) -> Self {
        let spread = |(column, values): (Described, _)| match column.levels {
            Some(_) => Spread::of_levels(sorted(values)),
            None => Spread::of_numbers(sorted(values), sample.rows()),
        };
        Self { rows: sample.rows(), columns: columns(sample, encoder, target).map(spread).collect() }
    }

    pub(super) fn shifts<'a>(&self, sample: &'a Sample, encoder: &'a Encoder, target: &'a Target) -> Vec<Shift<'a>> {
        let shift = |((column, values), spread): ((Described<'a>, ArrayView1<f64>), &Spread)| {
            let shifts = spread.counts().into_iter().map(|(cells, rows)| {
                let now = values.iter().filter(|&&value| cells.include(value)).count() as f64 / values.len() as f64;
                Shift { column, cells, then: rows as f64 / self.rows as f64, now }
            });
            shifts.max_by(|a, b| a.size().total_cmp(&b.size()))
        };
        columns(sample, encoder, target).zip(&self.columns).filter_map(shift).collect()
    }
}

impl Shift<'_> {
    pub fn size(&self) -> f64 {
        // The share of new levels that training foretells is an upper bound.
        if matches!(self.cells, Cells::NewLevels) { self.now - self.then } else { (self.now - self.then).abs() }
    }
}

impl Cells {
    fn include(self, value: f64) -> bool {
        match self {
            Self::Below(mark) => value < mark,
            Self::UpTo(mark) => value <= mark,
            Self::Gaps | Self::NewLevels => value.is_nan(),
            Self::Level(code) => value == code as f64,
        }
    }
}

impl Spread {
    fn of_numbers(values: Vec<f64>, rows: usize) -> Self {
        let marks = PERCENTILES.iter().filter_map(|percent| values.get(values.len() * percent / 100));
        let count = |&mark| (mark, values.partition_point(|&v| v < mark), values.partition_point(|&v| v <= mark));
        let mut marks: Vec<_> = marks.map(count).collect();
        marks.dedup();
        Self::Numbers { marks, gaps: rows - values.len() }
    }

    fn of_levels(codes: Vec<f64>) -> Self {
        let mut common = commonest(&codes);
        let once = common.iter().filter(|&&(_, rows)| rows == 1).count();
        common.truncate(LEVELS_KEPT);
        Self::Levels { common, once }
    }

    fn counts(&self) -> Vec<(Cells, usize)> {
        match self {
            Self::Numbers { marks, gaps } => (marks.iter())
                .flat_map(|&(mark, below, up_to)| [(Cells::Below(mark), below), (Cells::UpTo(mark), up_to)])
                .chain([(Cells::Gaps, *gaps)])
                .collect(),
            Self::Levels { common, once } => common
                .iter()
                .map(|&(code, rows)| (Cells::Level(code), rows))
                .chain([(Cells::NewLevels, *once)])
                .collect(),
        }
    }
}

/// The values that are not gaps, in ascending order.
pub(super) fn sorted(values: ArrayView1<f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Each of the [`sorted`] codes with its number of rows, the commonest first.
pub(super) fn commonest(codes: &[f64]) -> Vec<(usize, usize)> {
    let mut counts: Vec<_> = codes.chunk_by(|a, b| a == b).map(|rows| (rows[0] as usize, rows.len())).collect();
    counts.sort_by_key(|&(_, rows)| Reverse(rows));
    counts
}

fn columns<'a>(
    sample: &'a Sample,
    encoder: &'a Encoder,
    target: &'a Target,
) -> impl Iterator<Item = (Described<'a>, ArrayView1<'a, f64>)> {
    let features = encoder.features.iter().map(|feature| Described {
        name: &feature.name,
        levels: if let Kind::Category(levels) = &feature.kind { Some(levels) } else { None },
        is_date: matches!(feature.kind, Kind::Date { .. }),
    });
    let levels = if let Target::Classes { labels, .. } = target { Some(labels) } else { None };
    let targets = target.names().into_iter().map(move |name| Described { name, levels, is_date: false });
    let truths = sample.targets.iter().flat_map(|targets| targets.truth.columns());
    features.zip(sample.values.columns()).chain(targets.zip(truths))
}
