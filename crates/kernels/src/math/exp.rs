//! `exp`, and the two activations made from it.

use std::f64::consts;

use fearless_simd::prelude::*;

use super::{Bundle, LN_2, each, inverse_factorials, rounder, series};
use crate::{Real, vector::Vector};

/// The relative error of `exp` for |x| ≤ 87 in `f32` and 708 in `f64`. Beyond, it soon gives 0 or infinity.
pub const EXP_ERROR: f64 = 2.0;
/// The relative error of `tanh`, for every normal number.
pub const TANH_ERROR: f64 = 3.0;

/// `(2ⁿ, eʳ − 1)`, where `x = n·ln 2 + r` and |r| ≤ ½·ln 2.
#[inline(always)]
fn split<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> (Bundle<V, N>, Bundle<V, N>) {
    let shift = x.constant(rounder::<V::Element>() + V::Element::EXPONENT_BIAS);
    let shifted = x.mul_add(x.constant(consts::LOG2_E), shift);
    let n = shifted - shift;
    let r = n.mul_add(x.constant(-LN_2.1), n.mul_add(x.constant(-LN_2.0), x));
    let power = each!(x, |i| V::from_bits(shifted.0[i].to_bits() << V::Element::FRACTION_BITS));
    (power, r * series(r, const { inverse_factorials::<13>(1, 1, 1.0) }, 7))
}

#[inline(always)]
pub fn exp<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> Bundle<V, N> {
    // At these bounds the power of two has the bits of zero and of infinity.
    let bias = V::Element::EXPONENT_BIAS;
    let (power, rest) = split(each!(x, |i| x.0[i].at_least(-bias * consts::LN_2).at_most((bias + 1.0) * consts::LN_2)));
    power * (rest + x.constant(1.0))
}

#[inline(always)]
pub fn sigmoid<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> Bundle<V, N> {
    x.constant(1.0) / (exp(-x) + x.constant(1.0))
}

/// `g / (g + 2)` with `g = e²ˣ − 1`, which is formed without cancellation near zero.
#[inline(always)]
pub fn tanh<S: Simd, V: Vector<S>, const N: usize>(x: Bundle<V, N>) -> Bundle<V, N> {
    // tanh(20) rounds to 1 even in `f64`.
    let (power, rest) = split(each!(x, |i| (x.0[i] + x.0[i]).at_least(-40.0).at_most(40.0)));
    let grown = power.mul_add(rest, power - x.constant(1.0));
    grown / (grown + x.constant(2.0))
}
