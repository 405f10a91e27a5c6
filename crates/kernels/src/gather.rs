//! Copying a batch's rows out of the data.

use fearless_simd::prelude::*;

use crate::{ViewMut, vector::Vector};

#[inline(always)]
pub fn gather<S: Simd, V: Vector<S>>(simd: S, source: &[V::Element], rows: &[u32], out: ViewMut<V::Element>) {
    assert_eq!(out.rows, rows.len());
    let width = out.columns;
    let Some(last) = width.checked_sub(1).map(|column| column / V::LEN * V::LEN) else { return };
    let in_row = V::first(simd, width - last);
    for (place, &row) in rows.iter().enumerate() {
        let (from, to) = (&source[row as usize * width..], &mut out.values[place * out.stride..]);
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
