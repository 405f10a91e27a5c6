//! The inner loop that skips the zeros of `A`, by walking the set bits of a mask for each row.
//!
//! A row alone loads a vector of `B` for every multiply-add, and waits on those loads. So three rows go together: the
//! steps are sorted by which of the three need them, and a load serves all that do.

use fearless_simd::prelude::*;

use super::tile::{Block, begin, dense_width, finish, has_many_registers, with_width};
use super::{Order, WIDTH};
use crate::vector::{Vector, vectorised};

const GROUP: usize = 3;
/// Independent sums that it takes to keep the multiply-add units busy.
const IN_FLIGHT: usize = 8;

/// The most vectors of columns in a block. With AVX-512 that is 32 KiB of `B`.
#[inline(always)]
pub fn most_width<V>() -> usize {
    if has_many_registers::<V>() { 8 } else { WIDTH }
}

/// Whether a group's sums fit in the registers, at this width.
#[inline(always)]
fn is_grouped<V>(width: usize, order: Order) -> bool {
    order == Order::Free && width <= 2 * dense_width::<V>()
}

/// Whether it is worth looking for zeros: a narrow tile only waits for its own sums.
#[inline(always)]
pub fn could_pay(vectors: usize, steps: usize) -> bool {
    vectors > 4 && steps >= 8 || vectors == 4 && steps > 32
}

/// Compares the two kernels' costs, in multiply-adds, for a block with `not_zero` entries in `A`.
#[inline(always)]
pub fn pays<V>(vectors: usize, height: usize, steps: usize, not_zero: usize, order: Order) -> bool {
    let strips = vectors.div_ceil(most_width::<V>());
    // Each walk of a mask ends in a mispredicted branch.
    let sparse = match height >= GROUP && is_grouped::<V>(vectors.div_ceil(strips), order) {
        true => not_zero * vectors + 48 * height * strips,
        false => not_zero * (vectors + 2 * strips).max(IN_FLIGHT * strips) + 16 * height * strips,
    };
    sparse < steps * (height * vectors).max(IN_FLIGHT * vectors.div_ceil(dense_width::<V>()))
}

/// # Safety
/// The block, `width` vectors wide, lies within its matrices. `masks` has one for each row, with no bit beyond its steps.
#[inline(always)]
pub unsafe fn strip<S: Simd, V: Vector<S>>(
    simd: S,
    block: &Block<V::Element>,
    width: usize,
    masks: *const u64,
    order: Order,
) {
    unsafe {
        if has_many_registers::<V>() {
            with_width!(width, [4, 5, 6, 7, 8], sparse_strip(simd, block, masks, order))
        } else {
            with_width!(width, [4, 5, 6, 7, 8, 9, 10], sparse_strip(simd, block, masks, order))
        }
    }
}

#[inline(never)]
unsafe fn sparse_strip<S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    block: &Block<V::Element>,
    masks: *const u64,
    order: Order,
) {
    vectorised!(simd, unsafe {
        let (block, mut row) = (&{ *block }, 0);
        while is_grouped::<V>(N, order) && row + GROUP <= block.height {
            let mut sums = begin::<S, V, GROUP, N>(simd, block, row, 0);
            let [first, second, third] = masks.add(row).cast::<[u64; GROUP]>().read();
            // A lone row waits on its loads, so it goes between walks that have arithmetic to spare.
            walk::<S, V, GROUP, N, 0b111>(block, row, first & second & third, &mut sums);
            walk::<S, V, GROUP, N, 0b100>(block, row, !first & !second & third, &mut sums);
            walk::<S, V, GROUP, N, 0b011>(block, row, first & second & !third, &mut sums);
            walk::<S, V, GROUP, N, 0b001>(block, row, first & !second & !third, &mut sums);
            walk::<S, V, GROUP, N, 0b110>(block, row, !first & second & third, &mut sums);
            walk::<S, V, GROUP, N, 0b010>(block, row, !first & second & !third, &mut sums);
            walk::<S, V, GROUP, N, 0b101>(block, row, first & !second & third, &mut sums);
            finish(block, sums, row, 0);
            row += GROUP;
        }
        for row in row..block.height {
            let mut sums = begin::<S, V, 1, N>(simd, block, row, 0);
            walk::<S, V, 1, N, 1>(block, row, *masks.add(row), &mut sums);
            finish(block, sums, row, 0);
        }
    });
}

/// Adds the terms at the set bits of `steps`, for those of the `M` rows from `row` whose bit is set in `ROWS`.
#[inline(always)]
unsafe fn walk<S: Simd, V: Vector<S>, const M: usize, const N: usize, const ROWS: usize>(
    block: &Block<V::Element>,
    row: usize,
    mut steps: u64,
    sums: &mut [[V; N]; M],
) {
    let simd = sums[0][0].token();
    while steps != 0 {
        let step = steps.trailing_zeros() as usize;
        steps &= steps - 1;
        unsafe {
            let (a, b) = (block.a.add(row * block.a_row + step * block.a_step), block.b.add(step * block.b_stride));
            let mut inputs = [V::all(simd, 0.0); M];
            for i in 0..M {
                if ROWS >> i & 1 == 1 {
                    inputs[i] = V::splat(simd, *a.add(i * block.a_row));
                }
            }
            for v in 0..N {
                let weights = V::read(simd, b.add(v * V::LEN));
                for i in 0..M {
                    if ROWS >> i & 1 == 1 {
                        sums[i][v] = inputs[i].mul_add(weights, sums[i][v]);
                    }
                }
            }
        }
    }
}
