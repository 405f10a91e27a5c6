//! What the engine is given for a step, and what it gives back.

use std::ops::Range;

use lightmlp_kernels::Dropout;

use crate::network::layout::Place;

/// One step's work.
pub(crate) struct Lesson<'a, L> {
    pub rows: &'a [u32],
    /// The rows' total. Without any, the step changes nothing.
    pub weight: f64,
    pub dropout: Option<Dropout>,
    pub learn: L,
}

/// Is given a block of parameters and its gradient, while that is in cache. Returns the block's penalty.
pub(crate) trait Learn<T>: Fn(&Place, Piece<T>, &[T]) -> f64 + Send + Sync {}
impl<T, F: Fn(&Place, Piece<T>, &[T]) -> f64 + Send + Sync> Learn<T> for F {}

/// A run of parameters, and the optimiser's memory of them.
pub(crate) struct Piece<'a, T> {
    pub parameters: &'a mut [T],
    pub memory: &'a mut [T],
    /// Values of memory for each parameter.
    pub moments: usize,
}

impl<T> Piece<'_, T> {
    #[inline(always)]
    pub fn part(&mut self, range: Range<usize>) -> Piece<'_, T> {
        let memory = &mut self.memory[self.moments * range.start..self.moments * range.end];
        Piece { parameters: &mut self.parameters[range], memory, moments: self.moments }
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
