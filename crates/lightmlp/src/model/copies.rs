//! Rows that are copies of one another, as resampling makes them, become one row with their weights added up.
//!
//! Apart, a row could be validated by its own copy. Merged and put in a fixed order, a row with a weight of 2 gives
//! exactly the model that the row twice would, and a weight of 0 the model without it.

use std::cmp::Ordering;

use hashbrown::HashSet;

use super::Result;
use crate::encoder::{EncodeError, Roles};
use crate::table::{Column, Table, Values};

/// Merging copies the table, which is done only up to this many cells.
const MOST_CELLS: usize = 1_000_000;
/// So few rows could all differ in a column that has only a few values.
const LEAST_ROWS: usize = 8;

/// The merged table, whose weights `roles` now names, and how many rows were copies. `None` leaves the table as it is:
/// if it has neither copies nor unequal weights, or if rows could be alike by chance.
pub(crate) fn merge(table: &Table, roles: &mut Roles) -> Result<Option<(Table, usize)>> {
    if table.rows() * table.columns().len() > MOST_CELLS {
        return Ok(None);
    }
    // Bad weights are reported where they are used.
    let Some((weight_column, weights)) = weights(table, roles) else { return Ok(None) };
    let others: Vec<usize> = (0..table.columns().len()).filter(|&column| Some(column) != weight_column).collect();
    let keys: Vec<_> = others.iter().map(|&column| Key::new(table, column)).collect();
    let compare = |&a: &usize, &b: &usize| {
        keys.iter().map(|key| key.order(a, b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let mut rows: Vec<usize> = (0..table.rows()).filter(|&row| weights[row] > 0.0).collect();
    rows.sort_by(compare);
    let alike = rows.chunk_by(|a, b| compare(a, b).is_eq());
    let (firsts, totals): (Vec<usize>, Vec<f64>) =
        alike.map(|alike| (alike[0], alike.iter().map(|&row| weights[row]).sum::<f64>())).unzip();

    let is_plain = firsts.len() == table.rows() && totals.iter().all(|&total| total == totals[0]);
    if is_plain || firsts.len() < LEAST_ROWS || !others.iter().any(|&column| tells_apart(table, column, &firsts)) {
        return Ok(None);
    }
    Ok(Some((reweighted(table.select(&firsts), roles, totals)?, rows.len() - firsts.len())))
}

/// The column of weights, and each row's, if all are valid.
pub(super) fn weights(table: &Table, roles: &Roles) -> Option<(Option<usize>, Vec<f64>)> {
    let Some(name) = &roles.weight else { return Some((None, vec![1.0; table.rows()])) };
    let column = table.find(name).ok()?;
    let values = table.numbers(column);
    let weights = (0..table.rows()).map(|row| values.get(row).ok().filter(|&weight| weight >= 0.0));
    Some((Some(column), weights.collect::<Option<_>>()?))
}

/// `table` with these weights, in the column that `roles` names or else in a new one.
pub(super) fn reweighted(table: Table, roles: &mut Roles, weights: Vec<f64>) -> Result<Table> {
    let unused = || (1..).map(|tries| format!("weight{}", "'".repeat(tries))).find(|name| table.find(name).is_err());
    roles.weight = roles.weight.take().or_else(unused);
    let name = roles.weight.as_deref().expect("some name is unused");
    Ok(table.with_column(name, Column::from_numbers(weights)).map_err(EncodeError::from)?)
}

/// Whether the column is a measurement, with fractions, that no two of `rows` share. Then no rows are alike by chance.
fn tells_apart(table: &Table, column: usize, rows: &[usize]) -> bool {
    let (values, mut seen) = (table.numbers(column), HashSet::new());
    rows.iter().all(|&row| values.get(row).is_ok_and(|value| seen.insert(value.to_bits())))
        && rows.iter().any(|&row| values.get(row).is_ok_and(|value| value.fract().abs() > 0.0))
}

/// A fixed order of two rows by one column, the same whether its cells were typed in a file or came from a frame.
struct Key<'a> {
    cells: &'a Column,
    numbers: Values<'a>,
    dates: Values<'a>,
}

impl<'a> Key<'a> {
    fn new(table: &'a Table, column: usize) -> Self {
        Self { cells: &table.columns()[column], numbers: table.numbers(column), dates: table.dates(column, None) }
    }

    /// Words go first, then numbers and dates by size, then gaps.
    fn order(&self, a: usize, b: usize) -> Ordering {
        match [a, b].map(|row| self.numbers.get(row).or_else(|_| self.dates.get(row))) {
            [Ok(a), Ok(b)] if !(a.is_nan() && b.is_nan()) => a.total_cmp(&b),
            _ if self.cells.cell(a) == self.cells.cell(b) => Ordering::Equal,
            [first, second] => (first.is_ok().cmp(&second.is_ok()))
                .then_with(|| self.cells.cell(a).to_string().cmp(&self.cells.cell(b).to_string())),
        }
    }
}
