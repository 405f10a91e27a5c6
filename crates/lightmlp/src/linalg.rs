//! Dense factorisations. faer is slow to compile, so it is used only here, only on `f64`, and from no generic code.

use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Mat, MatRef, Side};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

/// `matrix = u · diag(values) · vᵀ`, largest value first, with as many values as the matrix's shorter side.
pub(crate) struct Svd {
    pub u: Array2<f64>,
    pub values: Array1<f64>,
    pub v: Array2<f64>,
}

/// `None` if the iteration fails, as it does on values that are not finite.
pub(crate) fn svd(matrix: ArrayView2<f64>) -> Option<Svd> {
    let svd = to_faer(matrix).thin_svd().ok()?;
    Some(Svd {
        u: from_faer(svd.U()),
        values: svd.S().column_vector().iter().copied().collect(),
        v: from_faer(svd.V()),
    })
}

/// The triangle `R` of `matrix = Q·R`.
pub(crate) fn qr_triangle(matrix: ArrayView2<f64>) -> Array2<f64> {
    from_faer(to_faer(matrix).qr().thin_R())
}

/// A symmetric matrix's eigenvalues, smallest first, and its eigenvectors as columns.
pub(crate) fn symmetric_eigen(matrix: ArrayView2<f64>) -> Option<(Vec<f64>, Array2<f64>)> {
    let eigen = to_faer(matrix).self_adjoint_eigen(Side::Lower).ok()?;
    Some((eigen.S().column_vector().iter().copied().collect(), from_faer(eigen.U())))
}

/// The factorisation `L·Lᵀ` of a symmetric matrix.
pub(crate) struct Cholesky(Llt<f64>);

impl Cholesky {
    /// `None` unless the matrix is positive definite.
    pub fn new(matrix: ArrayView2<f64>) -> Option<Self> {
        to_faer(matrix.t()).llt(Side::Lower).ok().map(Self)
    }

    pub fn solve(&self, right: ArrayView1<f64>) -> Array1<f64> {
        self.0.solve(to_faer(right.insert_axis(Axis(1)))).col(0).iter().copied().collect()
    }

    pub fn inverse_diagonal(&self) -> Array1<f64> {
        self.0.inverse().diagonal().column_vector().iter().copied().collect()
    }
}

fn to_faer(matrix: ArrayView2<f64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[[row, column]])
}

fn from_faer(matrix: MatRef<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |(row, column)| matrix[(row, column)])
}
