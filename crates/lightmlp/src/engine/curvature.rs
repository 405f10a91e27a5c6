//! The Gauss–Newton matrix `JᵀJ`: the loss's Hessian, but for the bending of the network itself.

use lightmlp_kernels::{Begin, Finish, Level, Loss, Matrix, Order, Real};
use ndarray::Array2;

use super::Tile;
use crate::network::{Architecture, Dataset, Network};

const TILE_ROWS: usize = 128;

/// `JᵀJ` for the mean loss, over the parameters in the order of the network's buffer. It is summed in `f64`, since it
/// squares the condition number. The network has no embedding that learns.
pub(crate) fn gauss_newton<T: Real>(network: &Network<T>, data: &Dataset<T>) -> Array2<f64> {
    let (&Architecture { outputs, loss, .. }, size) = (network.architecture(), network.parameter_count());
    let kernels = f64::kernels(Level::chosen().expect("the network was built on this level"));
    let (height, total) = (data.rows().len().min(TILE_ROWS), data.total_weight(data.rows()));
    let (mut tile, mut predictions) = (Tile::learning(network, height, 0), vec![T::zero(); height * outputs]);
    let (mut jacobian, mut sum, mut root) =
        (Matrix::zeros(height, size), Matrix::zeros(size, size), vec![T::zero(); outputs]);
    for rows in data.rows().chunks(height) {
        let predictions = &mut predictions[..rows.len() * outputs];
        tile.load(network, &data.x, rows);
        tile.forward(network, None);
        tile.link(network);
        tile.copy_outputs(predictions);
        jacobian.set_rows(rows.len());
        for output in 0..outputs {
            for (place, (&row, predictions)) in rows.iter().zip(predictions.chunks(outputs)).enumerate() {
                root_of_curvature(loss, predictions, output, &mut root);
                tile.set_output_deltas(place, &root, T::of((data.weight(row).wide() / total).sqrt()));
            }
            tile.backward(network, None);
            fill_jacobian(network, &tile, &mut jacobian);
            let rows = jacobian.factor();
            kernels.product(rows.t(), rows, sum.factor_mut(), Begin::Output, Finish::Store, Order::Free);
        }
    }
    Array2::from_shape_fn((size, size), |(row, column)| sum.row(row)[column])
}

/// Each row's own gradient: the terms that [`Tile::add_gradient`] would sum over the rows.
fn fill_jacobian<T: Real>(network: &Network<T>, tile: &Tile<T>, jacobian: &mut Matrix<f64>) {
    let (mut units, mut deltas) = (Vec::new(), Vec::new());
    for row in 0..jacobian.factor().shape().0 {
        let mut slopes = jacobian.row_mut(row);
        for layer in 0..network.architecture().depth() {
            for (values, matrix) in [&mut units, &mut deltas].into_iter().zip(tile.around(layer)) {
                values.clear();
                values.extend((0..matrix.shape().1).map(|column| matrix.get(row, column).wide()));
            }
            let (outer, inner) =
                if network.layout.weights(layer).transposed { (&deltas, &units) } else { (&units, &deltas) };
            // The biases come last, as the weights of an input that is always 1.
            for (factor, values) in outer.iter().map(|&factor| (factor, inner)).chain([(1.0, &deltas)]) {
                let run = slopes.split_off_mut(..values.len()).expect("there is a column for every parameter");
                run.iter_mut().zip(values).for_each(|(slope, value)| *slope = factor * value);
            }
        }
    }
}

/// One of the vectors `s` for which `Σ s·sᵀ` is the loss's curvature at the logits.
fn root_of_curvature<T: Real>(loss: Loss, predictions: &[T], output: usize, root: &mut [T]) {
    let y = predictions[output];
    root.fill(T::zero());
    root[output] = match loss {
        Loss::Squared | Loss::Huber { .. } => T::one(),
        Loss::SquaredSigmoid => y * (T::one() - y),
        Loss::BinaryCrossEntropy => (y * (T::one() - y)).sqrt(),
        Loss::Poisson | Loss::SoftmaxCrossEntropy => y.sqrt(),
    };
    if loss == Loss::SoftmaxCrossEntropy {
        root.iter_mut().zip(predictions).for_each(|(root, &chance)| *root -= y.sqrt() * chance);
    }
}
