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
    units: &mut ViewMut<V::Element>,
    slopes: Option<&mut ViewMut<V::Element>>,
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
    units: &mut ViewMut<V::Element>,
    slopes: Option<&mut ViewMut<V::Element>>,
) {
    let (rows, columns, stride) = (units.rows, units.columns, units.stride);
    let slopes = slopes.map(|slopes| {
        assert_eq!((slopes.shape(), slopes.stride), ((rows, columns), stride));
        slopes.values.as_mut_ptr()
    });
    let values = units.values.as_mut_ptr();
    // A bundle runs down the rows, or along them if that leaves fewer places in the last bundle empty.
    let vectors = columns.div_ceil(V::LEN);
    let ((count, step), (lines, line_step)) = match rows.next_multiple_of(TOGETHER) * vectors {
        down if down <= vectors.next_multiple_of(TOGETHER) * rows => ((rows, stride), (vectors, V::LEN)),
        _ => ((vectors, V::LEN), (rows, stride)),
    };
    let zeros = Bundle([V::all(simd, 0.0); TOGETHER]);
    for first in (0..count).step_by(TOGETHER) {
        // A last bundle that is not full does its last vector again.
        let places: [usize; TOGETHER] = std::array::from_fn(|i| (first + i).min(count - 1) * step);
        for line in 0..lines {
            let at = line * line_step;
            // SAFETY: both views have these rows, padded to whole vectors.
            unsafe {
                let (value, slope) =
                    activation.value_and_slope(each!(zeros, |i| V::read(simd, values.add(places[i] + at))));
                for i in 0..TOGETHER {
                    value.0[i].write(values.add(places[i] + at));
                    if let Some(slopes) = slopes {
                        slope.0[i].write(slopes.add(places[i] + at));
                    }
                }
            }
        }
    }
    // Only the sigmoid moves the padding off zero.
    if activation == Activation::Sigmoid && !columns.is_multiple_of(V::LEN) {
        let (at, used) = ((vectors - 1) * V::LEN, V::first(simd, columns % V::LEN));
        for row in 0..rows {
            V::load(simd, units.values, row * stride + at).or_zero(used).store(units.values, row * stride + at);
        }
    }
}
