//! What the engine is given for a step, and what it gives back.

use lightmlp_kernels::{Dropout, Kernels, Real, Update};

use crate::network::layout::Place;

/// One step's work.
pub(crate) struct Lesson<'a, L> {
    pub rows: &'a [u32],
    /// The rows' total. Without any, the step changes nothing.
    pub weight: f64,
    pub dropout: Option<Dropout>,
    pub learn: L,
}

/// Says how a block of parameters learns from its gradient.
pub(crate) trait Learn: Fn(&Place) -> Update + Send + Sync {}
impl<F: Fn(&Place) -> Update + Send + Sync> Learn for F {}

/// A run of parameters, and the optimiser's memory of them.
pub(crate) struct Piece<'a, T> {
    pub parameters: &'a mut [T],
    pub memory: &'a mut [T],
    /// Values of memory for each parameter.
    pub moments: usize,
}

impl<T: Real> Piece<'_, T> {
    /// Updates the parameters from `first` on that there is a gradient for, and returns their penalty.
    /// See [`Kernels::update`] for `mail`.
    #[inline(always)]
    pub fn learn(
        &mut self,
        kernels: &dyn Kernels<T>,
        update: &Update,
        first: usize,
        gradient: &[T],
        mail: Option<&mut [T]>,
    ) -> f64 {
        let memory = &mut self.memory[self.moments * first..][..self.moments * gradient.len()];
        let squares = kernels.update(update, &mut self.parameters[first..][..gradient.len()], gradient, memory, mail);
        if update.penalty == 0.0 { 0.0 } else { 0.5 * update.penalty * squares }
    }

    /// Takes away the first `len` parameters.
    pub fn split_off(&mut self, len: usize) -> Self {
        let parameters = self.parameters.split_off_mut(..len).expect("there are so many parameters");
        let memory = self.memory.split_off_mut(..self.moments * len).expect("each parameter has its memory");
        Self { parameters, memory, moments: self.moments }
    }
}

/// A batch's objective before the step on it, in its two parts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// The weighted mean over the rows.
    pub loss: f64,
    /// The weight decay's `½·λ·‖W‖²`.
    pub penalty: f64,
}
