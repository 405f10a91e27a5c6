//! Sine and cosine.

use std::f64::consts::FRAC_1_PI;

use fearless_simd::prelude::*;

use super::{inverse_factorials, rounder, series};
use crate::vector::Vector;

/// The absolute error of `cos` and `sin` for |x| ≤ 1,000.
pub const COS_ERROR: f64 = 3.0;

/// π in two parts. The first has so few bits that its product with a whole number is exact.
const PI: (f64, f64) = (3.140_625, 9.676_535_897_932_385e-4);

/// `(−1)ⁿ·(sin r, cos r)`, where `x = n·π + r` and |r| ≤ π/2. The compiler drops a half that goes unused.
#[inline(always)]
pub fn sin_cos<S: Simd, V: Vector<S>>(x: V) -> (V, V) {
    let shift = x.constant(rounder::<V::Element>());
    let shifted = x.mul_add(x.constant(FRAC_1_PI), shift);
    let n = shifted - shift;
    let r = n.mul_add(x.constant(-PI.1), n.mul_add(x.constant(-PI.0), x));
    let sign = shifted.to_bits() << (8 * size_of::<V::Element>() as u32 - 1);
    let sin = r * series(r * r, const { inverse_factorials::<11>(1, 2, -1.0) }, 6);
    let cos = series(r * r, const { inverse_factorials::<11>(0, 2, -1.0) }, 7);
    (V::from_bits(sin.to_bits() ^ sign), V::from_bits(cos.to_bits() ^ sign))
}
