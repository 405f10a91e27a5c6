//! `exp`, and the two activations made from it.

use std::f64::consts;

use fearless_simd::prelude::*;

use super::{Bundle, LN_2, each, inverse_factorials, rounder, series};
use crate::{Real, vector::Vector};

/// The relative error of `exp` for |x| ≤ 87 in `f32` and 708 in `f64`. Beyond, it soon gives 0 or infinity.
pub const EXP_ERROR: f64 = 2.0;
/// The relative error of `tanh`, for every normal number.
pub const TANH_ERROR: f64 = 3.0;

/// `tanh(r) / r` as a series in `r²`. It follows from `tanh′ = 1 − tanh²`.
const TANH: [f64; 9] = {
    let (mut terms, mut i) = ([0.0; 9], 1);
    terms[0] = 1.0;
    while i < terms.len() {
        let mut j = 0;
        while j < i {
            terms[i] -= terms[j] * terms[i - 1 - j] / (2 * i + 1) as f64;
            j += 1;
        }
        i += 1;
    }
    terms
};

/// `(n, 2ⁿ)`, for the whole number `n` nearest to `scale·x`.
#[inline(always)]
fn nearest_power<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>, scale: f64) -> (Bundle<V, N>, Bundle<V, N>) {
    let shift = x.constant(rounder::<V::Element>() + V::Element::EXPONENT_BIAS);
    let shifted = x.mul_add(x.constant(scale), shift);
    (shifted - shift, each!(x, |i| V::from_bits(shifted.0[i].to_bits() << V::Element::FRACTION_BITS)))
}

/// `2ⁿ·eʳ`, where `x = n·ln 2 + r` and |r| ≤ ½·ln 2.
#[inline(always)]
pub fn exp<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> Bundle<V, N> {
    // At these bounds the power of two has the bits of zero and of infinity.
    let bias = V::Element::EXPONENT_BIAS;
    let x = each!(x, |i| x.0[i].at_least(-bias * consts::LN_2).at_most((bias + 1.0) * consts::LN_2));
    let (n, power) = nearest_power(x, consts::LOG2_E);
    let r = n.mul_add(x.constant(-LN_2.1), n.mul_add(x.constant(-LN_2.0), x));
    power * series(r, const { inverse_factorials::<14>(0, 1, 1.0) }, 8)
}

#[inline(always)]
pub fn sigmoid<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> Bundle<V, N> {
    x.constant(1.0) / (exp(-x) + x.constant(1.0))
}

/// The addition theorem on `x = ½·n·ln 2 + r`, whose first part has the tanh `(2ⁿ − 1) / (2ⁿ + 1)`.
#[inline(always)]
pub fn tanh<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> Bundle<V, N> {
    // tanh(20) rounds to 1 even in `f64`.
    let x = each!(x, |i| x.0[i].at_least(-20.0).at_most(20.0));
    let (n, power) = nearest_power(x, 2.0 * consts::LOG2_E);
    let r = n.mul_add(x.constant(-0.5 * consts::LN_2), x);
    let (rest, less, more) = (r * series(r * r, TANH, 4), power - x.constant(1.0), power + x.constant(1.0));
    rest.mul_add(more, less) / rest.mul_add(less, more)
}
