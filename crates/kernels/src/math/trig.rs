//! Sine and cosine.

use std::f64::consts::FRAC_1_PI;

use fearless_simd::prelude::*;

use super::{Bundle, each, inverse_factorials, rounder, series};
use crate::vector::Vector;

/// The absolute error of `cos` and `sin` for |x| ≤ 1,000.
pub const COS_ERROR: f64 = 3.0;

/// π in two parts. The first has so few bits that its product with a whole number is exact.
const PI: (f64, f64) = (3.140_625, 9.676_535_897_932_385e-4);

/// `(−1)ⁿ·(sin r, cos r)`, where `x = n·π + r` and |r| ≤ π/2. The compiler drops a half that goes unused.
#[inline(always)]
pub fn sin_cos<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> (Bundle<V, N>, Bundle<V, N>) {
    let shift = x.constant(rounder::<V::Element>());
    let shifted = x.mul_add(x.constant(FRAC_1_PI), shift);
    let n = shifted - shift;
    let r = n.mul_add(x.constant(-PI.1), n.mul_add(x.constant(-PI.0), x));
    let sin = r * series(r * r, const { inverse_factorials::<11>(1, 2, -1.0) }, 6);
    let cos = series(r * r, const { inverse_factorials::<11>(0, 2, -1.0) }, 7);
    (each!(x, |i| flip_if_odd(sin.0[i], shifted.0[i])), each!(x, |i| flip_if_odd(cos.0[i], shifted.0[i])))
}

/// Negates `value` where the lowest bit of `shifted` is set.
#[inline(always)]
fn flip_if_odd<S: Simd, V: Vector<S>>(value: V, shifted: V) -> V {
    V::from_bits(value.to_bits() ^ (shifted.to_bits() << (8 * size_of::<V::Element>() as u32 - 1)))
}
