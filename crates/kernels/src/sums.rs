//! Sums and scalings. Each sum runs in a fixed order.

use fearless_simd::prelude::*;

use crate::{Real, View, ViewMut, padded, vector::Vector};

#[inline(always)]
pub fn add_columns<S: Simd, V: Vector<S>>(
    simd: S,
    a: View<V::Element>,
    times: Option<View<V::Element>>,
    sums: &mut [V::Element],
) {
    assert!(times.is_none_or(|times| times.shape() == a.shape()));
    let mut at = 0;
    while at < a.columns {
        // Several sums side by side hide the latency of an addition.
        at += match (a.columns - at).div_ceil(V::LEN) {
            1 => add_strip::<S, V, 1>(simd, a, times, sums, at),
            2 => add_strip::<S, V, 2>(simd, a, times, sums, at),
            3 => add_strip::<S, V, 3>(simd, a, times, sums, at),
            _ => add_strip::<S, V, 4>(simd, a, times, sums, at),
        };
    }
}

/// Adds up `N` vectors of columns from `at`, and returns how many columns that is.
#[inline(always)]
fn add_strip<S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    a: View<V::Element>,
    times: Option<View<V::Element>>,
    sums: &mut [V::Element],
    at: usize,
) -> usize {
    let mut totals = [V::all(simd, 0.0); N];
    for v in 0..N {
        totals[v] = V::load(simd, sums, at + v * V::LEN);
    }
    for row in 0..a.rows {
        for v in 0..N {
            let column = at + v * V::LEN;
            // SAFETY: the vector starts within a row of each view, and rows are padded to whole vectors.
            unsafe {
                let value = V::read(simd, a.values.as_ptr().add(row * a.stride + column));
                totals[v] = match times {
                    Some(b) => value.mul_add(V::read(simd, b.values.as_ptr().add(row * b.stride + column)), totals[v]),
                    None => value + totals[v],
                };
            }
        }
    }
    for v in 0..N {
        totals[v].store(sums, at + v * V::LEN);
    }
    N * V::LEN
}

#[inline(always)]
pub fn add_rows<S: Simd, V: Vector<S>>(simd: S, a: View<V::Element>, sums: &mut [V::Element]) {
    for (row, sum) in sums[..a.rows].iter_mut().enumerate() {
        *sum += total::<S, V>(simd, a.row(row), a.columns);
    }
}

/// The sum of the first `count` values of a padded row.
#[inline(always)]
pub fn total<S: Simd, V: Vector<S>>(simd: S, values: &[V::Element], count: usize) -> V::Element {
    let (whole, rest) = values.split_at(count / V::LEN * V::LEN);
    let mut sum = V::all(simd, 0.0);
    if whole.len() < count {
        sum = V::load(simd, rest, 0).or_zero(V::first(simd, count - whole.len()));
    }
    for lanes in whole.chunks_exact(V::LEN) {
        sum += V::from_slice(simd, lanes);
    }
    sum.reduce_sum()
}

#[inline(always)]
pub fn scale_columns<S: Simd, V: Vector<S>>(
    simd: S,
    a: View<V::Element>,
    scales: &[V::Element],
    mut out: ViewMut<V::Element>,
) {
    assert_eq!(a.shape(), out.shape());
    let scales = &scales[..padded::<V::Element>(a.columns)];
    for row in 0..a.rows {
        let pairs = a.row(row).chunks_exact(V::LEN).zip(scales.chunks_exact(V::LEN));
        for ((value, scale), to) in pairs.zip(out.row_mut(row).chunks_exact_mut(V::LEN)) {
            (V::from_slice(simd, value) * V::from_slice(simd, scale)).store_slice(to);
        }
    }
}

#[inline(always)]
pub fn put<S: Simd, V: Vector<S>>(simd: S, a: View<V::Element>, mut out: ViewMut<V::Element>, is_added: bool) {
    assert_eq!(a.shape(), out.shape());
    for row in 0..a.rows {
        for (value, to) in a.row(row).chunks_exact(V::LEN).zip(out.row_mut(row).chunks_exact_mut(V::LEN)) {
            let value = V::from_slice(simd, value);
            if is_added { value + V::from_slice(simd, to) } else { value }.store_slice(to);
        }
    }
}

#[inline(always)]
pub fn dot<S: Simd, V: Vector<S>>(simd: S, a: &[V::Element], b: &[V::Element]) -> f64 {
    assert!(a.len() == b.len() && a.len().is_multiple_of(V::Element::LINE));
    let mut total = 0.0;
    // Short runs keep the rounding of `f32` small, and overlap in the processor.
    for (a, b) in a.chunks(16 * V::LEN).zip(b.chunks(16 * V::LEN)) {
        let mut run = V::all(simd, 0.0);
        for (a, b) in a.chunks_exact(V::LEN).zip(b.chunks_exact(V::LEN)) {
            run = V::from_slice(simd, a).mul_add(V::from_slice(simd, b), run);
        }
        total += run.reduce_sum().wide();
    }
    total
}

#[inline(always)]
pub fn add_scaled<S: Simd, V: Vector<S>>(simd: S, to: &mut [V::Element], factor: f64, values: &[V::Element]) {
    assert!(to.len() == values.len() && to.len().is_multiple_of(V::Element::LINE));
    let factor = V::all(simd, factor);
    for (to, value) in to.chunks_exact_mut(V::LEN).zip(values.chunks_exact(V::LEN)) {
        V::from_slice(simd, value).mul_add(factor, V::from_slice(simd, to)).store_slice(to);
    }
}
