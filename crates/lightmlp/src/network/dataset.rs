//! Inputs, targets and row weights, borrowed.

use std::borrow::Cow;

use lightmlp_kernels::{Loss, Real};
use ndarray::ArrayView2;

use super::{
    Architecture,
    error::{NetworkError, expect, require},
    inputs::{Inputs, Sparse},
};

/// Rows to learn from or to score. Matrices in row-major order are not copied.
#[derive(Clone, Debug)]
pub struct Dataset<'a, T: Real> {
    pub(crate) x: Inputs<'a, T>,
    pub(crate) y: Cow<'a, [T]>,
    pub(crate) weights: Option<&'a [T]>,
    inputs: usize,
    targets: usize,
    all_rows: usize,
    rows: Cow<'a, [u32]>,
}

/// A matrix's values, row by row.
pub(crate) fn row_major<'a, T: Real>(matrix: ArrayView2<'a, T>) -> Cow<'a, [T]> {
    match matrix.to_slice() {
        Some(values) => Cow::Borrowed(values),
        None => Cow::Owned(matrix.as_standard_layout().into_owned().into_raw_vec_and_offset().0),
    }
}

/// The first cell that is not `fine`, as an error.
fn check_cells<T: Real>(
    (what, allowed): (&'static str, &str),
    values: &[T],
    columns: usize,
    rows: impl Iterator<Item = usize>,
    fine: impl Fn(T) -> bool,
) -> Result<(), NetworkError> {
    for row in rows {
        let cells = &values[row * columns..][..columns];
        if let Some(column) = cells.iter().position(|&cell| !fine(cell)) {
            return Err(NetworkError::Value {
                what,
                allowed: allowed.into(),
                row,
                column,
                value: cells[column].wide(),
            });
        }
    }
    Ok(())
}

impl<'a, T: Real> Dataset<'a, T> {
    /// `x` is rows × inputs and `y` rows × outputs, or one column of class indices for the softmax.
    pub fn new(x: ArrayView2<'a, T>, y: ArrayView2<'a, T>) -> Result<Self, NetworkError> {
        Self::of(Inputs::Dense(row_major(x)), x.dim(), y)
    }

    /// Like [`new`](Self::new), for training on a sparse matrix.
    pub fn sparse(x: Sparse<'a, T>, y: ArrayView2<'a, T>) -> Result<Self, NetworkError> {
        Self::of(Inputs::Sparse(x), x.dim(), y)
    }

    fn of(x: Inputs<'a, T>, (all_rows, inputs): (usize, usize), y: ArrayView2<'a, T>) -> Result<Self, NetworkError> {
        expect("rows of targets", all_rows, y.nrows())?;
        require(u32::try_from(all_rows).is_ok(), "the number of rows", "below 2³²", all_rows)?;
        if all_rows == 0 {
            return Err(NetworkError::NoRows);
        }
        let rows = (0..all_rows as u32).collect();
        Ok(Self { x, y: row_major(y), weights: None, inputs, targets: y.ncols(), all_rows, rows })
    }

    /// Gives each row of the matrices a weight. The loss becomes a weighted mean.
    pub fn weighted(self, weights: &'a [T]) -> Result<Self, NetworkError> {
        expect("row weights", self.all_rows, weights.len())?;
        let fine = |weight: T| weight >= T::zero() && weight.is_finite();
        check_cells(("weights", "finite and not negative"), weights, 1, 0..weights.len(), fine)?;
        if weights.iter().all(T::is_zero) {
            return Err(NetworkError::NoWeight);
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Only these rows of the matrices, with nothing copied.
    pub fn select<'b>(&'b self, rows: &'b [u32]) -> Result<Dataset<'b, T>, NetworkError> {
        self.check_rows(rows)?;
        Ok(Dataset { x: self.x.borrowed(), y: Cow::Borrowed(&self.y), rows: Cow::Borrowed(rows), ..*self })
    }

    /// The rows in use, as indices into the matrices. There is at least one.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The whole input matrix, whichever rows are in use. Panics if it is [`sparse`](Self::sparse).
    pub fn x(&self) -> ArrayView2<'_, T> {
        let Inputs::Dense(values) = &self.x else { panic!("a sparse matrix has no dense view") };
        ArrayView2::from_shape((self.all_rows, self.inputs), values).expect("it was made from this shape")
    }

    /// The whole target matrix, whichever rows are in use.
    pub fn y(&self) -> ArrayView2<'_, T> {
        ArrayView2::from_shape((self.all_rows, self.targets), &self.y).expect("it was made from this shape")
    }

    /// The weight of a row of the matrices.
    pub fn weight(&self, row: u32) -> T {
        self.weights.map_or(T::one(), |weights| weights[row as usize])
    }

    /// The sum of these rows' weights.
    pub fn total_weight(&self, rows: &[u32]) -> f64 {
        match self.weights {
            Some(weights) => rows.iter().map(|&row| weights[row as usize].wide()).sum(),
            None => rows.len() as f64,
        }
    }

    /// Looks for an input that is NaN or infinite. That takes a pass over the data, so training does it only once a
    /// loss has come out as not finite, which any such input causes.
    pub fn check_finite(&self) -> Result<(), NetworkError> {
        let sparse = match &self.x {
            Inputs::Dense(x) => return check_cells(("inputs", "finite"), x, self.inputs, self.indices(), T::is_finite),
            Inputs::Sparse(sparse) => sparse,
        };
        let mut cells = self.indices().flat_map(|row| sparse.cells(row).map(move |(column, cell)| (row, column, cell)));
        cells.find(|(_, _, cell)| !cell.is_finite()).map_or(Ok(()), |(row, column, cell)| {
            Err(NetworkError::Value { what: "inputs", allowed: "finite".into(), row, column, value: cell.wide() })
        })
    }

    pub(crate) fn check_rows(&self, rows: &[u32]) -> Result<(), NetworkError> {
        // Comparing vectorises on any processor; taking the largest does not.
        if !rows.is_empty() && rows.iter().fold(true, |fine, &row| fine & (row < self.all_rows as u32)) {
            return Ok(());
        }
        let last = rows.iter().copied().max().ok_or(NetworkError::NoRows)?;
        require((last as usize) < self.all_rows, "a row's index", "below the number of rows", last)
    }

    pub(super) fn check_inputs(&self, architecture: &Architecture) -> Result<(), NetworkError> {
        expect("input columns", architecture.inputs, self.inputs)
    }

    pub(crate) fn check_shape(&self, architecture: &Architecture) -> Result<(), NetworkError> {
        self.check_inputs(architecture)?;
        expect("target columns", architecture.targets(), self.targets)
    }

    /// Checks the shapes, and that the loss is defined for every target.
    pub fn check(&self, architecture: &Architecture) -> Result<(), NetworkError> {
        self.check_shape(architecture)?;
        let (allowed, least, most) = match architecture.loss {
            Loss::Squared | Loss::SquaredSigmoid | Loss::Huber { .. } => {
                ("finite".into(), T::min_value(), T::max_value())
            }
            Loss::Poisson => ("finite and not negative".into(), T::zero(), T::max_value()),
            Loss::BinaryCrossEntropy => ("from 0 to 1".into(), T::zero(), T::one()),
            Loss::SoftmaxCrossEntropy => {
                let last = architecture.outputs - 1;
                (format!("class indices from 0 to {last}"), T::zero(), T::of(last as f64))
            }
        };
        let whole = architecture.loss == Loss::SoftmaxCrossEntropy;
        let fine = |t: T| least <= t && t <= most && (!whole || f64::from(t.wide() as u32) == t.wide());
        check_cells(("targets", &allowed), &self.y, self.targets, self.indices(), fine)
    }

    fn indices(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().map(|&row| row as usize)
    }
}
