//! Backpropagation on one tile of rows, small enough to stay in cache through all layers.
//!
//! ```text
//! forward    units[l + 1] = h(units[l]·W[l] + b[l])         the last layer has no h, and gives the logits
//! backward   deltas[l]    = (deltas[l + 1]·W[l]ᵀ) ⊙ h′      the loss gives the last layer's deltas
//! gradient   ∂W[l]        = units[l]ᵀ·deltas[l + 1]         ∂b[l] = the sum of deltas[l + 1] over rows
//! ```
//!
//! A matrix with few columns, as the logits are, is stored transposed. The kernels see to that.

use lightmlp_kernels::{Aligned, Begin, Dropout, Factor, Finish, Kernels, Matrix, Order, Real, padded};

use super::{embedding::Embedder, units::Units};
use crate::network::{Dataset, Network, Role, inputs::Inputs, layout::Place};

/// A network with no layer wider than this fills its vectors better with rows than with units.
const NARROW: usize = 12;

#[repr(align(128))]
pub(crate) struct Tile<T: Real> {
    kernels: &'static dyn Kernels<T>,
    order: Order,
    embedder: Option<Embedder<T>>,
    /// The layer that the tile starts at. Any before are shared among threads in another way.
    first: usize,
    /// Each layer's input.
    pub(super) units: Vec<Units<T>>,
    /// The loss's gradient at each of `units`, before the activation.
    pub(super) deltas: Vec<Matrix<T>>,
    /// Rows × outputs: the logits, and after [`loss`](Self::loss) their deltas.
    outputs: Matrix<T>,
    /// Rows × target columns.
    targets: Matrix<T>,
    /// Each row's weight, and then its weighted loss.
    losses: Aligned<T>,
    rows: usize,
}

impl<T: Real> Tile<T> {
    /// Room for the forward pass of `rows` rows.
    pub fn predicting(network: &Network<T>, rows: usize) -> Self {
        Self::new(network, rows, 0, false)
    }

    /// Room for both passes of `rows` rows, from the layer `first` on.
    pub fn learning(network: &Network<T>, rows: usize, first: usize) -> Self {
        Self::new(network, rows, first, true)
    }

    fn new(network: &Network<T>, rows: usize, first: usize, learning: bool) -> Self {
        let architecture = network.architecture();
        let widths = &network.layout.widths[..architecture.depth()];
        let is_narrow = widths.iter().all(|&width| width <= NARROW) && architecture.embedding.is_none();
        // The embedding's kernels run up to a line past a row's end.
        let room = rows + usize::from(architecture.embedding.is_some());
        let matrix = |layer: usize, is_used: bool| {
            let columns = if is_used && layer >= first { widths[layer] } else { 0 };
            Matrix::stored(room, columns, learning && is_narrow && rows >= 32)
        };
        let has_deltas = |layer| layer > 0 || !network.layout.embedding().is_empty();
        let mut tile = Self {
            kernels: network.kernels,
            order: if learning { Order::Free } else { Order::Fixed },
            embedder: architecture.embedding.as_ref().map(|embedding| Embedder::new(embedding, rows, learning)),
            first,
            units: (0..widths.len()).map(|layer| Units::new(network, layer, matrix(layer, true), learning)).collect(),
            deltas: (0..widths.len()).filter(|_| learning).map(|layer| matrix(layer, has_deltas(layer))).collect(),
            outputs: Matrix::stored(rows, architecture.outputs, true),
            targets: Matrix::stored(rows, architecture.targets(), true),
            losses: Aligned::zeros(padded::<T>(rows)),
            rows,
        };
        tile.resize(rows);
        tile
    }

    /// Takes in these rows of `x`, if it starts at the first layer.
    pub fn load(&mut self, network: &Network<T>, x: &Inputs<T>, rows: &[u32]) {
        if self.rows != rows.len() {
            self.resize(rows.len());
        }
        match &mut self.embedder {
            Some(embedder) => embedder.load(network, x, rows),
            None if self.first == 0 => x.gather(network, rows, 0, &mut self.units[0].values),
            None => {}
        }
    }

    /// Takes in the targets of the loaded rows.
    pub fn load_targets(&mut self, network: &Network<T>, data: &Dataset<T>, rows: &[u32]) {
        self.kernels.gather(&data.y, network.architecture().targets(), rows, self.targets.factor_mut());
    }

    /// Carries the loaded rows to their logits.
    pub fn forward(&mut self, network: &Network<T>, dropout: Option<Dropout>) {
        if let Some(embedder) = &mut self.embedder {
            embedder.forward(network, &mut self.units[0].values);
        }
        for layer in self.first..self.units.len() {
            let (below, above) = self.units.split_at_mut(layer + 1);
            let (input, weights) = (below[layer].values.factor(), network.factor(layer));
            let biases = Begin::Row(network.piece(network.layout.biases(layer)));
            let (output, finish) = match above.first_mut() {
                Some(units) => units.sums(),
                None => (self.outputs.factor_mut(), Finish::Store),
            };
            self.kernels.product(input, weights, output, biases, finish, self.order);
            if let Some(units) = above.first_mut() {
                units.activate(finish, dropout);
            }
        }
    }

    /// Turns the logits into their deltas, and finds each row's loss. Rows weigh `share` times their weight.
    pub fn loss(&mut self, network: &Network<T>, data: &Dataset<T>, rows: &[u32], share: f64) {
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
        let first = self.first.max(network.layout.embedding().is_empty().into());
        for layer in (first..self.units.len()).rev() {
            let (below, above) = self.deltas.split_at_mut(layer + 1);
            let (deltas, weights) = (above.first().unwrap_or(&self.outputs).factor(), network.factor(layer).t());
            let slope = self.units[layer].slope(dropout);
            self.kernels.product(deltas, weights, below[layer].factor_mut(), Begin::Zero, slope, self.order);
        }
        if let (0, Some(embedder)) = (first, &mut self.embedder) {
            embedder.backward(network, &self.deltas[0]);
        }
    }

    /// Adds these rows' gradient for one block of parameters to `gradient`, or starts it afresh if `is_first`.
    pub fn add_gradient(&self, network: &Network<T>, block: &Place, gradient: &mut [T], is_first: bool) {
        if let Role::Weights(layer) | Role::Biases(layer) = block.role {
            let [units, deltas] = self.around(layer);
            let (inputs, outputs) = block.ranges();
            let units = matches!(block.role, Role::Weights(_)).then(|| units.columns(inputs));
            return add_layer_gradient(self.kernels, block, units, deltas.columns(outputs), gradient, is_first);
        }
        if is_first {
            gradient.fill(T::zero());
        }
        let embedder = self.embedder.as_ref().expect("the other roles are an embedding's");
        embedder.add_gradient(self.kernels, block, network.piece(block), &self.deltas[0], gradient);
    }

    /// A layer's inputs, and the deltas of its outputs.
    #[inline(always)]
    pub fn around(&self, layer: usize) -> [Factor<'_, T>; 2] {
        [self.units[layer].values.factor(), self.deltas.get(layer + 1).unwrap_or(&self.outputs).factor()]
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
        for units in (0..self.rows).flat_map(|row| self.units.iter().map(move |layer| layer.values.row(row))) {
            out.split_off_mut(..units.len()).expect("there is room for every unit").copy_from_slice(units);
        }
    }

    fn resize(&mut self, rows: usize) {
        self.rows = rows;
        self.units.iter_mut().for_each(|units| units.set_rows(rows));
        self.deltas.iter_mut().chain([&mut self.outputs, &mut self.targets]).for_each(|matrix| matrix.set_rows(rows));
    }
}

/// The gradient of a block of weights that takes in `units`, or without those of a layer's biases.
#[inline(always)]
pub(super) fn add_layer_gradient<T: Real>(
    kernels: &dyn Kernels<T>,
    block: &Place,
    units: Option<Factor<T>>,
    deltas: Factor<T>,
    gradient: &mut [T],
    is_first: bool,
) {
    let Some(units) = units else {
        if is_first {
            gradient.fill(T::zero());
        }
        return kernels.add_columns(deltas, gradient);
    };
    let (gradient, begin) = (block.view_mut(gradient), if is_first { Begin::Zero } else { Begin::Output });
    kernels.product(units.t(), deltas, gradient.oriented(block.transposed), begin, Finish::Store, Order::Free);
}
