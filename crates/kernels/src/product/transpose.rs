//! Transposing one block of `B` just before it is used, so that no transposed copy of the weights is kept.

use fearless_simd::prelude::*;

use crate::{
    View,
    vector::{Vector, vectorised},
};

/// Lanes of the widest vector.
pub const MOST_LANES: usize = 16;

/// Writes the transpose of `width` vectors' worth of rows and `steps` columns of `b` to `packed`, in rows of `width`
/// vectors. Rows beyond the end of `b` count as zero.
///
/// # Safety
/// `first_step` starts a cache line, the steps lie within `b`, and `packed` has room for them, rounded up to a vector.
#[inline(never)]
pub unsafe fn pack<S: Simd, V: Vector<S>>(
    simd: S,
    b: View<V::Element>,
    first_row: usize,
    width: usize,
    first_step: usize,
    steps: usize,
    packed: *mut V::Element,
) {
    vectorised!(simd, unsafe {
        for v in 0..width {
            let top = first_row + v * V::LEN;
            for step in (0..steps).step_by(V::LEN) {
                let mut square = [V::all(simd, 0.0); MOST_LANES];
                for i in 0..V::LEN {
                    if top + i < b.rows {
                        square[i] = V::read(simd, b.values.as_ptr().add((top + i) * b.stride + first_step + step));
                    }
                }
                // Each round of interleaving moves one bit of the row's index into the lane's.
                for _ in 0..V::LEN.ilog2() {
                    let before = square;
                    for i in 0..V::LEN / 2 {
                        (square[2 * i], square[2 * i + 1]) = before[i].interleave(before[i + V::LEN / 2]);
                    }
                }
                for i in 0..V::LEN {
                    square[i].write(packed.add(((step + i) * width + v) * V::LEN));
                }
            }
        }
    });
}
