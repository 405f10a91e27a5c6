//! The extreme eigenvalues of a symmetric matrix that is known only through its products.
//!
//! Each product adds a row to a small tridiagonal matrix, whose extremes close in on the true ones from inside. Only
//! two vectors are kept: as they lose orthogonality, eigenvalues get repeated, which does the extremes no harm.

use ndarray::{Array1, Array2};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

use crate::analysis::{AnalysisError, Result};
use crate::linalg::symmetric_eigen;

/// It stops early when the error is this share of the eigenvalues' size.
const ENOUGH: f64 = 1e-9;

/// The two ends of a spectrum. The true ends are never inside them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremes {
    pub smallest: f64,
    pub largest: f64,
    /// Each of the two is within this of a true eigenvalue.
    pub error: f64,
}

pub(super) fn extremes(size: usize, products: usize, times: &dyn Fn(&[f64]) -> Result<Vec<f64>>) -> Result<Extremes> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut next = Array1::<f64>::from_shape_simple_fn(size, || random.sample(StandardNormal));
    let (mut current, mut length) = (Array1::zeros(size), next.dot(&next).sqrt());
    let (mut diagonal, mut beside, mut scale) = (Vec::new(), Vec::new(), 0.0_f64);
    loop {
        let previous = std::mem::replace(&mut current, next / length);
        next = Array1::from(times(&current.to_vec())?);
        next.scaled_add(-length, &previous);
        let along = next.dot(&current);
        next.scaled_add(-along, &current);
        length = next.dot(&next).sqrt();
        diagonal.push(along);
        beside.push(length);
        scale = scale.max(along.abs()).max(length);

        let last = diagonal.len() == products || length <= ENOUGH * scale;
        if last || diagonal.len() % 10 == 0 {
            let found = of_tridiagonal(&diagonal, &beside)?;
            if last || found.error <= ENOUGH * scale {
                return Ok(found);
            }
        }
    }
}

/// The last value of `beside` lies outside the matrix: it measures what the steps so far have missed.
fn of_tridiagonal(diagonal: &[f64], beside: &[f64]) -> Result<Extremes> {
    let last = diagonal.len() - 1;
    let matrix = Array2::from_shape_fn((last + 1, last + 1), |(row, column)| match row.abs_diff(column) {
        0 => diagonal[row],
        1 => beside[row.min(column)],
        _ => 0.0,
    });
    let (values, vectors) = symmetric_eigen(matrix.view()).ok_or(AnalysisError::NotFinite)?;
    let error = beside[last] * vectors[[last, 0]].abs().max(vectors[[last, last]].abs());
    Ok(Extremes { smallest: values[0], largest: values[last], error })
}
