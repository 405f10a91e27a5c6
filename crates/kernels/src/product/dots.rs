//! `A·Bᵀ` as dot products of rows, for an `A` with few rows: an output layer, or a tiny batch.

use fearless_simd::prelude::*;

use super::{Finish, transpose::MOST_LANES};
use crate::{
    View, ViewMut,
    vector::{Vector, vectorised},
};

/// `c[i][j] = finish(biases[i] + a[i]·b[j])`
#[inline(never)]
pub fn dots<S: Simd, V: Vector<S>>(
    simd: S,
    a: View<V::Element>,
    b: View<V::Element>,
    c: ViewMut<V::Element>,
    biases: Option<&[V::Element]>,
    finish: Finish<V::Element>,
) {
    assert!(a.columns == b.columns && c.shape() == (a.rows, b.rows), "the factors' shapes do not match");
    finish.assert_shape(c.shape());
    let (out, vectors) = (c.values.as_mut_ptr(), a.columns.div_ceil(V::LEN));
    // SAFETY: the shapes were checked above, and rows are padded to whole vectors.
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
                let total = match biases {
                    Some(biases) => sums[0] + biases[i],
                    None => sums[0],
                };
                finish.apply(total, finish.other(i, first).0).write(out.add(i * c.stride + first));
            }
        }
    });
}
