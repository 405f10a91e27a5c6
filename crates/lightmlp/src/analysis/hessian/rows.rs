use ndarray::{Array2, Axis};

use crate::network::{error::require, inputs::Inputs};
use crate::{Dataset, NetworkError, Real};

/// A dataset's rows that are in use and have weight, copied to `f64`.
#[derive(Clone, Debug)]
pub(in crate::analysis) struct Rows {
    pub x: Array2<f64>,
    pub y: Array2<f64>,
    /// They add up to 1.
    pub weights: Vec<f64>,
}

impl Rows {
    pub fn of<T: Real>(data: &Dataset<T>) -> Result<Self, NetworkError> {
        require(matches!(data.x, Inputs::Dense(_)), "the input matrix of this analysis", "dense", "sparse")?;
        data.check_finite()?;
        let total = data.total_weight(data.rows());
        let weighted = data.rows().iter().map(|&row| (row as usize, data.weight(row).wide() / total));
        let (rows, weights): (Vec<usize>, Vec<f64>) = weighted.filter(|&(_, weight)| weight > 0.0).unzip();
        if rows.is_empty() {
            return Err(NetworkError::NoWeight);
        }
        let [x, y] = [data.x(), data.y()].map(|matrix| matrix.select(Axis(0), &rows).mapv(T::wide));
        Ok(Self { x, y, weights })
    }

    pub fn dataset(&self) -> Result<Dataset<'_, f64>, NetworkError> {
        Dataset::new(self.x.view(), self.y.view())?.weighted(&self.weights)
    }
}
