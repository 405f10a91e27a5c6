//! Backpropagation on one tile of rows, small enough to stay in cache through all layers.
//!
//! ```text
//! forward    units[l + 1] = h(units[l]·W[l] + b[l])         the last layer has no h, and gives the logits
//! backward   deltas[l]    = (deltas[l + 1]·W[l]ᵀ) ⊙ h′      the loss gives the last layer's deltas
//! gradient   ∂W[l]        = units[l]ᵀ·deltas[l + 1]         ∂b[l] = the sum of deltas[l + 1] over rows
//! ```
//!
//! A matrix with few columns, as the logits are, is stored transposed. The kernels see to that.

use lightmlp_kernels::{Activation, Aligned, Begin, Dropout, Finish, Kernels, Matrix, Order, Real, padded};

use super::embedding::Embedder;
use crate::network::{Dataset, Network, Role, inputs::Inputs, layout::Place};

/// A network with no layer wider than this fills its vectors better with rows than with units.
const NARROW: usize = 12;

pub(crate) struct Tile<T: Real> {
    kernels: &'static dyn Kernels<T>,
    order: Order,
    embedder: Option<Embedder<T>>,
    /// Each layer's input: rows × width.
    units: Vec<Matrix<T>>,
    /// The activation's slope at each of `units`. ReLU needs none: its output tells.
    slopes: Vec<Matrix<T>>,
    /// The loss's gradient at each of `units`, before the activation.
    deltas: Vec<Matrix<T>>,
    /// Rows × outputs: the logits, and after [`loss`](Self::loss) their deltas.
    outputs: Matrix<T>,
    /// Rows × target columns.
    targets: Matrix<T>,
    /// Each row's weight, and then its weighted loss.
    losses: Aligned<T>,
    rows: usize,
}

impl<T: Real> Tile<T> {
    /// Room for `rows` rows; for the forward pass alone unless `learning`.
    pub fn new(network: &Network<T>, rows: usize, learning: bool) -> Self {
        let architecture = network.architecture();
        let widths = &network.layout.widths[..architecture.depth()];
        let is_narrow = widths.iter().all(|&width| width <= NARROW) && architecture.embedding.is_none();
        let transposed = learning && is_narrow && rows >= 32;
        // The embedding's kernels run up to a line past a row's end.
        let room = rows + usize::from(architecture.embedding.is_some());
        let per_layer = |first: bool| {
            let rows = |layer| if layer > 0 || first { room } else { 0 };
            widths.iter().enumerate().map(|(layer, &width)| Matrix::stored(rows(layer), width, transposed)).collect()
        };
        Self {
            kernels: network.kernels,
            order: if learning { Order::Free } else { Order::Fixed },
            embedder: architecture.embedding.as_ref().map(|embedding| Embedder::new(embedding, rows, learning)),
            units: per_layer(true),
            slopes: if learning && architecture.activation != Activation::Relu { per_layer(false) } else { Vec::new() },
            deltas: if learning { per_layer(!network.layout.embedding().is_empty()) } else { Vec::new() },
            outputs: Matrix::stored(rows, architecture.outputs, true),
            targets: Matrix::stored(rows, architecture.targets(), true),
            losses: Aligned::zeros(padded::<T>(rows)),
            rows,
        }
    }

    /// Carries these rows of `x` to their logits.
    pub fn forward(&mut self, network: &Network<T>, x: &Inputs<T>, rows: &[u32], dropout: Option<Dropout>) {
        let (kernels, order, activation) = (self.kernels, self.order, network.architecture().activation);
        self.resize(rows.len());
        match &mut self.embedder {
            Some(embedder) => embedder.forward(network, x, rows, &mut self.units[0]),
            None => x.gather(kernels, rows, &mut self.units[0]),
        }
        let weigh = |layer: usize, input: &Matrix<T>, output: &mut Matrix<T>, finish| {
            let biases = Begin::Row(network.piece(network.layout.biases(layer)));
            kernels.product(input.factor(), network.factor(layer), output.factor_mut(), biases, finish, order);
        };
        let last = self.units.len() - 1;
        for layer in 0..last {
            let [input, output] = self.units.get_disjoint_mut([layer, layer + 1]).expect("two layers");
            let mut slopes = self.slopes.get_mut(layer + 1);
            weigh(layer, input, output, if activation == Activation::Relu { Finish::Relu } else { Finish::Store });
            if activation != Activation::Relu {
                kernels.activate(activation, output.view_mut(), slopes.as_mut().map(|slopes| slopes.view_mut()));
            }
            if let Some(mask) = dropout.map(|dropout| dropout.of(layer as u64)) {
                slopes.into_iter().chain([output]).for_each(|values| kernels.dropout(mask, values.view_mut()));
            }
        }
        weigh(last, &self.units[last], &mut self.outputs, Finish::Store);
    }

    /// Turns the logits into their deltas, and finds each row's loss. Rows weigh `share` times their weight.
    pub fn loss(&mut self, network: &Network<T>, data: &Dataset<T>, rows: &[u32], share: f64) {
        self.kernels.gather(&data.y, rows, self.targets.factor_mut());
        let weights = &mut self.losses[..rows.len()];
        match data.weights {
            Some(all) => {
                weights.iter_mut().zip(rows).for_each(|(to, &row)| *to = T::of(all[row as usize].wide() * share))
            }
            None => weights.fill(T::of(share)),
        }
        self.kernels.loss(network.architecture().loss, self.outputs.view_mut(), self.targets.view(), &mut self.losses);
    }

    /// In place of a loss, gives the logits of a tile of one row these deltas.
    pub fn set_output_deltas(&mut self, deltas: &[T]) {
        deltas.iter().enumerate().for_each(|(output, &delta)| self.outputs.row_mut(output).fill(delta));
    }

    /// Carries the logits' deltas back to the first layer that has something to learn from them.
    pub fn backward(&mut self, network: &Network<T>, dropout: Option<Dropout>) {
        let last = self.units.len() - 1;
        let first = usize::from(network.layout.embedding().is_empty());
        for layer in (first..=last).rev() {
            let (below, above) = self.deltas.split_at_mut(layer + 1);
            let (deltas, weights) = (above.first().unwrap_or(&self.outputs).factor(), network.factor(layer).t());
            let slope = match self.slopes.get(layer) {
                _ if layer == 0 => Finish::Store,
                Some(slopes) => Finish::Times(slopes.view()),
                None => Finish::WherePositive(self.units[layer].view(), T::of(dropout.map_or(1.0, |d| d.scale()))),
            };
            self.kernels.product(deltas, weights, below[layer].factor_mut(), Begin::Zero, slope, self.order);
        }
        if let (0, Some(embedder)) = (first, &mut self.embedder) {
            embedder.backward(network, &self.deltas[0]);
        }
    }

    /// Adds these rows' gradient for one block of parameters to `gradient`, or starts it afresh if `first`.
    pub fn add_gradient(&self, block: &Place, parameters: &[T], gradient: &mut [T], first: bool) {
        let kernels = self.kernels;
        let deltas_of = |layer: usize| self.deltas.get(layer + 1).unwrap_or(&self.outputs).factor();
        if first && !matches!(block.role, Role::Weights(_)) {
            gradient.fill(T::zero());
        }
        match block.role {
            Role::Weights(layer) => {
                let (inputs, outputs) = block.ranges();
                let (units, deltas) = (self.units[layer].factor().columns(inputs), deltas_of(layer).columns(outputs));
                let gradient = block.view_mut(gradient).oriented(block.transposed);
                let begin = if first { Begin::Zero } else { Begin::Output };
                kernels.product(units.t(), deltas, gradient, begin, Finish::Store, self.order);
            }
            Role::Biases(layer) => kernels.add_columns(deltas_of(layer), gradient),
            _ => {
                let embedder = self.embedder.as_ref().expect("the other roles are an embedding's");
                embedder.add_gradient(kernels, block, parameters, &self.deltas[0], gradient);
            }
        }
    }

    /// The sum of the rows' weighted losses.
    pub fn total_loss(&self) -> f64 {
        self.kernels.total(&self.losses, self.rows).wide()
    }

    /// Turns the logits into predictions.
    pub fn link(&mut self, network: &Network<T>) {
        self.kernels.link(network.architecture().loss, self.outputs.view_mut());
    }

    /// Writes the logits or predictions as rows × outputs.
    pub fn copy_outputs(&self, out: &mut [T]) {
        let outputs = out.len() / self.rows;
        for output in 0..outputs {
            out[output..].iter_mut().step_by(outputs).zip(self.outputs.row(output)).for_each(|(to, &from)| *to = from);
        }
    }

    /// Writes each row's units, all layers side by side.
    pub fn copy_units(&self, mut out: &mut [T]) {
        for units in (0..self.rows).flat_map(|row| self.units.iter().map(move |layer| layer.row(row))) {
            out.split_off_mut(..units.len()).expect("there is room for every unit").copy_from_slice(units);
        }
    }

    /// Takes back from other cores what [`add_gradient`](Self::add_gradient) has read, before it is written again.
    pub fn reclaim(&mut self) {
        self.units.iter_mut().chain(&mut self.deltas).for_each(Matrix::reclaim);
    }

    fn resize(&mut self, rows: usize) {
        self.rows = rows;
        self.units.iter_mut().chain(&mut self.slopes).chain(&mut self.deltas).for_each(|matrix| matrix.set_rows(rows));
        self.outputs.set_rows(rows);
        self.targets.set_rows(rows);
    }
}
