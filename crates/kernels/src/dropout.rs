//! Dropout whose mask is a hash of each unit's position, so that it needs no state and is the same on every level.

use fearless_simd::{prelude::*, u32x16};

use crate::{ViewMut, vector::Vector};

/// Zeroes units at random and scales up the rest, so that each keeps its mean.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    /// The chance that a unit is dropped, below 1.
    pub chance: f64,
    /// Picks the mask.
    pub key: u64,
}

impl Dropout {
    /// What the units that stay are multiplied by.
    pub fn scale(&self) -> f64 {
        1.0 / (1.0 - self.chance)
    }

    /// An unrelated mask for each `part`, such as a step or a layer. The mixing is SplitMix64's.
    pub fn of(self, part: u64) -> Self {
        let key = (self.key ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let key = (key ^ (key >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let key = (key ^ (key >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self { key: key ^ (key >> 31), ..self }
    }
}

#[inline(always)]
pub fn dropout<S: Simd, V: Vector<S>>(simd: S, dropout: Dropout, mut units: ViewMut<V::Element>) {
    const LANES: usize = 16;
    const STRIDE: u32 = 0x9e37_79b9;
    let threshold = u32x16::splat(simd, (dropout.chance * f64::from(u32::MAX)) as u32);
    let (scale, high_key) = (V::all(simd, dropout.scale()), u32x16::splat(simd, (dropout.key >> 32) as u32));
    let first: [u32; LANES] = std::array::from_fn(|lane| (dropout.key as u32).wrapping_add(lane as u32));
    let mut places = u32x16::from_slice(simd, &first) * STRIDE;
    for row in 0..units.rows {
        for values in units.row_mut(row).chunks_mut(LANES) {
            let hashes = (places ^ (places >> 15) ^ high_key) * 0x85eb_ca6b;
            let kept = hashes.simd_ge(threshold).to_bitmask();
            for (index, lanes) in values.chunks_exact_mut(V::LEN).enumerate() {
                let keep = V::Mask::from_bitmask(simd, kept >> (index * V::LEN));
                (V::from_slice(simd, lanes) * scale).or_zero(keep).store_slice(lanes);
            }
            places += STRIDE.wrapping_mul(LANES as u32);
        }
    }
}
