//! Perceptrons and linear models, in double precision.

use lightmlp::classical::{ClassicalError, Functions, LinearModel, Perceptron};
use lightmlp::encoder::Layout;
use lightmlp::ndarray::{Array2, ArrayView2, Axis, arr1};

use super::encoder::Encoded;
use super::graph::Graph;
use super::proto::DataType;
use super::value::Value;

/// Rows × classes of scores.
pub fn perceptron<'g>(graph: &'g Graph, x: &Encoded<'g>, layout: &Layout, model: &Perceptron) -> Value<'g> {
    let numbers = x.numbers.map(|numbers| numbers.cast(DataType::Double));
    let scores = affine(graph, numbers, x, layout, columns(model.weights()).view());
    if model.weights().len() == 1 { scores * graph.constant(&arr1(&[-1.0, 1.0])) } else { scores }
}

/// Rows × classes of scores, or rows × targets.
pub fn linear<'g>(
    graph: &'g Graph,
    x: &Encoded<'g>,
    layout: &Layout,
    model: &LinearModel,
) -> Result<Value<'g>, ClassicalError> {
    let basis = x.numbers.map(|numbers| basis(numbers.cast(DataType::Double), layout.numbers, model.functions()));
    Ok(affine(graph, basis, x, layout, model.weights()?))
}

/// `weights` has a row for the bias, then for each column of `basis`, each flag and each level.
fn affine<'g>(
    graph: &'g Graph,
    basis: Option<Value<'g>>,
    x: &Encoded<'g>,
    layout: &Layout,
    weights: ArrayView2<f64>,
) -> Value<'g> {
    let (biases, weights) = weights.split_at(Axis(0), 1);
    let (for_dense, mut rest) = weights.split_at(Axis(0), weights.nrows() - layout.levels.iter().sum::<usize>());
    let tables = layout.levels.iter().map(|&levels| {
        let table;
        (table, rest) = rest.split_at(Axis(0), levels);
        table
    });
    let biases = graph.constant(&biases);
    let sums = x.look_up(&Vec::from_iter(tables.enumerate())).map_or(biases, |rows| rows.sum() + biases);
    let dense = Value::beside(basis.into_iter().chain(x.flags.map(|flags| flags.cast(DataType::Double))));
    dense.map_or(sums, |dense| dense.times(graph.constant(&for_dense), sums))
}

fn basis<'g>(x: Value<'g>, width: usize, functions: &Functions) -> Value<'g> {
    let graph = x.graph;
    match functions {
        Functions::Products { degree: ..=1 } => x,
        &Functions::Products { degree } => {
            // A column of ones, after the others, stands for the factors that a shorter product lacks.
            let (padded, terms) =
                (x.op("Pad", &[x.integers([0, 0, 0, 1]), x.scalar(1.0)], Vec::new()), terms(0, width, degree));
            let factor = |at: usize| padded.columns(terms.iter().map(|term| term.get(at).copied().unwrap_or(width)));
            (1..degree).fold(factor(0), |product, at| product * factor(at))
        }
        Functions::Bumps { centres, width } => {
            let centres = columns(centres);
            let lengths = graph.constant(&centres.pow2().sum_axis(Axis(0)));
            let squared_distances =
                x.times(graph.constant(&(centres * -2.0)), lengths) + (x * x).sum().reshape(&[-1, 1]);
            (squared_distances * (-0.5 / width.powi(2))).map("Exp")
        }
        Functions::Steps { centres, slopes } => {
            let slopes = columns(slopes);
            let offsets = graph.constant(&(columns(centres) * &slopes).sum_axis(Axis(0)));
            (x.times(graph.constant(&-slopes), offsets).map("Exp") + 1.0).map("Reciprocal")
        }
    }
}

/// The factors of each product of the inputs from `first` on, in the model's order.
fn terms(first: usize, inputs: usize, degree: usize) -> Vec<Vec<usize>> {
    let beginning_with = |input| {
        let longer = if degree > 1 { terms(input, inputs, degree - 1) } else { Vec::new() };
        [Vec::new()].into_iter().chain(longer).map(move |rest| [vec![input], rest].concat())
    };
    (first..inputs).flat_map(beginning_with).collect()
}

/// A matrix with these columns.
fn columns(columns: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((columns[0].len(), columns.len()), |(row, column)| columns[column][row])
}
