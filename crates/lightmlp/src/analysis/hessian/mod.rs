//! The second derivatives of the objective, and what they say about a point.

mod embedding;
mod lanczos;
mod product;
mod rows;

use ndarray::{Array1, Array2, Axis};

pub use lanczos::Extremes;
pub(super) use rows::Rows;

use super::{AnalysisError, Result};
use crate::network::{Role, error::require};
use crate::{Dataset, Network, Real, linalg};

/// Rows taken at once, which bounds the memory of a product.
const CHUNK: usize = 256;
/// Up to this many parameters, the whole matrix costs no more products than Lanczos's method may.
const FEW_PARAMETERS: usize = 200;

/// The Hessian of the objective `loss + ½·weight_decay·‖W‖²` at a network's parameters, computed in `f64`.
///
/// ```
/// use lightmlp::analysis::{Hessian, Terrain};
/// use lightmlp::{Activation, Architecture, Dataset, Loss, Network, ndarray::array};
///
/// // With every weight at zero, nothing pulls on a tanh network, but it is no minimum.
/// let (x, y) = (array![[-1.0], [1.0]], array![[-1.0], [1.0]]);
/// let network = Network::<f64>::zeros(Architecture::new(&[1, 2, 1], Activation::Tanh, Loss::Squared))?;
/// let hessian = Hessian::new(&network, &Dataset::new(x.view(), y.view())?, 0.0)?;
/// assert_eq!(hessian.curvature(1e-8)?.terrain, Terrain::Saddle);
/// # Ok::<(), lightmlp::analysis::AnalysisError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hessian {
    network: Network<f64>,
    rows: Rows,
    weight_decay: f64,
}

/// What kind of place a point is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terrain {
    /// The gradient is not zero.
    Slope,
    /// The objective curves up in every direction.
    Minimum,
    /// It curves down in some direction; a maximum counts as this.
    Saddle,
    /// No direction was found to curve down, but some cannot be told from level.
    Flat,
}

/// A verdict on a point, with its evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curvature {
    pub terrain: Terrain,
    pub gradient_norm: f64,
    pub eigenvalues: Extremes,
}

impl Hessian {
    /// The most parameters for [`matrix`](Self::matrix) and [`spectrum`](Self::spectrum).
    pub const MOST_PARAMETERS: usize = 2000;

    /// Copies the network and the rows in use.
    pub fn new<T: Real>(network: &Network<T>, data: &Dataset<T>, weight_decay: f64) -> Result<Self> {
        require(weight_decay >= 0.0 && weight_decay.is_finite(), "the weight decay", "zero or more", weight_decay)?;
        data.check(network.architecture())?;
        Ok(Self { network: network.cast(), rows: Rows::of(data)?, weight_decay })
    }

    /// `H·vector`, exact to rounding, in a few passes over the rows and without forming `H`.
    pub fn times(&self, vector: &[f64]) -> Result<Vec<f64>> {
        let mut direction = self.network.clone();
        direction.set_parameters(vector)?;
        let mut product = Network::zeros(self.network.architecture().clone())?;
        let Rows { x, y, weights } = &self.rows;
        let chunks = x.axis_chunks_iter(Axis(0), CHUNK).zip(y.axis_chunks_iter(Axis(0), CHUNK));
        for ((x, y), weights) in chunks.zip(weights.chunks(CHUNK)) {
            product::add(&self.network, &direction, (x, y, weights), &mut product);
        }
        self.with_decay(product, &direction)
    }

    /// The objective's gradient.
    pub fn gradient(&self) -> Result<Vec<f64>> {
        self.with_decay(self.network.gradient(&self.rows.dataset()?)?.1, &self.network)
    }

    /// The whole matrix, at one product per parameter.
    pub fn matrix(&self) -> Result<Array2<f64>> {
        let (found, limit) = (self.network.parameter_count(), Self::MOST_PARAMETERS);
        if found > limit {
            return Err(AnalysisError::TooLarge { job: "the whole Hessian", what: "parameters", limit, found });
        }
        let mut matrix = Array2::eye(found);
        for mut row in matrix.rows_mut() {
            let product = self.times(&row.to_vec())?;
            row.assign(&Array1::from(product));
        }
        Ok(matrix)
    }

    /// Every eigenvalue, smallest first.
    pub fn spectrum(&self) -> Result<Vec<f64>> {
        Ok(linalg::symmetric_eigen(self.matrix()?.view()).ok_or(AnalysisError::NotFinite)?.0)
    }

    /// The smallest and largest eigenvalues by Lanczos's method, from at most `products` products (1 to 1,000).
    pub fn extremes(&self, products: usize) -> Result<Extremes> {
        require((1..=1000).contains(&products), "the number of products", "from 1 to 1,000", products)?;
        lanczos::extremes(self.network.parameter_count(), products, &|vector| self.times(vector))
    }

    /// Says whether this is a minimum, a saddle or flat, taking a gradient no longer than `tolerance` as zero.
    pub fn curvature(&self, tolerance: f64) -> Result<Curvature> {
        require(tolerance >= 0.0, "the tolerance", "zero or more", tolerance)?;
        let gradient_norm = self.gradient()?.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
        let eigenvalues = if self.network.parameter_count() <= FEW_PARAMETERS {
            let all = self.spectrum()?;
            Extremes { smallest: all[0], largest: all[all.len() - 1], error: 0.0 }
        } else {
            self.extremes(FEW_PARAMETERS)?
        };
        // Just beside a level valley, its zero eigenvalues move by about as much as the gradient does.
        let level = (10.0 * gradient_norm).max(1e-10 * eigenvalues.largest.abs());
        let terrain = match eigenvalues.smallest {
            _ if gradient_norm > tolerance => Terrain::Slope,
            smallest if smallest < -level => Terrain::Saddle,
            smallest if smallest - eigenvalues.error > level => Terrain::Minimum,
            _ => Terrain::Flat,
        };
        Ok(Curvature { terrain, gradient_norm, eigenvalues })
    }

    /// `sum + weight_decay·of`, sparing the biases, as a flat vector.
    fn with_decay(&self, mut sum: Network<f64>, of: &Network<f64>) -> Result<Vec<f64>> {
        for (role, tensor) in of.tensors().filter(|(role, _)| !matches!(role, Role::Biases(_))) {
            sum.tensor_mut(role).expect("both have one architecture").scaled_add(self.weight_decay, &tensor);
        }
        if sum.is_finite() { Ok(sum.parameters()) } else { Err(AnalysisError::NotFinite) }
    }
}
