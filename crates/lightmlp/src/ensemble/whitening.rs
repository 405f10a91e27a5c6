//! Whitened copies of the numbers, which a network trains with and then folds into its first layer.
//!
//! Where columns are correlated, what tells rows apart often lies in their small differences, which gradient descent
//! finds last. Whitening gives those directions the same size as the rest. It is linear, so a fitted network needs none.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{Problem, Result};
use crate::network::Role;
use crate::{Architecture, Embedding, Network, linalg};

/// With more numbers than this, finding the directions would cost more than it gains.
const MOST_NUMBERS: usize = 1000;
const MOST_DIRECTIONS: usize = 96;
/// The covariance is taken from at most about this many rows.
const SAMPLE: usize = 20_000;
/// Added to each variance, as a share of their mean, so that rounding noise is not blown up.
const FLOOR: f64 = 1e-3;

/// `whitened = numbers·directions + offsets`
#[derive(Debug)]
pub(super) struct Whitening {
    directions: Array2<f32>,
    offsets: Array1<f32>,
}

impl Whitening {
    /// Whether a table with this many numbers can be whitened.
    pub fn suits(numbers: usize) -> bool {
        (2..=MOST_NUMBERS).contains(&numbers)
    }

    /// `architecture` with room for the whitened columns, which go in as flags do: without waves.
    pub fn widen(architecture: &Architecture) -> Architecture {
        let wider = |embedding: Embedding| Embedding {
            flags: embedding.flags + embedding.numbers.min(MOST_DIRECTIONS),
            ..embedding
        };
        architecture.embedding.clone().map_or(architecture.clone(), |e| architecture.clone().embedded(wider(e)))
    }

    pub fn new(Problem { x, layout, .. }: &Problem) -> Self {
        let sample = x.slice(s![..;x.nrows().div_ceil(SAMPLE), ..layout.numbers]).mapv(f64::from);
        let mean = sample.sum_axis(Axis(0)) / sample.nrows() as f64;
        let centred = sample - &mean;
        let covariance = centred.t().dot(&centred) / centred.nrows() as f64;
        let floor = FLOOR * covariance.diag().mean().unwrap_or(0.0) + f64::from(f32::EPSILON);
        let mut directions = Array2::zeros((layout.numbers, layout.numbers.min(MOST_DIRECTIONS)));
        if let Some((variances, axes)) = linalg::symmetric_eigen(covariance.view()) {
            for (mut direction, axis) in directions.columns_mut().into_iter().zip((0..variances.len()).rev()) {
                direction.scaled_add((variances[axis].max(0.0) + floor).sqrt().recip(), &axes.column(axis));
            }
        }
        Self { offsets: mean.dot(&directions).mapv(|value| -value as f32), directions: directions.mapv(|v| v as f32) }
    }

    /// `[numbers | whitened | the rest]`
    pub fn augment(&self, x: ArrayView2<f32>) -> Array2<f32> {
        let (numbers, added) = self.directions.dim();
        let mut wide = Array2::zeros((x.nrows(), x.ncols() + added));
        wide.slice_mut(s![.., ..numbers]).assign(&x.slice(s![.., ..numbers]));
        wide.slice_mut(s![.., numbers + added..]).assign(&x.slice(s![.., numbers..]));
        let mut whitened = wide.slice_mut(s![.., numbers..numbers + added]);
        whitened.assign(&self.offsets);
        ndarray::linalg::general_mat_mul(1.0, &x.slice(s![.., ..numbers]), &self.directions, 1.0, &mut whitened);
        wide
    }

    /// The network of `architecture` that gives on plain rows what `wide` gives on augmented ones.
    pub fn fold(&self, wide: &Network, architecture: &Architecture) -> Result<Network> {
        let (numbers, added) = self.directions.dim();
        let start = numbers * (1 + architecture.embedding.as_ref().map_or(0, |embedding| embedding.mixed));
        let kept: Vec<usize> = (0..start).chain(start + added..wide.weights(0).nrows()).collect();
        let mut network = Network::zeros(architecture.clone())?;
        let mut weights = wide.weights(0).to_owned();
        for (role, tensor) in wide.tensors().filter(|(role, _)| *role != Role::Weights(0)) {
            let mut place = network.tensor_mut(role).expect("both networks have the same tensors");
            if role == Role::Scales {
                // The numbers' own scales could be zero, so they move into the weights too.
                let mut scales = tensor.select(Axis(1), &kept);
                scales.slice_mut(s![.., ..numbers]).fill(1.0);
                place.assign(&scales);
                for input in (0..numbers).chain(start..start + added) {
                    weights.row_mut(input).mapv_inplace(|weight| weight * tensor[[0, input]]);
                }
            } else {
                place.assign(&tensor);
            }
        }
        let of_whitened = weights.slice(s![start..start + added, ..]);
        network.weights_mut(0).assign(&weights.select(Axis(0), &kept));
        network.weights_mut(0).slice_mut(s![..numbers, ..]).scaled_add(1.0, &self.directions.dot(&of_whitened));
        network.biases_mut(0).scaled_add(1.0, &self.offsets.dot(&of_whitened));
        Ok(network)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoder::Layout;
    use crate::ensemble::Goal;
    use crate::{Activation, Loss, Start};

    #[test]
    fn a_folded_network_gives_what_the_wide_one_gave() {
        let cell = |(row, column): (usize, usize)| match column {
            0..3 => (row as f32).sin() + 0.1 * ((row * (column + 2)) as f32).cos() + 0.5,
            _ => (row % (column - 1)) as f32,
        };
        let (x, layout) = (Array2::from_shape_fn((50, 5), cell), Layout { numbers: 3, flags: 1, levels: vec![3] });
        let problem = Problem { x, y: Array2::zeros((50, 1)), weights: None, layout, goal: Goal::Values(1) };
        let embedding =
            Embedding { waves: 2, mixed: 2, frequency: 1.0, scaled: true, ..Embedding::one_hot(3, 1, vec![3]) };
        let architecture = Architecture::new(&[5, 7, 1], Activation::Tanh, Loss::Squared).embedded(embedding);
        let mut wide = Network::new(Whitening::widen(&architecture), Start::Glorot, 0).unwrap();
        wide.tensor_mut(Role::Scales).unwrap().indexed_iter_mut().for_each(|((_, at), scale)| *scale = at as f32 / 9.0);

        let whitening = Whitening::new(&problem);
        let augmented = whitening.augment(problem.x.view());
        let deviations = augmented.slice(s![.., 3..6]).std_axis(Axis(0), 0.0);
        assert!(deviations.iter().all(|deviation| (deviation - 1.0).abs() < 0.1), "{deviations}");
        let folded = whitening.fold(&wide, &architecture).unwrap();
        let gaps = folded.predict(problem.x.view()).unwrap() - wide.predict(augmented.view()).unwrap();
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-4), "{gaps}");
    }
}
