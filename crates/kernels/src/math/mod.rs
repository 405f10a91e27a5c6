//! Elementary functions on vectors. Each reduces its argument to a short interval and sums a Taylor series there.
//!
//! Error bounds are in units of the type's epsilon and hold for both precisions. A test sweeps each.

mod bundle;
mod exp;
mod ln;
mod trig;

use fearless_simd::prelude::*;

pub(crate) use bundle::{Bundle, TOGETHER, each};
pub use exp::{EXP_ERROR, TANH_ERROR};
pub(crate) use exp::{exp, sigmoid, tanh};
pub use ln::LN_ERROR;
pub(crate) use ln::{ln, ln_1p};
pub use trig::COS_ERROR;
pub(crate) use trig::sin_cos;

use crate::{Real, vector::Vector};

/// ln 2 in two parts. The first has so few bits that its product with a whole number is exact.
const LN_2: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);

/// A function that [`Kernels::apply`](crate::Kernels::apply) can apply to a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Exp,
    Tanh,
    Ln,
    Cos,
    Sin,
}

#[inline(always)]
pub(crate) fn apply<S: Simd, V: Vector<S>>(simd: S, function: Function, values: &mut [V::Element]) {
    assert!(values.len().is_multiple_of(V::Element::LINE), "the values must fill whole lines");
    for lanes in values.chunks_exact_mut(V::LEN) {
        let x = Bundle([V::from_slice(simd, lanes)]);
        let y = match function {
            Function::Exp => exp(x),
            Function::Tanh => tanh(x),
            Function::Ln => Bundle([ln(x.0[0])]),
            Function::Cos => sin_cos(x).1,
            Function::Sin => sin_cos(x).0,
        };
        y.0[0].store_slice(lanes);
    }
}

/// `Σ coefficients[i]·xⁱ`, over the first `single` coefficients for `f32` and all of them for `f64`.
#[inline(always)]
fn series<S: Simd, V: Vector<S>, const N: usize, const TERMS: usize>(
    x: Bundle<V, N>,
    coefficients: [f64; TERMS],
    single: usize,
) -> Bundle<V, N> {
    let terms = if size_of::<V::Element>() == 4 { single } else { TERMS };
    let mut sum = x.constant(coefficients[terms - 1]);
    for i in (0..terms - 1).rev() {
        sum = sum.mul_add(x, x.constant(coefficients[i]));
    }
    sum
}

/// `signⁱ / (first + i·step)!` for each `i`.
const fn inverse_factorials<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut factorial, mut signed, mut n, mut i) = ([0.0; N], 1.0, 1.0, 0, 0);
    while i < N {
        while n < first + i * step {
            n += 1;
            factorial *= n as f64;
        }
        terms[i] = signed / factorial;
        signed *= sign;
        i += 1;
    }
    terms
}

/// Adding this rounds a small number to a whole one, and leaves that in the sum's lowest bits.
#[inline(always)]
fn rounder<T: Real>() -> f64 {
    1.5 * (1u64 << T::FRACTION_BITS) as f64
}
