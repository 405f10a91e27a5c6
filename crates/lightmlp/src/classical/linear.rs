//! `y = Φ(x)·W`, solved in one step. Φ is rows × features: a 1, the basis functions, then flags and levels.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::basis::Functions;
use super::layout::{check_count, check_finite};
use super::pseudo_inverse::solve;
use super::{Basis, ClassicalError, Layout, Result};
use crate::linalg::qr_triangle;

/// The most basis functions, flags and levels in one model. Time grows as rows × features².
pub const MAX_FEATURES: usize = 2000;

/// Φ is built this many rows at a time, so memory does not grow as rows × features.
const BLOCK: usize = 4096;

/// Settings for a [`LinearModel`], which minimises `Σ weight·‖Φ(x)·W − y‖² + ridge·‖W‖²`.
///
/// The ridge spares the bias. Where several `W` fit equally well, the fit is the shortest, as with the pseudo-inverse.
///
/// ```
/// use lightmlp::classical::{Basis, LeastSquares};
/// use ndarray::array;
///
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0]], array![[1.0], [2.0], [5.0], [10.0]]);
/// let settings = LeastSquares { basis: Basis::Polynomial { degree: 2 }, ..Default::default() };
/// let model = settings.fit(x.view(), y.view(), None)?;
/// assert!((model.predict(array![[4.0]].view())?[[0, 0]] - 17.0).abs() < 1e-9);
/// # Ok::<(), lightmlp::classical::ClassicalError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LeastSquares {
    /// The functions of the numeric inputs.
    pub basis: Basis,
    /// The penalty on the weights' squared length; 0 for none.
    pub ridge: f64,
    /// Which columns are flags and categories.
    pub layout: Layout,
    /// Draws the directions of a sigmoid basis.
    pub seed: u64,
}

/// A fitted linear model, with any number of outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    numbers: usize,
    layout: Layout,
    functions: Functions,
    outputs: usize,
    /// features × outputs
    weights: Vec<f64>,
    rank: usize,
}

impl LeastSquares {
    /// Fits `x` (rows × inputs) to `y` (rows × outputs). For classes, make `y` one-hot and take the largest output.
    pub fn fit(&self, x: ArrayView2<f64>, y: ArrayView2<f64>, weights: Option<&[f64]>) -> Result<LinearModel> {
        let numbers = self.layout.check_training(x, y.nrows(), weights)?;
        check_finite("targets", y)?;
        if !(self.ridge.is_finite() && self.ridge >= 0.0) {
            return Err(ClassicalError::Setting("the ridge must be a finite number, 0 or more"));
        }
        let (basis, indicators) = (self.basis.size(x.nrows(), numbers), self.layout.indicator_count());
        if basis.saturating_add(indicators) > MAX_FEATURES {
            return Err(ClassicalError::TooLarge { basis, indicators });
        }
        let functions = self.basis.place(x.slice(s![.., ..numbers]), self.seed)?;
        let layout = self.layout.clone();
        let model = LinearModel { numbers, layout, functions, outputs: y.ncols(), weights: Vec::new(), rank: 0 };

        let features = model.feature_count();
        let reduced = self.reduce(&model, x, y, weights);
        let (triangle, targets) = reduced.view().split_at(Axis(1), features);
        check_finite("design", reduced.view()).map_err(|_| ClassicalError::Overflow)?;
        let (solution, rank) = solve(triangle, targets, x.nrows())?;
        check_finite("solution", solution.view()).map_err(|_| ClassicalError::Overflow)?;
        Ok(LinearModel { weights: solution.into_iter().collect(), rank, ..model })
    }

    /// Rotates `[Φ | y]` into one row per feature. That keeps the solution and, unlike `ΦᵀΦ`, its precision.
    fn reduce(
        &self,
        model: &LinearModel,
        x: ArrayView2<f64>,
        y: ArrayView2<f64>,
        weights: Option<&[f64]>,
    ) -> Array2<f64> {
        let features = model.feature_count();
        // The ridge is the same as one more row per weight, asking it to be zero.
        let mut reduced = Array2::zeros((features, features + y.ncols()));
        reduced.diag_mut().slice_mut(s![1..]).fill(self.ridge.sqrt());
        for start in (0..x.nrows()).step_by(BLOCK) {
            let rows = start..x.nrows().min(start + BLOCK);
            let part = s![rows.clone(), ..];
            let mut block = ndarray::concatenate![Axis(1), model.expand(x.slice(part)), y.slice(part)];
            if let Some(weights) = weights {
                block *= &Array1::from(weights[rows].to_vec()).sqrt().insert_axis(Axis(1));
            }
            let stacked = ndarray::concatenate![Axis(0), reduced, block];
            reduced = qr_triangle(stacked.view()).slice_move(s![..features, ..]);
        }
        reduced
    }
}

impl LinearModel {
    /// rows × outputs
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.layout.check(x, self.numbers)?;
        let weights = self.weights()?;
        let mut y = Array2::zeros((x.nrows(), self.outputs));
        for (x, mut y) in x.axis_chunks_iter(Axis(0), BLOCK).zip(y.axis_chunks_iter_mut(Axis(0), BLOCK)) {
            y.assign(&self.expand(x).dot(&weights));
        }
        Ok(y)
    }

    /// The design matrix Φ, rows × features.
    pub fn design(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.layout.check(x, self.numbers).map(|()| self.expand(x))
    }

    /// features × outputs; the first row is the bias. Fails only on a model read from damaged data.
    pub fn weights(&self) -> Result<ArrayView2<'_, f64>> {
        let features = self.feature_count();
        check_count("stored weights", features.saturating_mul(self.outputs), self.weights.len())?;
        Ok(ArrayView2::from_shape((features, self.outputs), &self.weights).expect("the length was just checked"))
    }

    /// The basis, as it was placed on the training rows.
    pub fn functions(&self) -> &Functions {
        &self.functions
    }

    /// The number of columns of Φ, the bias included.
    pub fn feature_count(&self) -> usize {
        self.functions.count(self.numbers).saturating_add(self.layout.indicator_count()).saturating_add(1)
    }

    /// How many of Φ's columns were independent on the training rows. A ridge makes them all so.
    pub fn rank(&self) -> usize {
        self.rank
    }

    pub(crate) fn suits(&self, layout: &Layout) -> bool {
        self.layout == *layout && self.functions.suit(self.numbers)
    }

    fn expand(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let shape = (x.nrows(), self.feature_count());
        let mut cells = Vec::with_capacity(shape.0 * shape.1);
        for row in x.outer_iter() {
            cells.push(1.0);
            self.functions.evaluate(&row.slice(s![..self.numbers]).to_vec(), &mut cells);
            let first = cells.len();
            cells.resize(first + self.layout.indicator_count(), 0.0);
            self.layout.indicators(row).for_each(|(index, value)| cells[first + index] = value);
        }
        Array2::from_shape_vec(shape, cells).expect("each row adds one cell per feature")
    }
}
