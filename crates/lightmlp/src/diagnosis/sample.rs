//! Some rows of a table, in random order, so that the cost of a diagnosis does not grow with the table.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::index;

use super::{DiagnosisError, Result};
use crate::encoder::{Answers, EncodeError, Encoder, Feature, Kind, numbers_near};
use crate::model::{Model, class_factors, merge_copies, own_weights};
use crate::table::{Column, Table};

const MOST_ROWS: usize = 2000;
/// A wide table gives fewer rows, down to the least.
const MOST_CELLS: usize = 1_000_000;
const LEAST_ROWS: usize = 200;

/// Up to 2,000 rows of a table, as a model reads them.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// Rows × features: numbers, Unix seconds, or the codes of levels. NaN is a gap or an unseen level.
    pub(super) values: Array2<f64>,
    pub(super) targets: Option<Targets>,
    /// The rows that it was drawn from.
    pub(super) population: usize,
    /// Whether it is known to come from the training table.
    pub(super) is_from_training: bool,
    /// Predictions and true values for all the rows that training scored.
    pub(super) scored: Option<[Array2<f64>; 2]>,
}

#[derive(Clone, Debug)]
pub(super) struct Targets {
    /// As in [`Answers`].
    pub y: Array2<f32>,
    pub truth: Array2<f64>,
    /// The rows' own weights, or ones.
    pub weights: Vec<f32>,
}

impl Sample {
    /// Draws from the training rows. `weights` has one for each of `answers`.
    pub(crate) fn of_training(
        table: &Table,
        encoder: &Encoder,
        answers: &Answers,
        weights: Option<&[f32]>,
    ) -> std::result::Result<Self, EncodeError> {
        let drawn = draw(answers.rows.len(), encoder);
        let targets = Targets {
            y: answers.y.select(Axis(0), &drawn),
            truth: answers.values.select(Axis(0), &drawn),
            weights: drawn.iter().map(|&at| weights.map_or(1.0, |weights| weights[at])).collect(),
        };
        Ok(Self {
            values: read(encoder, table, &Vec::from_iter(drawn.iter().map(|&at| answers.rows[at])))?,
            targets: Some(targets),
            population: answers.rows.len(),
            is_from_training: true,
            scored: None,
        })
    }

    /// Adds the predictions, in the target's units, that a model's own scores come from.
    pub(crate) fn with_scored(self, predicted: Array2<f64>, truth: Array2<f64>) -> Self {
        Self { scored: Some([predicted, truth]), ..self }
    }

    pub(super) fn labelled(model: &Model, table: &Table) -> Result<Self> {
        // As in training, so that a table with repeated rows has not drifted from itself.
        let mut settings = model.settings().clone();
        let merged = merge_copies(table, &mut settings.roles)?;
        let table = merged.as_ref().map_or(table, |(table, _)| table);
        let answers = model.target().answers(table)?;
        if answers.rows.is_empty() {
            return Err(DiagnosisError::NoKnownLabel);
        }
        let weights = own_weights(table, &settings, &answers.rows)?;
        Ok(Self { is_from_training: false, ..Self::of_training(table, model.encoder(), &answers, weights.as_deref())? })
    }

    pub(super) fn unlabelled(model: &Model, table: &Table) -> Result<Self> {
        if table.rows() == 0 {
            return Err(EncodeError::NoRows(table.origin().title().to_owned()).into());
        }
        let values = read(model.encoder(), table, &draw(table.rows(), model.encoder()))?;
        Ok(Self { values, population: table.rows(), ..Self::default() })
    }

    pub(super) fn rows(&self) -> usize {
        self.values.nrows()
    }

    /// A smaller sample.
    pub(super) fn head(&self, rows: usize) -> Self {
        let rows = rows.min(self.rows());
        let targets = self.targets.as_ref().map(|Targets { y, truth, weights }| Targets {
            y: y.slice(s![..rows, ..]).to_owned(),
            truth: truth.slice(s![..rows, ..]).to_owned(),
            weights: weights[..rows].to_vec(),
        });
        Self { values: self.values.slice(s![..rows, ..]).to_owned(), targets, scored: None, ..*self }
    }
}

impl Targets {
    /// The weights that training would give these rows, or `None` if they are all zero.
    pub fn training_weights(&self, model: &Model) -> Option<Vec<f32>> {
        let factors = class_factors(model.target(), &self.y, Some(&self.weights), &model.settings().class_weights);
        let mut weights = self.weights.clone();
        if let Some(factors) = factors.ok()? {
            weights.iter_mut().zip(&self.y).for_each(|(weight, &class)| *weight *= factors[class as usize]);
        }
        weights.iter().any(|&weight| weight > 0.0).then_some(weights)
    }
}

fn draw(rows: usize, encoder: &Encoder) -> Vec<usize> {
    let wanted = (MOST_CELLS / encoder.features.len()).clamp(LEAST_ROWS, MOST_ROWS);
    index::sample(&mut ChaCha8Rng::seed_from_u64(0), rows, rows.min(wanted)).into_vec()
}

/// The cells have been encoded before, so none is faulty.
fn read(encoder: &Encoder, table: &Table, rows: &[usize]) -> std::result::Result<Array2<f64>, EncodeError> {
    let mut values = Array2::zeros((rows.len(), encoder.features.len()));
    let columns = encoder.features.iter().zip(table.find_all(&encoder.names())?);
    for ((feature, index), mut out) in columns.zip(values.columns_mut()) {
        let places = out.iter_mut().zip(rows);
        let (numeric, cells) = match &feature.kind {
            Kind::Number(numeric) => (numeric, numbers_near(numeric, table, index, rows)),
            Kind::Date { numeric, order } => (numeric, table.dates(index, *order)),
            Kind::Category(levels) => {
                let code = |row| levels.code(table.columns()[index].cell(row)).map_or(f64::NAN, |code| code as f64);
                places.for_each(|(value, &row)| *value = code(row));
                continue;
            }
        };
        let number = |row| cells.get(row).ok().filter(|&value| Some(value) != numeric.missing_code);
        places.for_each(|(value, &row)| *value = number(row).unwrap_or(f64::NAN));
    }
    Ok(values)
}

/// The matrix for rows of [`Sample::values`], whether they were read or made up.
pub(super) fn encode(encoder: &Encoder, values: ArrayView2<f64>) -> Result<Array2<f32>> {
    let layout = encoder.layout();
    let mut x = Array2::zeros((values.nrows(), layout.width()));
    let (mut numbers, mut codes) = x.view_mut().split_at(Axis(1), layout.numbers + layout.flags);
    let (mut features, mut columns, mut codes) = (Vec::<Feature>::new(), Vec::new(), codes.axis_iter_mut(Axis(1)));
    for (feature, values) in encoder.features.iter().zip(values.columns()) {
        let known = values.iter().map(|&value| (!value.is_nan()).then_some(value));
        let column = match feature.kind {
            Kind::Number(_) => Column::from_numbers(values.iter().copied()),
            Kind::Date { .. } => Column::from_times(known.map(|seconds| Some((seconds? * 1000.0).round() as i64))),
            Kind::Category(_) => {
                let mut codes = codes.next().expect("the layout has a column for each category");
                codes.iter_mut().zip(known).for_each(|(code, level)| *code = level.unwrap_or(-1.0) as f32);
                continue;
            }
        };
        features.push(feature.clone());
        columns.push((&feature.name, column));
    }
    if !features.is_empty() {
        let table = Table::new(columns).map_err(EncodeError::from)?;
        numbers.assign(&Encoder { features, ..*encoder }.encode(&table, 1)?.x);
    }
    Ok(x)
}
