//! The units that a layer takes in: their activation and dropout, and their slopes on the way back.

use lightmlp_kernels::{Activation, Dropout, FactorMut, Finish, Kernels, Matrix, Real};

use crate::network::Network;

pub(super) struct Units<T: Real> {
    /// Rows × units.
    pub values: Matrix<T>,
    /// Unless they can always be told from the values, or there is no way back.
    slopes: Option<Matrix<T>>,
    kernels: &'static dyn Kernels<T>,
    activation: Activation,
    layer: usize,
}

impl<T: Real> Units<T> {
    pub fn new(network: &Network<T>, layer: usize, values: Matrix<T>, learning: bool) -> Self {
        let activation = if layer == 0 { Activation::Identity } else { network.architecture().activation };
        let slopes = (learning && layer > 0 && activation != Activation::Relu).then(|| values.like());
        Self { values, slopes, kernels: network.kernels, activation, layer }
    }

    pub fn set_rows(&mut self, rows: usize) {
        self.slopes.iter_mut().chain([&mut self.values]).for_each(|matrix| matrix.set_rows(rows));
    }

    /// Where a product leaves the weighted sums, and what it can do of the activation on the way.
    #[inline(always)]
    pub fn sums(&mut self) -> (FactorMut<'_, T>, Finish<'static, T>) {
        (self.values.factor_mut(), if self.activation == Activation::Relu { Finish::Relu } else { Finish::Store })
    }

    /// Turns sums, on which `done` has been done, into activations, and applies dropout.
    #[inline(always)]
    pub fn activate(&mut self, done: Finish<T>, dropout: Option<Dropout>) {
        let keeps_slopes = self.slopes.is_some() && self.slope_by_value(dropout).is_none();
        let mut slopes = self.slopes.as_mut().filter(|_| keeps_slopes);
        if keeps_slopes || !matches!((done, self.activation), (Finish::Relu, _) | (_, Activation::Identity)) {
            let slopes = slopes.as_mut().map(|slopes| slopes.view_mut());
            self.kernels.activate(self.activation, self.values.view_mut(), slopes);
        }
        if let Some(mask) = dropout.map(|dropout| dropout.of(self.layer as u64)) {
            slopes
                .into_iter()
                .chain([&mut self.values])
                .for_each(|matrix| self.kernels.dropout(mask, matrix.view_mut()));
        }
    }

    /// How a product multiplies by the slopes.
    #[inline(always)]
    pub fn slope(&self, dropout: Option<Dropout>) -> Finish<'_, T> {
        let kept = || Finish::Times(self.slopes.as_ref().expect("the forward pass has kept them").view());
        self.slope_by_value(dropout).unwrap_or_else(kept)
    }

    #[inline(always)]
    fn slope_by_value(&self, dropout: Option<Dropout>) -> Option<Finish<'_, T>> {
        let (values, zero, one) = (self.values.view(), T::zero(), T::one());
        match (self.activation, dropout.filter(|_| self.layer > 0)) {
            (Activation::Relu, dropout) => {
                Some(Finish::WherePositive(values, dropout.map_or(one, |d| T::of(d.scale()))))
            }
            (Activation::Identity, None) => Some(Finish::Store),
            (Activation::Tanh, None) => Some(Finish::TimesParabola(values, [one, zero])),
            (Activation::Sigmoid, None) => Some(Finish::TimesParabola(values, [zero, one])),
            _ => None,
        }
    }
}
