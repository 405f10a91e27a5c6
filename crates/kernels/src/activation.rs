//! Hidden units' activations and their slopes.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    ViewMut,
    math::{Bundle, TOGETHER, each, sigmoid, tanh},
    vector::Vector,
};

/// The slope of [`Activation::LeakyRelu`] below zero.
pub const LEAK: f64 = 0.01;
/// `2·√(2/π)`; see [`Activation::Gelu`].
pub const GELU_LINEAR: f64 = 1.595_769_121_605_730_8;
/// See [`Activation::Gelu`].
pub const GELU_CUBIC: f64 = 0.044_715 * GELU_LINEAR;

/// The function that a hidden unit applies to its weighted sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    Identity,
    /// `σ(x) = 1 / (1 + e⁻ˣ)`
    Sigmoid,
    Tanh,
    /// `max(x, 0)`
    Relu,
    /// `max(x, LEAK·x)`
    LeakyRelu,
    /// GELU in its tanh form, which equals `x·σ(GELU_LINEAR·x + GELU_CUBIC·x³)`.
    Gelu,
    /// `x·σ(x)`
    Silu,
}

impl Activation {
    pub const ALL: [Self; 7] =
        [Self::Identity, Self::Sigmoid, Self::Tanh, Self::Relu, Self::LeakyRelu, Self::Gelu, Self::Silu];

    #[inline(always)]
    fn value_and_slope<S: Simd, V: Vector<S>, const N: usize>(self, x: Bundle<V, N>) -> (Bundle<V, N>, Bundle<V, N>) {
        let (zero, one) = (x.0[0].constant(0.0), x.constant(1.0));
        match self {
            Self::Identity => (x, one),
            Self::Sigmoid => {
                let y = sigmoid(x);
                (y, y * (one - y))
            }
            Self::Tanh => {
                let y = tanh(x);
                (y, y.mul_add(-y, one))
            }
            Self::Relu => (each!(x, |i| x.0[i].at_least(0.0)), each!(x, |i| one.0[i].or_zero(x.0[i].simd_gt(zero)))),
            Self::LeakyRelu => {
                let slope = each!(x, |i| x.0[i].simd_gt(zero).select(one.0[i], zero.constant(LEAK)));
                (x * slope, slope)
            }
            Self::Gelu => {
                let (linear, square) = (x.constant(GELU_LINEAR), x * x);
                let gate = sigmoid(x * square.mul_add(x.constant(GELU_CUBIC), linear));
                let steepness = square.mul_add(x.constant(3.0 * GELU_CUBIC), linear);
                (x * gate, (x * gate * (one - gate)).mul_add(steepness, gate))
            }
            Self::Silu => {
                let gate = sigmoid(x);
                (x * gate, (x * gate).mul_add(one - gate, gate))
            }
        }
    }
}

#[inline(always)]
pub fn activate<S: Simd, V: Vector<S>>(
    simd: S,
    activation: Activation,
    units: ViewMut<V::Element>,
    slopes: Option<ViewMut<V::Element>>,
) {
    // One loop per activation, each with its constants in registers.
    macro_rules! each {
        ($($kind:ident),*) => {
            match activation {
                $(Activation::$kind => sweep::<S, V>(simd, Activation::$kind, units, slopes),)*
            }
        };
    }
    each!(Identity, Sigmoid, Tanh, Relu, LeakyRelu, Gelu, Silu);
}

#[inline(always)]
fn sweep<S: Simd, V: Vector<S>>(
    simd: S,
    activation: Activation,
    units: ViewMut<V::Element>,
    slopes: Option<ViewMut<V::Element>>,
) {
    let (rows, columns) = units.shape();
    let slopes = slopes.map(|slopes| {
        assert_eq!(slopes.shape(), (rows, columns));
        (slopes.values.as_mut_ptr(), slopes.stride)
    });
    let values = units.values.as_mut_ptr();
    let last = V::first(simd, (columns + V::LEN - 1) % V::LEN + 1);
    let zeros = Bundle([V::all(simd, 0.0); TOGETHER]);
    for first in (0..rows).step_by(TOGETHER) {
        // A last bundle that is not full does its last row again.
        let row = |i: usize| (first + i).min(rows - 1);
        let mut at = 0;
        while at < columns {
            // SAFETY: both views have these rows, padded to whole vectors.
            unsafe {
                let sums = each!(zeros, |i| V::read(simd, values.add(row(i) * units.stride + at)));
                let (mut value, slope) = activation.value_and_slope(sums);
                // Only the sigmoid would move the padding off zero.
                if activation == Activation::Sigmoid && at + V::LEN >= columns {
                    value = each!(value, |i| value.0[i].or_zero(last));
                }
                for i in 0..TOGETHER {
                    value.0[i].write(values.add(row(i) * units.stride + at));
                    if let Some((slopes, stride)) = slopes {
                        slope.0[i].write(slopes.add(row(i) * stride + at));
                    }
                }
            }
            at += V::LEN;
        }
    }
}
