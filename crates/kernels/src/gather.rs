//! Copying a batch's rows out of the data.

use fearless_simd::prelude::*;

use crate::{FactorMut, prefetch, vector::Vector};

/// Past this width, the processor no longer looks as far ahead as the next row by itself.
const LONG_ROW: usize = 128;

#[inline(always)]
pub fn gather<S: Simd, V: Vector<S>>(
    simd: S,
    source: &[V::Element],
    stride: usize,
    rows: &[u32],
    out: &mut FactorMut<V::Element>,
) {
    let ((height, width), transposed, out) = (out.shape(), out.transposed, &mut out.view);
    assert_eq!(height, rows.len());
    if height == 0 || width == 0 {
        return;
    }
    let furthest = (rows.iter().fold(0, |last, &row| last.max(row)) as usize).saturating_mul(stride);
    assert!(furthest.saturating_add(width) <= source.len(), "a row lies beyond the data");
    let start = |row: u32| source.as_ptr().wrapping_add(row as usize * stride);
    if transposed {
        for column in 0..width {
            // SAFETY: the furthest row was checked above. Volatile reads keep out the slow gather instruction.
            let cell = |row: u32| unsafe { start(row).add(column).read_volatile() };
            out.row_mut(column)[..height].iter_mut().zip(rows).for_each(|(to, &row)| *to = cell(row));
        }
        return;
    }
    let last = (width - 1) / V::LEN * V::LEN;
    let (in_row, to, out_stride) = (V::first(simd, width - last), out.values.as_mut_ptr(), out.stride);
    // Reading on into the next row and masking is faster than an exact copy, but the data's end has no next row.
    let end = source.as_ptr_range().end.wrapping_sub(last + V::LEN);
    for (place, &row) in rows.iter().enumerate() {
        if width > LONG_ROW && place + 1 < height {
            prefetch(&source[rows[place + 1] as usize * stride..][..width]);
        }
        // SAFETY: the row lies within the data, and `out`'s rows are padded to whole vectors.
        unsafe {
            let (from, to) = (start(row), to.add(place * out_stride));
            if from > end {
                from.copy_to_nonoverlapping(to, width);
                continue;
            }
            // One vector, or two, are the usual cases, and need no loop.
            V::read(simd, from).write(to);
            for at in (V::LEN..last).step_by(V::LEN) {
                V::read(simd, from.add(at)).write(to.add(at));
            }
            V::read(simd, from.add(last)).or_zero(in_row).write(to.add(last));
        }
    }
}
