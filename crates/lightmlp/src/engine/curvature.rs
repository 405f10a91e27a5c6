//! The Gauss–Newton matrix `JᵀJ`: the loss's Hessian, but for the bending of the network itself.

use lightmlp_kernels::{Aligned, Begin, Finish, Level, Loss, Matrix, Order, Real};
use ndarray::Array2;

use super::Tile;
use crate::network::{Dataset, Network};

/// Rows of `J` that are gathered for one product.
const GATHERED: usize = 128;

/// `JᵀJ` for the mean loss, over the values at `places` in the network's buffer. It is summed in `f64`, since it
/// squares the condition number.
pub(crate) fn gauss_newton<T: Real>(network: &Network<T>, data: &Dataset<T>, places: &[usize]) -> Array2<f64> {
    let (architecture, size) = (network.architecture(), places.len());
    let kernels = f64::kernels(Level::chosen().expect("the network was built on this level"));
    let (mut tile, mut slopes) = (Tile::new(network, 1, true), Aligned::zeros(network.values.len()));
    let (mut predictions, mut seed) = (vec![T::zero(); architecture.outputs], vec![T::zero(); architecture.outputs]);
    let (mut jacobian, mut sum, mut filled) = (Matrix::zeros(GATHERED, size), Matrix::zeros(size, size), 0);
    let mut add = |jacobian: &Matrix<f64>, filled: usize| {
        let rows = jacobian.view().rows(0..filled).oriented(false);
        kernels.product(rows.t(), rows, sum.factor_mut(), Begin::Output, Finish::Store, Order::Free);
    };

    let total = data.total_weight(data.rows());
    for &row in data.rows() {
        tile.forward(network, &data.x, &[row], None);
        tile.link(network);
        tile.copy_outputs(&mut predictions);
        let share = (data.weight(row).wide() / total).sqrt();
        for output in 0..architecture.outputs {
            if filled == GATHERED {
                add(&jacobian, std::mem::take(&mut filled));
            }
            root_of_curvature(architecture.loss, &predictions, output, &mut seed);
            tile.set_output_deltas(&seed);
            tile.backward(network, None);
            for block in &network.layout.blocks {
                tile.add_gradient(block, network.piece(block), &mut slopes[block.span()], true);
            }
            jacobian.row_mut(filled).iter_mut().zip(places).for_each(|(to, &at)| *to = share * slopes[at].wide());
            filled += 1;
        }
    }
    add(&jacobian, filled);
    Array2::from_shape_fn((size, size), |(row, column)| sum.row(row)[column])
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
