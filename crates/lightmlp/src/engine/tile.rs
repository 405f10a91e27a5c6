//! Backpropagation on one tile of rows, small enough to stay in cache through all layers.
//!
//! ```text
//! forward    units[l + 1] = h(units[l]·W[l] + b[l])         the last layer has no h, and gives the logits
//! backward   deltas[l]    = (deltas[l + 1]·W[l]ᵀ) ⊙ h′      the loss gives the last layer's deltas
//! gradient   ∂W[l]        = units[l]ᵀ·deltas[l + 1]         ∂b[l] = the sum of deltas[l + 1] over rows
//! ```
//!
//! A matrix with few columns, as the logits are, is stored transposed. The kernels see to that.

use std::ops::Range;

use lightmlp_kernels::{Activation, Aligned, Begin, Dropout, Factor, Finish, Kernels, Matrix, Order, Real, padded};

use super::{embedding::Embedder, front::Part};
use crate::network::{Dataset, Network, Role, inputs::Inputs, layout::Place};

/// A network with no layer wider than this fills its vectors better with rows than with units.
const NARROW: usize = 12;

#[repr(align(128))]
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
        self.resize(rows.len());
        match &mut self.embedder {
            Some(embedder) => embedder.forward(network, x, rows, &mut self.units[0]),
            None => x.gather(network, rows, 0, &mut self.units[0]),
        }
        self.carry(network, 0, dropout);
    }

    /// As [`forward`](Self::forward), for rows of the batch that the [parts](Part) of the first layer have weighed.
    pub(super) fn forward_from(
        &mut self,
        network: &Network<T>,
        parts: &[Part<T>],
        rows: Range<usize>,
        dropout: Option<Dropout>,
    ) {
        self.resize(rows.len());
        self.units[0].set_rows(0);
        let (first, mut sums) = (parts[0].sums(rows.clone()), self.units[1].view_mut());
        for row in 0..rows.len() {
            sums.row_mut(row).copy_from_slice(first.row(row));
            for part in &parts[1..] {
                self.kernels.add_scaled(sums.row_mut(row), 1.0, part.sums(rows.clone()).row(row));
            }
        }
        self.activate(network, 1, false, dropout);
        self.carry(network, 1, dropout);
    }

    /// Carries the input of the layer `first` to the logits.
    fn carry(&mut self, network: &Network<T>, first: usize, dropout: Option<Dropout>) {
        let (last, is_relu) = (self.units.len() - 1, network.architecture().activation == Activation::Relu);
        for layer in first..=last {
            let (below, above) = self.units.split_at_mut(layer + 1);
            let (input, output) = (below[layer].factor(), above.first_mut().unwrap_or(&mut self.outputs).factor_mut());
            let biases = Begin::Row(network.piece(network.layout.biases(layer)));
            let finish = if is_relu && layer < last { Finish::Relu } else { Finish::Store };
            self.kernels.product(input, network.factor(layer), output, biases, finish, self.order);
            if layer < last {
                self.activate(network, layer + 1, is_relu, dropout);
            }
        }
    }

    /// Turns the sums that a layer takes in into activations, unless the product has, and applies dropout.
    fn activate(&mut self, network: &Network<T>, layer: usize, is_done: bool, dropout: Option<Dropout>) {
        let (units, mut slopes) = (&mut self.units[layer], self.slopes.get_mut(layer));
        if !is_done {
            let slopes = slopes.as_mut().map(|slopes| slopes.view_mut());
            self.kernels.activate(network.architecture().activation, units.view_mut(), slopes);
        }
        if let Some(mask) = dropout.map(|dropout| dropout.of(layer as u64)) {
            slopes.into_iter().chain([units]).for_each(|values| self.kernels.dropout(mask, values.view_mut()));
        }
    }

    /// Turns the logits into their deltas, and finds each row's loss. Rows weigh `share` times their weight.
    pub fn loss(&mut self, network: &Network<T>, data: &Dataset<T>, rows: &[u32], share: f64) {
        self.kernels.gather(&data.y, network.architecture().targets(), rows, self.targets.factor_mut());
        let weights = &mut self.losses[..rows.len()];
        match data.weights {
            Some(all) => {
                weights.iter_mut().zip(rows).for_each(|(to, &row)| *to = T::of(all[row as usize].wide() * share))
            }
            None => weights.fill(T::of(share)),
        }
        self.kernels.loss(network.architecture().loss, self.outputs.view_mut(), self.targets.view(), &mut self.losses);
    }

    /// In place of a loss, gives one row's logits these deltas, times `scale`.
    pub fn set_output_deltas(&mut self, row: usize, deltas: &[T], scale: T) {
        deltas.iter().enumerate().for_each(|(output, &delta)| *self.outputs.entry(row, output) = scale * delta);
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
        if first && !matches!(block.role, Role::Weights(_)) {
            gradient.fill(T::zero());
        }
        match block.role {
            Role::Weights(layer) => {
                let units = self.around(layer)[0].columns(block.ranges().0);
                self.add_weight_gradient(layer, block, units, gradient, first);
            }
            Role::Biases(layer) => self.kernels.add_columns(self.around(layer)[1], gradient),
            _ => {
                let embedder = self.embedder.as_ref().expect("the other roles are an embedding's");
                embedder.add_gradient(self.kernels, block, parameters, &self.deltas[0], gradient);
            }
        }
    }

    /// The same for a block of a layer's weights, given the `units` that it takes in.
    pub fn add_weight_gradient(&self, layer: usize, block: &Place, units: Factor<T>, gradient: &mut [T], first: bool) {
        let deltas = self.around(layer)[1].columns(block.ranges().1);
        let gradient = block.view_mut(gradient).oriented(block.transposed);
        let begin = if first { Begin::Zero } else { Begin::Output };
        self.kernels.product(units.t(), deltas, gradient, begin, Finish::Store, self.order);
    }

    /// A layer's inputs, and the deltas of its outputs.
    pub fn around(&self, layer: usize) -> [Factor<'_, T>; 2] {
        [self.units[layer].factor(), self.deltas.get(layer + 1).unwrap_or(&self.outputs).factor()]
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
