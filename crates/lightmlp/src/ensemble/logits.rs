//! From several networks' logits to one prediction.

use lightmlp_kernels::{Kernels, Level, Matrix, Real};
use ndarray::{Array2, ArrayView2, Axis};

use super::{Goal, Result};
use crate::engine::Sweep;
use crate::network::{dataset::row_major, error::expect};
use crate::{Loss, Network, NetworkError};

/// Rows × units: the sum of each network's logits times its weight, on this thread.
pub(super) fn weighted_sum<'a>(
    goal: Goal,
    networks: impl Iterator<Item = (f64, &'a Network)>,
    x: ArrayView2<f32>,
) -> Result<Array2<f64>> {
    let mut sum = Array2::zeros((x.nrows(), goal.units()));
    let (inputs, mut logits) = (row_major(x), vec![0.0; sum.len()]);
    let networks = Vec::from_iter(networks.filter(|&(weight, _)| weight != 0.0));
    // Networks of one shape share their scratch space: for one row, making it takes as long as the maths.
    for alike in networks.chunk_by(|(_, a), (_, b)| a.architecture() == b.architecture()) {
        expect("input columns", alike[0].1.architecture().inputs, x.ncols())?;
        let mut sweep = Sweep::new(alike[0].1, x.nrows(), 1);
        for &(weight, network) in alike {
            sweep.map(network, &inputs, &mut logits, goal.units(), |tile, out| tile.copy_outputs(out));
            sum.iter_mut().zip(&logits).for_each(|(sum, &logit)| *sum += weight * f64::from(logit));
        }
    }
    Ok(sum)
}

/// Rows × classes of probabilities that sum to 1, or rows × targets.
pub(super) fn link(goal: Goal, loss: Loss, logits: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut units = transposed(logits);
    kernels()?.link(loss, units.view_mut());
    let outputs = Array2::from_shape_fn((logits.nrows(), goal.outputs()), |(row, output)| match goal {
        Goal::Classes(2) if output == 0 => 1.0 - units.row(0)[row],
        Goal::Classes(2) => units.row(0)[row],
        // Separate sigmoids can all be zero, and must still give shares.
        Goal::Classes(_) => units.row(output)[row] + f64::MIN_POSITIVE,
        Goal::Values(_) => units.row(output)[row],
    });
    Ok(if loss == Loss::SquaredSigmoid { &outputs / &outputs.sum_axis(Axis(1)).insert_axis(Axis(1)) } else { outputs })
}

pub(super) fn kernels() -> Result<&'static dyn Kernels<f64>> {
    Ok(f64::kernels(Level::chosen().map_err(NetworkError::from)?))
}

/// Units × rows, as the kernels for losses take them.
pub(super) fn transposed(values: ArrayView2<f64>) -> Matrix<f64> {
    let mut matrix = Matrix::zeros(values.ncols(), values.nrows());
    for (unit, column) in values.columns().into_iter().enumerate() {
        matrix.row_mut(unit).iter_mut().zip(column).for_each(|(to, &value)| *to = value);
    }
    matrix
}
