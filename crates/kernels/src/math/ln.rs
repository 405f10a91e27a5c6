//! The natural logarithm.

use std::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;

use super::{Bundle, LN_2, series};
use crate::{Real, vector::Vector};

/// The relative error of `ln`, for every positive normal number.
pub const LN_ERROR: f64 = 3.0;

/// `2·atanh(s) / s` as a series in `s²`: `2 / (2i + 1)`.
const ATANH: [f64; 17] = {
    let (mut terms, mut i) = ([0.0; 17], 0);
    while i < terms.len() {
        terms[i] = 2.0 / (2 * i + 1) as f64;
        i += 1;
    }
    terms
};

/// `n·ln 2 + 2·atanh((m − 1) / (m + 1))`, where `x = 2ⁿ·m` and `√½ ≤ m < √2`.
#[inline(always)]
pub fn ln<S: Simd, V: Vector<S>>(x: V) -> V {
    let (one, least) = (x.constant(1.0), x.constant(FRAC_1_SQRT_2).to_bits());
    let fraction_bits = V::Element::FRACTION_BITS;
    let moved = x.to_bits() + (one.to_bits() - least);
    let exponent = moved >> fraction_bits;
    let m = V::from_bits(moved - (exponent << fraction_bits) + least);
    // The lowest bits of this number count whole units, which turns the exponent into a float.
    let whole = (1u64 << fraction_bits) as f64;
    let n = V::from_bits(exponent | x.constant(whole).to_bits()) - x.constant(whole + V::Element::EXPONENT_BIAS);
    let s = (m - one) / (m + one);
    n.mul_add(
        x.constant(LN_2.0),
        n.mul_add(
            x.constant(LN_2.1),
            s * series(Bundle([s * s]), *const { ATANH.first_chunk::<11>().unwrap() }, 5).0[0],
        ),
    )
}

/// `ln(1 + x) = 2·atanh(x / (2 + x))`, for `x` from 0 to 1.
#[inline(always)]
pub fn ln_1p<S: Simd, V: Vector<S>>(x: V) -> V {
    let s = x / (x + x.constant(2.0));
    s * series(Bundle([s * s]), ATANH, 7).0[0]
}
