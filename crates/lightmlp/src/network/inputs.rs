//! The rows that go into a network, dense or sparse.

use std::borrow::Cow;

use lightmlp_kernels::{Matrix, Real};

use super::Network;
use super::error::{NetworkError, expect, require};

/// A matrix in compressed sparse row form. Only a tile of it is ever made dense.
#[derive(Clone, Copy, Debug)]
pub struct Sparse<'a, T> {
    width: usize,
    starts: &'a [usize],
    columns: &'a [u32],
    values: &'a [T],
}

impl<'a, T: Real> Sparse<'a, T> {
    /// Row `r` has `values[starts[r]..starts[r + 1]]`, in the same run of `columns`. Values for one cell add up.
    pub fn new(width: usize, starts: &'a [usize], columns: &'a [u32], values: &'a [T]) -> Result<Self, NetworkError> {
        expect("column indices, one for each value", values.len(), columns.len())?;
        let rising = starts.is_sorted() && starts.last().is_some_and(|&end| end <= values.len());
        require(rising, "the list of rows' starts", "rising, and within the values", "not")?;
        let last = columns.iter().copied().max().unwrap_or(0);
        require((last as usize) < width, "a column's index", "below the number of columns", last)?;
        Ok(Self { width, starts, columns, values })
    }

    /// Rows and columns.
    pub fn dim(&self) -> (usize, usize) {
        (self.starts.len() - 1, self.width)
    }

    /// A row's stored cells, as column and value.
    pub(super) fn cells(&self, row: usize) -> impl Iterator<Item = (usize, T)> {
        (self.starts[row]..self.starts[row + 1]).map(|cell| (self.columns[cell] as usize, self.values[cell]))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Inputs<'a, T: Real> {
    /// Row by row.
    Dense(Cow<'a, [T]>),
    Sparse(Sparse<'a, T>),
}

impl<T: Real> Inputs<'_, T> {
    pub fn borrowed(&self) -> Inputs<'_, T> {
        match self {
            Self::Dense(values) => Inputs::Dense(Cow::Borrowed(values)),
            Self::Sparse(sparse) => Inputs::Sparse(*sparse),
        }
    }

    /// Copies these rows into `out`: as many of the network's inputs as fit, from the one at `first`.
    pub fn gather(&self, network: &Network<T>, rows: &[u32], first: usize, out: &mut Matrix<T>) {
        match self {
            Self::Dense(values) => {
                network.kernels.gather(&values[first..], network.architecture().inputs, rows, out.factor_mut());
            }
            Self::Sparse(sparse) => {
                out.clear();
                let wanted = first..first + out.factor().shape().1;
                for (place, &row) in rows.iter().enumerate() {
                    for (column, value) in sparse.cells(row as usize).filter(|(column, _)| wanted.contains(column)) {
                        *out.entry(place, column - first) += value;
                    }
                }
            }
        }
    }
}
