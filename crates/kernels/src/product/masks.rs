//! Which entries of a block of `A` are not zero: a 64-bit mask for each row.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;

use super::{Block, DEPTH, HEIGHT};
use crate::vector::Vector;

/// Whether the first few stored rows of the block have so few zeros that the rest are not worth a look.
///
/// # Safety
/// As for [`fill`].
#[inline(always)]
pub unsafe fn looks_dense<S: Simd, V: Vector<S>>(simd: S, block: &Block<V::Element>, transposed: bool) -> bool {
    let Block { a: corner, height, steps, .. } = *block;
    let (rows, columns, stride) =
        if transposed { (steps, DEPTH.min(height), block.a_step) } else { (height, steps, block.a_row) };
    let (rows, mut count) = (rows.min(4), 0);
    for row in 0..rows {
        count += unsafe { mask::<S, V>(simd, corner.add(row * stride), columns) }.count_ones() as usize;
    }
    rows == 4 && 8 * count > 7 * rows * columns
}

/// Fills the first `height` masks and returns how many bits are set.
///
/// # Safety
/// The block starts on a cache line of `A`, and lies within it.
#[inline(always)]
pub unsafe fn fill<S: Simd, V: Vector<S>>(
    simd: S,
    block: &Block<V::Element>,
    transposed: bool,
    masks: &mut [MaybeUninit<u64>; HEIGHT],
) -> usize {
    let (Block { a: corner, a_row, a_step, height, steps, .. }, mut count) = (*block, 0);
    if transposed {
        for first in (0..height).step_by(DEPTH) {
            let mut square = [0; DEPTH];
            for step in 0..steps {
                square[step] =
                    unsafe { mask::<S, V>(simd, corner.add(step * a_step + first), DEPTH.min(height - first)) };
                count += square[step].count_ones();
            }
            transpose_bits(&mut square);
            for row in 0..DEPTH {
                masks[first + row].write(square[row]);
            }
        }
    } else {
        for row in 0..height {
            count += masks[row].write(unsafe { mask::<S, V>(simd, corner.add(row * a_row), steps) }).count_ones();
        }
    }
    count as usize
}

#[inline(always)]
unsafe fn mask<S: Simd, V: Vector<S>>(simd: S, values: *const V::Element, count: usize) -> u64 {
    let mut zeros = 0;
    for v in 0..DEPTH / V::LEN {
        if v * V::LEN < count {
            let lanes = unsafe { V::read(simd, values.add(v * V::LEN)) };
            zeros |= lanes.simd_eq(lanes.constant(0.0)).to_bitmask() << (v * V::LEN);
        }
    }
    !zeros & (u64::MAX >> (DEPTH - count))
}

/// Swaps the off-diagonal quarters of the square, then those of each quarter, and so on.
#[inline(always)]
fn transpose_bits(square: &mut [u64; DEPTH]) {
    #[inline(always)]
    fn swap<const HALF: usize>(square: &mut [u64; DEPTH]) {
        let low_halves = u64::MAX / ((1 << HALF) + 1);
        for first in (0..DEPTH).step_by(2 * HALF) {
            for row in first..first + HALF {
                let differing = ((square[row] >> HALF) ^ square[row + HALF]) & low_halves;
                square[row] ^= differing << HALF;
                square[row + HALF] ^= differing;
            }
        }
    }
    swap::<32>(square);
    swap::<16>(square);
    swap::<8>(square);
    swap::<4>(square);
    swap::<2>(square);
    swap::<1>(square);
}
