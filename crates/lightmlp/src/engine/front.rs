//! A first layer with more inputs than the batch has rows is shared out by inputs, not by rows.
//!
//! Each core then keeps its part of the weights to itself, and only the far smaller sums travel.

use std::ops::Range;

use lightmlp_kernels::{Begin, Factor, Finish, Matrix, Order, Real, View};

use crate::network::{Network, inputs::Inputs};

#[repr(align(128))]
pub(super) struct Part<T> {
    pub inputs: Range<usize>,
    /// The whole batch's rows × these inputs.
    x: Matrix<T>,
    /// Rows × units: what these inputs add to each unit. The first part's has the biases.
    sums: Matrix<T>,
}

impl<T: Real> Part<T> {
    pub fn new(network: &Network<T>, inputs: Range<usize>, rows: usize) -> Self {
        Self { x: Matrix::zeros(rows, inputs.len()), sums: Matrix::zeros(rows, network.layout.widths[1]), inputs }
    }

    pub fn forward(&mut self, network: &Network<T>, x: &Inputs<T>, rows: &[u32], is_shared: bool) {
        self.x.set_rows(rows.len());
        self.sums.set_rows(rows.len());
        x.gather(network, rows, self.inputs.start, &mut self.x);
        if is_shared {
            self.sums.reclaim();
        }
        let weights = network.factor(0).t().columns(self.inputs.clone()).t();
        let begin =
            if self.inputs.start == 0 { Begin::Row(network.piece(network.layout.biases(0))) } else { Begin::Zero };
        network.kernels.product(self.x.factor(), weights, self.sums.factor_mut(), begin, Finish::Store, Order::Free);
    }

    pub fn sums(&self, rows: Range<usize>) -> View<'_, T> {
        self.sums.view().rows(rows)
    }

    /// Some rows of the batch, and some of the network's inputs, which must be among this part's.
    pub fn x(&self, rows: Range<usize>, inputs: Range<usize>) -> Factor<'_, T> {
        self.x.view().rows(rows).columns(inputs.start - self.inputs.start..inputs.end - self.inputs.start).into()
    }
}
