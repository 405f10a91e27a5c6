//! Transposing one block of `B` just before it is used, so that no transposed copy of the weights is kept.

use fearless_simd::prelude::*;

use crate::vector::{Vector, vectorised};

/// Lanes of the widest vector.
pub const MOST_LANES: usize = 16;

/// Writes the transpose of `width` vectors' worth of rows and `steps` columns to `packed`, in rows of `width` vectors.
/// The matrix has so many `rows` from `corner` on, and any more count as zero.
///
/// # Safety
/// `corner` starts a cache line, the steps lie within the matrix, and `packed` has room for them, rounded up to a vector.
#[inline(never)]
pub unsafe fn pack<S: Simd, V: Vector<S>>(
    simd: S,
    corner: *const V::Element,
    stride: usize,
    rows: usize,
    width: usize,
    steps: usize,
    packed: *mut V::Element,
) {
    vectorised!(simd, unsafe {
        for v in 0..width {
            let top = v * V::LEN;
            for step in (0..steps).step_by(V::LEN) {
                let mut square = [V::all(simd, 0.0); MOST_LANES];
                for i in 0..V::LEN {
                    if top + i < rows {
                        square[i] = V::read(simd, corner.add((top + i) * stride + step));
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
