//! Backpropagation on one tile of rows, small enough to stay in cache through all layers.
//!
//! ```text
//! forward    units[l + 1] = h(units[l]·W[l] + b[l])         the last layer has no h, and gives the logits
//! backward   deltas[l]    = (deltas[l + 1]·W[l]ᵀ) ⊙ h′      the loss gives the last layer's deltas
//! gradient   ∂W[l]        = units[l]ᵀ·deltas[l + 1]         ∂b[l] = the sum of deltas[l + 1] over rows
//! ```
//!
//! The output layer's weights, logits and deltas are stored transposed, so its formulas are too.

use lightmlp_kernels::{Activation, Aligned, Begin, Dropout, Finish, Kernels, Matrix, Real, padded};

use super::embedding::Embedder;
use crate::network::{Dataset, Network, Role, inputs::Inputs, layout::Place};

pub(crate) struct Tile<T: Real> {
    kernels: &'static dyn Kernels<T>,
    embedder: Option<Embedder<T>>,
    /// Each layer's input: rows × width.
    units: Vec<Matrix<T>>,
    /// The activation's slope at each of `units`. ReLU needs none: its output tells.
    slopes: Vec<Matrix<T>>,
    /// The loss's gradient at each of `units`, before the activation.
    deltas: Vec<Matrix<T>>,
    /// Outputs × rows: the logits, and after [`loss`](Self::loss) their deltas.
    outputs: Matrix<T>,
    /// Target columns × rows.
    targets: Matrix<T>,
    /// Each row's weight, and then its weighted loss.
    losses: Aligned<T>,
    rows: usize,
}

impl<T: Real> Tile<T> {
    /// Room for `rows` rows; for the forward pass alone unless `learning`.
    pub fn new(network: &Network<T>, rows: usize, learning: bool) -> Self {
        let architecture = network.architecture();
        let embeds = !network.layout.embedding().is_empty();
        // The embedding's kernels run up to a line past a row's end.
        let per_layer = |first: bool| {
            let widths = network.layout.widths[..architecture.depth()].iter().enumerate();
            widths.map(|(layer, &width)| Matrix::zeros(if layer > 0 || first { rows + 1 } else { 0 }, width)).collect()
        };
        Self {
            kernels: network.kernels,
            embedder: architecture.embedding.as_ref().map(|embedding| Embedder::new(embedding, rows, learning)),
            units: per_layer(true),
            slopes: if learning && architecture.activation != Activation::Relu { per_layer(false) } else { Vec::new() },
            deltas: if learning { per_layer(embeds) } else { Vec::new() },
            outputs: Matrix::zeros(architecture.outputs, rows),
            targets: Matrix::zeros(architecture.targets(), rows),
            losses: Aligned::zeros(padded::<T>(rows)),
            rows,
        }
    }

    /// Carries these rows of `x` to their logits.
    pub fn forward(&mut self, network: &Network<T>, x: &Inputs<T>, rows: &[u32], dropout: Option<Dropout>) {
        let (kernels, layout, activation) = (self.kernels, &network.layout, network.architecture().activation);
        self.resize(rows.len());
        match &mut self.embedder {
            Some(embedder) => embedder.forward(network, x, rows, &mut self.units[0]),
            None => x.gather(kernels, rows, &mut self.units[0]),
        }
        let last = self.units.len() - 1;
        for layer in 0..last {
            let [input, output] = self.units.get_disjoint_mut([layer, layer + 1]).expect("two layers");
            let mut slopes = self.slopes.get_mut(layer + 1);
            let (weights, biases) = (network.view(layout.weights(layer)), network.piece(layout.biases(layer)));
            let finish = if activation == Activation::Relu { Finish::Relu } else { Finish::Store };
            kernels.product(input.view().into(), weights.into(), output.view_mut(), Begin::Row(biases), finish);
            if activation != Activation::Relu {
                kernels.activate(activation, output.view_mut(), slopes.as_mut().map(|slopes| slopes.view_mut()));
            }
            if let Some(dropout) = dropout {
                let mask = Dropout { key: dropout.key.wrapping_mul(2 * layer as u64 + 1), ..dropout };
                slopes.into_iter().chain([output]).for_each(|values| kernels.dropout(mask, values.view_mut()));
            }
        }
        let (weights, biases) = (network.view(layout.weights(last)), network.piece(layout.biases(last)));
        kernels.logits(weights, biases, self.units[last].view(), self.outputs.view_mut());
    }

    /// Turns the logits into their deltas, and finds each row's loss. Rows weigh `share` times their weight.
    pub fn loss(&mut self, network: &Network<T>, data: &Dataset<T>, rows: &[u32], share: f64) {
        let (columns, y) = (network.architecture().targets(), &*data.y);
        for column in 0..columns {
            let targets = self.targets.row_mut(column).iter_mut();
            targets.zip(rows).for_each(|(target, &row)| *target = y[row as usize * columns + column]);
        }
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
            let weights = network.view(network.layout.weights(layer));
            let (deltas, weights) = match above.first() {
                Some(deltas) => (deltas.view().into(), weights.t()),
                None => (self.outputs.view().t(), weights.into()),
            };
            let slope = match self.slopes.get(layer) {
                _ if layer == 0 => Finish::Store,
                Some(slopes) => Finish::Times(slopes.view()),
                None => Finish::WherePositive(self.units[layer].view(), T::of(dropout.map_or(1.0, |d| d.scale()))),
            };
            self.kernels.product(deltas, weights, below[layer].view_mut(), Begin::Zero, slope);
        }
        if let (0, Some(embedder)) = (first, &mut self.embedder) {
            embedder.backward(network, &self.deltas[0]);
        }
    }

    /// Adds these rows' gradient for one block of parameters to `gradient`, or starts it afresh if `first`.
    pub fn add_gradient(&self, block: &Place, parameters: &[T], gradient: &mut [T], first: bool) {
        let (kernels, within) = (self.kernels, block.first_row..block.first_row + block.rows);
        if first && !matches!(block.role, Role::Weights(_)) {
            gradient.fill(T::zero());
        }
        match block.role {
            Role::Weights(layer) => {
                let units = self.units[layer].view();
                let (left, right) = match self.deltas.get(layer + 1) {
                    Some(deltas) => (units.columns(within).t(), deltas.view()),
                    None => (self.outputs.view().rows(within).into(), units),
                };
                let begin = if first { Begin::Zero } else { Begin::Output };
                kernels.product(left, right.into(), block.view_mut(gradient), begin, Finish::Store);
            }
            Role::Biases(layer) => match self.deltas.get(layer + 1) {
                Some(deltas) => kernels.add_columns(deltas.view(), None, gradient),
                None => kernels.add_rows(self.outputs.view(), gradient),
            },
            _ => {
                let embedder = self.embedder.as_ref().expect("the other roles are an embedding's");
                embedder.add_gradient(kernels, block, parameters, &self.deltas[0], gradient);
            }
        }
    }

    /// `total` plus the rows' weighted losses.
    pub fn add_loss(&self, total: f64) -> f64 {
        self.kernels.add_up(total, &self.losses, self.rows)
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
        self.outputs.set_columns(rows);
        self.targets.set_columns(rows);
    }
}
