//! `A·Bᵀ` as dot products of rows, for an `A` with few rows: an output layer, or a tiny batch.

use fearless_simd::prelude::*;

use super::{Finish, Start, transpose::MOST_LANES};
use crate::{
    View,
    vector::{Vector, vectorised},
};

/// `out[i][j] = finish(start + a[i]·b[j])`
///
/// # Safety
/// The factors are equally wide, and the other matrices have a row for each of `a`'s and a column for each of `b`'s.
#[inline(never)]
pub unsafe fn dots<S: Simd, V: Vector<S>>(
    simd: S,
    a: View<V::Element>,
    b: View<V::Element>,
    (out, out_stride): (*mut V::Element, usize),
    start: Start<V::Element>,
    finish: Finish<V::Element>,
) {
    let vectors = a.columns.div_ceil(V::LEN);
    vectorised!(simd, unsafe {
        for first in (0..b.rows).step_by(V::LEN) {
            let (count, rights) = (V::LEN.min(b.rows - first), b.values.as_ptr().add(first * b.stride));
            for i in 0..a.rows {
                let left = a.values.as_ptr().add(i * a.stride);
                let mut sums = [V::all(simd, 0.0); MOST_LANES];
                for v in 0..vectors {
                    let (x, mut right) = (V::read(simd, left.add(v * V::LEN)), rights.add(v * V::LEN));
                    if count == V::LEN {
                        for j in 0..V::LEN {
                            sums[j] = x.mul_add(V::read(simd, right), sums[j]);
                            right = right.wrapping_add(b.stride);
                        }
                    } else {
                        for j in 0..V::LEN {
                            if j < count {
                                sums[j] = x.mul_add(V::read(simd, right.add(j * b.stride)), sums[j]);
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
