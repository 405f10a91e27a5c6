//! What the input columns hold, and the checks on them that both models share.

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{ClassicalError, Result};

/// Input columns come as `[numbers | flags | one code per category]`. The default is numbers alone.
///
/// A basis acts on the numbers. Each flag, and each level of a category, gets a weight of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// How many columns of 0 and 1 follow the numbers.
    pub flags: usize,
    /// Each category's number of levels. Its column holds a level's index, or -1 for none.
    pub levels: Vec<usize>,
}

impl Layout {
    /// How many of `columns` are numbers.
    pub(super) fn numbers(&self, columns: usize) -> usize {
        columns.saturating_sub(self.flags.saturating_add(self.levels.len()))
    }

    /// How many weights the flags and levels take.
    pub(super) fn indicator_count(&self) -> usize {
        self.levels.iter().fold(self.flags, |sum, &levels| sum.saturating_add(levels))
    }

    /// A row's flags and one-hot levels as (index, value), so that no rows × levels matrix is ever needed.
    pub(super) fn indicators(&self, row: ArrayView1<f64>) -> impl Iterator<Item = (usize, f64)> + Clone {
        let numbers = self.numbers(row.len());
        let flags = (0..self.flags).map(move |flag| (flag, row[numbers + flag]));
        let codes = self.levels.iter().enumerate().scan(self.flags, move |next, (category, levels)| {
            let first = std::mem::replace(next, *next + levels);
            Some((first, row[numbers + self.flags + category]))
        });
        flags.chain(codes.filter(|&(_, code)| code >= 0.0).map(|(first, code)| (first + code as usize, 1.0)))
    }

    /// Checks that `x` has this layout after `numbers` columns of numbers.
    pub(super) fn check(&self, x: ArrayView2<f64>, numbers: usize) -> Result<()> {
        let first_code = numbers.saturating_add(self.flags);
        check_count("input columns", first_code.saturating_add(self.levels.len()), x.ncols())?;
        check_finite("inputs", x)?;
        for (column, &levels) in (first_code..).zip(&self.levels) {
            let is_code = |code: f64| code.fract() == 0.0 && (-1.0..levels as f64).contains(&code);
            if let Some(row) = x.column(column).iter().position(|&code| !is_code(code)) {
                return Err(ClassicalError::Code { row, column, code: x[[row, column]], levels });
            }
        }
        Ok(())
    }

    /// Checks the rows to be fitted, and returns how many columns are numbers.
    pub(super) fn check_training(&self, x: ArrayView2<f64>, targets: usize, weights: Option<&[f64]>) -> Result<usize> {
        if x.nrows() == 0 {
            return Err(ClassicalError::NoRows);
        }
        check_count("rows of targets", x.nrows(), targets)?;
        if let Some(weights) = weights {
            check_count("row weights", x.nrows(), weights.len())?;
            if !weights.iter().all(|w| w.is_finite() && *w >= 0.0) || weights.iter().all(|w| *w == 0.0) {
                return Err(ClassicalError::Setting("row weights must be finite, not negative, and not all zero"));
            }
        }
        let numbers = self.numbers(x.ncols());
        self.check(x, numbers).map(|()| numbers)
    }
}

pub(super) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(ClassicalError::Shape { what, expected, found }) }
}

pub(super) fn check_finite(what: &'static str, matrix: ArrayView2<f64>) -> Result<()> {
    match matrix.indexed_iter().find(|(_, value)| !value.is_finite()) {
        Some(((row, column), _)) => Err(ClassicalError::NotFinite { what, row, column }),
        None => Ok(()),
    }
}
