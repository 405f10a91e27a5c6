//! The first layers of a network whose weights outweigh the batch are shared out by inputs, not by rows.
//!
//! Each lane has some rows of each layer's weights to itself, and only the far smaller sums and deltas travel. On the way
//! forward, a lane weighs its inputs for all units, and then adds up what every lane has found for its own units. On the
//! way back, it collects every unit's deltas. The front's last layer is added up by rows, which is how the tail goes on.

use lightmlp_kernels::{Begin, Dropout, Finish, Kernels, Link, Matrix, Order, Real, View, ViewMut, padded};

use super::{Learn, Piece, Plan, gradient::Scratch};
use crate::{
    engine::{tile::add_layer_gradient, units::Units},
    network::{Network, inputs::Inputs, layout::Place},
};

pub(super) struct Front<T: Real> {
    kernels: &'static dyn Kernels<T>,
    lane: usize,
    layers: Vec<Layer<T>>,
    scratch: Scratch<T>,
    rows: usize,
}

struct Layer<T: Real> {
    /// The lane's rows of the weights, and for the last lane the biases, which follow them.
    weights: Place,
    biases: Option<Place>,
    /// The whole batch × the lane's inputs.
    units: Units<T>,
    /// The whole batch × all the layer's outputs: what the lane's inputs add to them, and later their deltas.
    outputs: Matrix<T>,
}

impl<T: Real> Layer<T> {
    fn blocks(&self) -> impl Iterator<Item = Place> {
        self.weights.blocks().chain(self.biases)
    }

    /// Updates the lane's parameters, once `outputs` has the deltas. Returns their penalty.
    fn learn(
        &self,
        kernels: &dyn Kernels<T>,
        piece: &mut Piece<T>,
        scratch: &mut Scratch<T>,
        learn: &impl Learn,
    ) -> f64 {
        let penalty = |block: Place| {
            let (gradient, first) = (scratch.of(&block), block.offset - self.weights.offset);
            let own = first / block.stride..first / block.stride + block.rows;
            let inputs = (block.role == self.weights.role).then(|| self.units.values.factor().columns(own));
            add_layer_gradient(kernels, &block, inputs, self.outputs.factor(), gradient, true);
            piece.learn(kernels, &learn(&block), first, gradient, None)
        };
        self.blocks().map(penalty).sum()
    }
}

impl<T: Real> Front<T> {
    pub fn new(network: &Network<T>, plan: &Plan, lane: usize, rows: usize) -> Self {
        let layer = |layer| {
            let (weights, biases) = plan.front_part(layer, lane);
            let units = Units::new(network, layer, Matrix::zeros(rows, weights.rows), true);
            Layer { weights, biases, units, outputs: Matrix::zeros(rows, weights.columns) }
        };
        let layers: Vec<_> = (0..plan.front).map(layer).collect();
        let scratch = Scratch::new(&layers.iter().flat_map(Layer::blocks).collect::<Vec<_>>());
        Self { kernels: network.kernels, lane, layers, scratch, rows }
    }

    pub fn load(&mut self, network: &Network<T>, x: &Inputs<T>, batch: &[u32]) {
        self.rows = batch.len();
        for layer in &mut self.layers {
            layer.units.set_rows(batch.len());
            layer.outputs.set_rows(batch.len());
        }
        let Layer { weights, units, .. } = &mut self.layers[0];
        x.gather(network, batch, weights.first_row, &mut units.values);
    }

    /// Carries the batch forward, and leaves the lane's rows of it in `tail`.
    pub async fn forward(
        &mut self,
        plan: &Plan,
        link: &mut Link<'_, T>,
        pieces: &[Piece<'_, T>],
        tail: &mut Units<T>,
        dropout: Option<Dropout>,
    ) {
        let (kernels, rows) = (self.kernels, self.rows);
        for (index, piece) in pieces.iter().enumerate() {
            let (below, above) = self.layers.split_at_mut(index + 1);
            let Layer { weights, biases, units, outputs } = &mut below[index];
            let (own, after) = piece.parameters.split_at(weights.span().len());
            let begin = if biases.is_some() { Begin::Row(after) } else { Begin::Zero };
            let (inputs, weights) = (units.values.factor(), weights.view(own).into());
            kernels.product(inputs, weights, outputs.factor_mut(), begin, Finish::Store, Order::Free);
            for lane in link.others() {
                let sums = outputs.view().part(plan.region(index, lane, rows));
                kernels.put(sums, message(link, lane, plan.mail[index], sums.shape()), false);
            }
            link.send();

            let above = above.first_mut().map_or(&mut *tail, |layer| &mut layer.units);
            let own = outputs.view().part(plan.region(index, self.lane, rows));
            kernels.put(own, above.values.view_mut(), false);
            link.receive().await;
            for lane in link.others() {
                kernels.put(message(link, lane, plan.mail[index], own.shape()).view(), above.values.view_mut(), true);
            }
            above.activate(Finish::Store, dropout);
        }
    }

    /// Carries the deltas of the lane's rows back from the tail, and learns. Returns the penalty of its parameters.
    pub async fn backward(
        &mut self,
        plan: &Plan,
        link: &mut Link<'_, T>,
        pieces: &mut [Piece<'_, T>],
        tail: View<'_, T>,
        dropout: Option<Dropout>,
        learn: &impl Learn,
    ) -> f64 {
        let (kernels, rows, last, mut penalty) = (self.kernels, self.rows, self.layers.len() - 1, 0.0);
        kernels.put(tail, self.layers[last].outputs.view_mut().part(plan.region(last, self.lane, rows)), false);
        self.send_deltas(plan, link, last);
        for (index, piece) in pieces.iter_mut().enumerate().rev() {
            link.receive().await;
            for lane in link.others() {
                let deltas = self.layers[index].outputs.view_mut().part(plan.region(index, lane, rows));
                kernels.put(message(link, lane, plan.mail[index], deltas.shape()).view(), deltas, false);
            }
            if let [.., below, Layer { weights, units, outputs, .. }] = &mut self.layers[..=index] {
                let own = below.outputs.view_mut().part(plan.region(index - 1, self.lane, rows));
                let (back, slope) = (weights.view(piece.parameters).oriented(true), units.slope(dropout));
                kernels.product(outputs.factor(), back, own.into(), Begin::Zero, slope, Order::Free);
                self.send_deltas(plan, link, index - 1);
            }
            penalty += self.layers[index].learn(kernels, piece, &mut self.scratch, learn);
        }
        penalty
    }

    fn send_deltas(&self, plan: &Plan, link: &mut Link<T>, layer: usize) {
        let own = self.layers[layer].outputs.view().part(plan.region(layer, self.lane, self.rows));
        for lane in link.others() {
            self.kernels.put(own, message(link, lane, plan.mail[layer], own.shape()), false);
        }
        link.send();
    }
}

/// The matrix that starts `at` in a lane's mailbox.
fn message<'a, T: Real>(
    link: &'a mut Link<T>,
    lane: usize,
    at: usize,
    (rows, columns): (usize, usize),
) -> ViewMut<'a, T> {
    ViewMut::new(&mut link.mailbox(lane)[at..], rows, columns, padded::<T>(columns))
}
