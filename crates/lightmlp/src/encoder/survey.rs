//! Tells a column of numbers or dates, perhaps with a typo in it, from a column of words.

use hashbrown::HashSet;

use super::EncodeError;
use crate::table::{Column, DateOrder, Fault, Table, Values, unit};

/// What the cells of a column are.
pub(super) enum Content {
    Numbers(Survey),
    Dates(Survey, Option<DateOrder>),
    Words,
}

/// Some rows of a column, read as numbers or as dates.
#[derive(Default)]
pub(super) struct Survey {
    /// In row order, without the gaps.
    pub values: Vec<f64>,
    pub gaps: usize,
    /// What follows the numbers in the cells, such as `mm`, if anything does.
    pub unit: String,
    /// Cells that are values in no notation.
    words: usize,
    /// Cells that are values, but infinite, ambiguous or in another notation.
    doubtful: usize,
    first_fault: Option<(usize, Fault)>,
}

/// More distinct numbers than this make a measurement rather than a set of codes.
const FEW: usize = 20;

impl Content {
    /// A stray word among values is an error, which ends with `advice`.
    pub fn of(table: &Table, column: usize, rows: &[usize], advice: &str) -> Result<Self, EncodeError> {
        let accept = |values: &Values| {
            let survey = Survey::new(values, rows);
            match survey.first_fault {
                None => Ok(Some(survey)),
                Some(_) if !survey.words_are_strays(&table.columns()[column], values, rows) => Ok(None),
                Some(fault) => Err(EncodeError::fault(table, column, fault, advice)),
            }
        };
        if let Some(survey) = accept(&table.numbers(column))? {
            return Ok(Self::Numbers(survey));
        }
        let dates = table.dates(column, None);
        if let Some(survey) = accept(&dates)? {
            return Ok(Self::Dates(survey, dates.date_order()));
        }
        let Some(unit) = unit::common(&table.columns()[column]) else { return Ok(Self::Words) };
        let survey = accept(&table.numbers_in(unit, column))?;
        Ok(survey.map_or(Self::Words, |survey| Self::Numbers(Survey { unit: unit.to_owned(), ..survey })))
    }
}

impl Survey {
    fn new(values: &Values, rows: &[usize]) -> Self {
        let mut survey = Self { values: Vec::with_capacity(rows.len()), ..Self::default() };
        for &row in rows {
            match values.get(row) {
                Ok(value) if value.is_nan() => survey.gaps += 1,
                Ok(value) => survey.values.push(value),
                Err(fault) => {
                    *if fault.is_word() { &mut survey.words } else { &mut survey.doubtful } += 1;
                    survey.first_fault.get_or_insert((row, fault));
                }
            }
        }
        survey
    }

    /// Whether the words are slips (`12o`) or remarks (`<0.5`) among values, rather than levels (`1`, `2`, `3+`).
    fn words_are_strays(&self, column: &Column, values: &Values, rows: &[usize]) -> bool {
        let readable = self.values.len() + self.doubtful;
        if self.words == 0 || self.words > readable {
            return self.words == 0;
        }
        let distinct = |of_words: bool| {
            let rows = rows.iter().filter(|&&row| values.get(row).is_err_and(Fault::is_word) == of_words);
            rows.map(|&row| column.packed(row)).collect::<HashSet<_>>().len()
        };
        let (is_measurement, kinds_of_word) = (distinct(false) > FEW, distinct(true));
        if self.words * 10 <= readable {
            is_measurement || self.words <= 2 * kinds_of_word
        } else {
            is_measurement && kinds_of_word <= 3
        }
    }
}

/// The least and the greatest of `values`.
pub(super) fn range(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], x| [if x < low { x } else { low }, if x > high { x } else { high }];
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// The one of `ends`, the least and greatest value, that stands for "missing": it lies beyond all the other values by a
/// thousand times their range, or by a hundred times if it is a run of nines.
pub(super) fn missing_code(values: &[f64], ends: [f64; 2]) -> Option<f64> {
    ends.into_iter().find(|&code| {
        let ranges = if is_nines(code) { 100.0 } else { 1000.0 };
        let is_far_from = |values: &[f64]| {
            let [low, high] = range(values.iter().copied().filter(|&value| value != code));
            (low < high).then(|| (low - code).max(code - high) > ranges * (high - low))
        };
        // More values only widen the range, so a few of them rule out most columns.
        is_far_from(&values[..values.len().min(64)]) != Some(false) && is_far_from(values) == Some(true)
    })
}

pub(super) fn is_nines(value: f64) -> bool {
    (3..16).any(|digits| value.abs() == 10f64.powi(digits) - 1.0)
}
