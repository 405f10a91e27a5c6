//! Dropout whose mask is a hash of each unit's position, so that it is the same however rows are shared out.

use crate::{Real, ViewMut};

/// Zeroes units at random and scales up the rest, so that each keeps its mean.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    /// The chance that a unit is dropped, below 1.
    pub chance: f64,
    /// Picks the mask.
    pub key: u64,
    /// The place of the matrix's first row in its batch.
    pub first_row: usize,
}

impl Dropout {
    /// What the units that stay are multiplied by.
    pub fn scale(&self) -> f64 {
        1.0 / (1.0 - self.chance)
    }
}

/// Plain scalar code, which the compiler vectorises in both precisions.
#[inline(always)]
pub fn dropout<T: Real>(dropout: Dropout, mut units: ViewMut<T>) {
    let threshold = (dropout.chance * f64::from(u32::MAX)) as u32;
    let (scale, high_key) = (T::of(dropout.scale()), (dropout.key >> 32) as u32);
    for row in 0..units.rows {
        let values = units.row_mut(row);
        let mut first = (((dropout.first_row + row) * values.len()) as u32).wrapping_add(dropout.key as u32);
        for line in values.chunks_exact_mut(T::LINE) {
            for lane in 0..T::LINE {
                let mut hash = first.wrapping_add(lane as u32).wrapping_mul(0x9e37_79b9);
                hash = (hash ^ (hash >> 15) ^ high_key).wrapping_mul(0x85eb_ca6b);
                line[lane] = if hash >= threshold { line[lane] * scale } else { T::zero() };
            }
            first = first.wrapping_add(T::LINE as u32);
        }
    }
}
