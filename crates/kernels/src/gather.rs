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
    if transposed {
        let last = rows.iter().copied().max().unwrap_or(0) as usize;
        assert!(
            rows.is_empty() || last.saturating_mul(stride).saturating_add(width) <= source.len(),
            "a row lies beyond the data"
        );
        let is_run = |first: u32| rows.iter().zip(first..).fold(true, |is_run, (&a, b)| is_run & (a == b));
        if stride == 1 && width == 1 && rows.first().copied().is_some_and(is_run) {
            return out.row_mut(0)[..height].copy_from_slice(&source[last + 1 - height..=last]);
        }
        for column in 0..width {
            // SAFETY: the last row was checked above. Volatile reads keep out the slow gather instruction.
            let cell = |row: u32| unsafe { source.as_ptr().add(row as usize * stride + column).read_volatile() };
            out.row_mut(column)[..height].iter_mut().zip(rows).for_each(|(to, &row)| *to = cell(row));
        }
        return;
    }
    let Some(last) = width.checked_sub(1).map(|column| column / V::LEN * V::LEN) else { return };
    let in_row = V::first(simd, width - last);
    for (place, &row) in rows.iter().enumerate() {
        let (from, to) = (&source[row as usize * stride..], &mut out.values[place * out.stride..]);
        if let (true, Some(&later)) = (width > LONG_ROW, rows.get(place + 1)) {
            prefetch(&source[later as usize * stride..][..width]);
        }
        // Reading on into the next row and masking is faster than an exact copy, but the data's end has no next row.
        if from.len() < last + V::LEN {
            to[..width].copy_from_slice(&from[..width]);
            continue;
        }
        // SAFETY: `from` was just checked, and `to` starts a row that is padded to whole vectors.
        unsafe {
            let mut at = 0;
            while at < last {
                V::read(simd, from.as_ptr().add(at)).write(to.as_mut_ptr().add(at));
                at += V::LEN;
            }
            V::read(simd, from.as_ptr().add(last)).or_zero(in_row).write(to.as_mut_ptr().add(last));
        }
    }
}
