//! `A⁺ = V·S⁺·Uᵀ`, where `S⁺` inverts the singular values that are not rounding error.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::layout::check_finite;
use super::{ClassicalError, Result};
use crate::linalg::{self, Svd};

/// The Moore–Penrose pseudo-inverse: of all `w` that minimise `‖A·w − t‖`, `A⁺·t` is the shortest.
///
/// Singular values under `ε · max(rows, columns)` times the largest count as zero.
pub fn pseudo_inverse(matrix: ArrayView2<f64>) -> Result<Array2<f64>> {
    check_finite("matrix", matrix)?;
    if matrix.is_empty() {
        return Ok(matrix.t().to_owned());
    }
    let svd = linalg::svd(matrix).ok_or(ClassicalError::Overflow)?;
    Ok(invert(&svd, rank(&svd, matrix.nrows().max(matrix.ncols()))))
}

/// The shortest `w` that minimises `‖triangle·w − targets‖`, and the rank, for the square `R` of a design of `rows` rows.
///
/// The rank is judged on columns of equal length, so that a column of large values cannot make the rest look like
/// rounding error.
pub(super) fn solve(triangle: ArrayView2<f64>, targets: ArrayView2<f64>, rows: usize) -> Result<(Array2<f64>, usize)> {
    let lengths = triangle.map_axis(Axis(0), |column| column.fold(0.0, |length: f64, &cell| length.hypot(cell)));
    let lengths = lengths.mapv(|length| if length == 0.0 { 1.0 } else { length });
    let svd = linalg::svd((&triangle / &lengths).view()).ok_or(ClassicalError::Overflow)?;
    let rank = rank(&svd, rows.max(triangle.ncols()));
    let lengths = lengths.insert_axis(Axis(1));
    let solution = invert(&svd, rank).dot(&targets) / &lengths;
    // Adding any mix of these directions fits equally well; the shortest solution has none of them.
    let free = &svd.v.slice(s![.., rank..]) / &lengths;
    let excess = free.dot(&pseudo_inverse(free.view())?.dot(&solution));
    Ok((solution - excess, rank))
}

fn rank(svd: &Svd, longer_side: usize) -> usize {
    let rounding = svd.values[0] * f64::EPSILON * longer_side as f64;
    svd.values.iter().filter(|&&value| value > rounding).count()
}

fn invert(svd: &Svd, rank: usize) -> Array2<f64> {
    (&svd.v.slice(s![.., ..rank]) / &svd.values.slice(s![..rank])).dot(&svd.u.slice(s![.., ..rank]).t())
}
