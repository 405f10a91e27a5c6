//! Row-major matrices whose rows fill whole cache lines.
//!
//! The padding after a row's last column is zero, and every kernel leaves it so.

use std::ops::{Deref, Range};

use crate::{Aligned, Real};

/// `columns` rounded up to whole cache lines.
#[inline(always)]
pub fn padded<T: Real>(columns: usize) -> usize {
    columns.next_multiple_of(T::LINE)
}

/// A matrix in a slice. The kernels' safety rests on its makers: every padded row lies within the slice.
#[derive(Clone, Copy, Debug)]
pub struct Strided<Values> {
    pub(crate) values: Values,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) stride: usize,
}

pub type View<'a, T> = Strided<&'a [T]>;
pub type ViewMut<'a, T> = Strided<&'a mut [T]>;

#[inline(always)]
fn assert_fits<T: Real>(values: &[T], rows: usize, columns: usize, stride: usize) {
    let last_row = rows.saturating_sub(1).saturating_mul(stride);
    assert!(columns <= stride && stride.is_multiple_of(T::LINE), "a row must fit a stride of whole lines");
    assert!(rows == 0 || last_row.saturating_add(padded::<T>(columns)) <= values.len(), "the buffer is too short");
}

impl<T: Real, Values: Deref<Target = [T]>> Strided<Values> {
    #[inline(always)]
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// One row, with its padding.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.stride..][..padded::<T>(self.columns)]
    }
}

impl<'a, T: Real> View<'a, T> {
    #[inline(always)]
    pub fn new(values: &'a [T], rows: usize, columns: usize, stride: usize) -> Self {
        assert_fits(values, rows, columns, stride);
        Self { values, rows, columns, stride }
    }

    /// Some rows, and some columns from the start of a cache line.
    #[inline(always)]
    pub fn part(self, [rows, columns]: [Range<usize>; 2]) -> Self {
        self.rows(rows).columns(columns)
    }

    #[inline(always)]
    pub fn rows(self, range: Range<usize>) -> Self {
        Self::new(&self.values[range.start * self.stride..], range.len(), self.columns, self.stride)
    }

    /// Some columns, from the start of a cache line.
    #[inline(always)]
    pub fn columns(self, range: Range<usize>) -> Self {
        Self::new(&self.values[range.start..], self.rows, range.len(), self.stride)
    }
}

impl<'a, T: Real> ViewMut<'a, T> {
    #[inline(always)]
    pub fn new(values: &'a mut [T], rows: usize, columns: usize, stride: usize) -> Self {
        assert_fits(values, rows, columns, stride);
        Self { values, rows, columns, stride }
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_, T> {
        View { values: self.values, rows: self.rows, columns: self.columns, stride: self.stride }
    }

    /// As [`View::part`].
    #[inline(always)]
    pub fn part(self, [rows, columns]: [Range<usize>; 2]) -> Self {
        Self::new(&mut self.values[rows.start * self.stride + columns.start..], rows.len(), columns.len(), self.stride)
    }

    /// One row, with its padding.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.stride..][..padded::<T>(self.columns)]
    }
}

/// A matrix as the maths sees it: a view, or the transpose of one.
#[derive(Clone, Copy, Debug)]
pub struct Oriented<Values> {
    pub(crate) view: Strided<Values>,
    pub(crate) transposed: bool,
}

pub type Factor<'a, T> = Oriented<&'a [T]>;
pub type FactorMut<'a, T> = Oriented<&'a mut [T]>;

impl<Values> Oriented<Values> {
    #[inline(always)]
    pub fn shape(&self) -> (usize, usize) {
        if self.transposed { (self.view.columns, self.view.rows) } else { (self.view.rows, self.view.columns) }
    }

    /// The transpose.
    #[inline(always)]
    pub fn t(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }
}

impl<T: Real> Factor<'_, T> {
    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> T {
        let (row, column) = if self.transposed { (column, row) } else { (row, column) };
        self.view.values[row * self.view.stride + column]
    }

    /// Some columns; unless it is transposed, from the start of a cache line.
    #[inline(always)]
    pub fn columns(self, range: Range<usize>) -> Self {
        Self { view: if self.transposed { self.view.rows(range) } else { self.view.columns(range) }, ..self }
    }
}

impl<Values> Strided<Values> {
    /// This matrix, or its transpose.
    #[inline(always)]
    pub fn oriented(self, transposed: bool) -> Oriented<Values> {
        Oriented { view: self, transposed }
    }
}

impl<Values> From<Strided<Values>> for Oriented<Values> {
    #[inline(always)]
    fn from(view: Strided<Values>) -> Self {
        view.oriented(false)
    }
}

/// Scratch space for a matrix of up to the shape that it was made with.
///
/// [`factor`](Self::factor), [`entry`](Self::entry) and [`set_rows`](Self::set_rows) see that shape. The rest see how it is stored.
#[derive(Debug, Default)]
pub struct Matrix<T> {
    values: Aligned<T>,
    rows: usize,
    columns: usize,
    stride: usize,
    transposed: bool,
    most_rows: usize,
}

impl<T: Real> Matrix<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::stored(rows, columns, false)
    }

    /// If `transposed`, it is stored column by column, so that a few columns waste no lanes.
    pub fn stored(rows: usize, columns: usize, transposed: bool) -> Self {
        let (most_rows, (rows, columns)) = (rows, if transposed { (columns, rows) } else { (rows, columns) });
        // With an odd number of lines per row, a walk down a column spreads over all sets of the cache.
        let lines = columns.div_ceil(T::LINE);
        let stride = T::LINE * if lines > 4 { lines | 1 } else { lines };
        Self { values: Aligned::zeros(rows.strict_mul(stride)), rows, columns, stride, transposed, most_rows }
    }

    /// Another of the same size, stored alike.
    pub fn like(&self) -> Self {
        Self { values: Aligned::zeros(self.values.len()), ..*self }
    }

    /// Rows given up keep their values, so if it is transposed they do not count as zero padding.
    #[inline(always)]
    pub fn set_rows(&mut self, rows: usize) {
        assert!(rows <= self.most_rows, "the matrix has no room for so many rows");
        *(if self.transposed { &mut self.columns } else { &mut self.rows }) = rows;
    }

    #[inline(always)]
    pub fn factor(&self) -> Factor<'_, T> {
        self.view().oriented(self.transposed)
    }

    #[inline(always)]
    pub fn factor_mut(&mut self) -> FactorMut<'_, T> {
        let transposed = self.transposed;
        self.view_mut().oriented(transposed)
    }

    #[inline(always)]
    pub fn entry(&mut self, row: usize, column: usize) -> &mut T {
        if self.transposed { &mut self.row_mut(column)[row] } else { &mut self.row_mut(row)[column] }
    }

    /// Zeroes the rows in use.
    pub fn clear(&mut self) {
        self.values[..self.rows * self.stride].fill(T::zero());
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_, T> {
        View { values: &self.values, rows: self.rows, columns: self.columns, stride: self.stride }
    }

    #[inline(always)]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut { values: &mut self.values, rows: self.rows, columns: self.columns, stride: self.stride }
    }

    /// One row, without its padding.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.stride..][..self.columns]
    }

    /// One row, without its padding.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.stride..][..self.columns]
    }
}
