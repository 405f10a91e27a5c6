//! `A·Bᵀ` as dot products of rows, for an `A` with few rows: an output layer, or a tiny batch.

use fearless_simd::prelude::*;

use super::{Block, Start, transpose::MOST_LANES};
use crate::vector::{Vector, vectorised};

/// `out[i][j] = finish(start + a[i]·b[j])`, for so many `columns`.
///
/// # Safety
/// The block is a whole product whose `B` is stored transposed, and whose `A` is not.
#[inline(never)]
pub unsafe fn dots<S: Simd, V: Vector<S>>(simd: S, block: &Block<V::Element>, columns: usize) {
    vectorised!(simd, unsafe {
        let Block { a, a_row, b, b_stride, start, finish, out, out_stride, height, steps, .. } = *block;
        let vectors = steps.div_ceil(V::LEN);
        for first in (0..columns).step_by(V::LEN) {
            let (count, rights) = (V::LEN.min(columns - first), b.wrapping_add(first * b_stride));
            for i in 0..height {
                let left = a.wrapping_add(i * a_row);
                let mut sums = [V::all(simd, 0.0); MOST_LANES];
                for v in 0..vectors {
                    let (x, mut right) = (V::read(simd, left.add(v * V::LEN)), rights.add(v * V::LEN));
                    if count == V::LEN {
                        for j in 0..V::LEN {
                            sums[j] = x.mul_add(V::read(simd, right), sums[j]);
                            right = right.wrapping_add(b_stride);
                        }
                    } else {
                        for j in 0..V::LEN {
                            if j < count {
                                sums[j] = x.mul_add(V::read(simd, right.add(j * b_stride)), sums[j]);
                            }
                        }
                    }
                }
                // Adding neighbouring lanes, round by round, leaves each sum's total in a lane of its own.
                for round in 1..V::LEN.ilog2() + 1 {
                    for j in 0..V::LEN >> round {
                        let (even, odd) = sums[2 * j].deinterleave(sums[2 * j + 1]);
                        sums[j] = even + odd;
                    }
                }
                let total = match start {
                    Start::Zero => sums[0],
                    Start::Rows(values, stride) => sums[0] + V::read(simd, values.add(i * stride + first)),
                    Start::Column(values) => sums[0] + *values.add(i),
                };
                finish.apply(total, finish.other(i, first).0).write(out.add(i * out_stride + first));
            }
        }
    });
}
