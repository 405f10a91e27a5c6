//! Activations one number at a time, with the second derivative that training never needs.

use crate::Activation;
use crate::network::{GELU_CUBIC, GELU_LINEAR, LEAK};

/// A function and its first two derivatives at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Derivatives {
    pub value: f64,
    pub slope: f64,
    pub bend: f64,
}

/// An activation at `x`. At a ReLU's kink it takes the left side, as training does.
pub fn derivatives(activation: Activation, x: f64) -> Derivatives {
    let straight = |slope: f64| Derivatives { value: slope * x, slope, bend: 0.0 };
    match activation {
        Activation::Identity => straight(1.0),
        Activation::Relu => straight(if x > 0.0 { 1.0 } else { 0.0 }),
        Activation::LeakyRelu => straight(if x > 0.0 { 1.0 } else { LEAK }),
        Activation::Sigmoid => sigmoid(x),
        Activation::Tanh => {
            let value = x.tanh();
            let slope = 1.0 - value * value;
            Derivatives { value, slope, bend: -2.0 * value * slope }
        }
        Activation::Gelu => gated(x, GELU_LINEAR, GELU_CUBIC),
        Activation::Silu => gated(x, 1.0, 0.0),
    }
}

pub(super) fn sigmoid(x: f64) -> Derivatives {
    let value = 1.0 / (1.0 + (-x).exp());
    let slope = value * (1.0 - value);
    Derivatives { value, slope, bend: slope * (1.0 - 2.0 * value) }
}

/// `x·σ(linear·x + cubic·x³)`
fn gated(x: f64, linear: f64, cubic: f64) -> Derivatives {
    let (gate, steepness) = (sigmoid(x * (linear + cubic * x * x)), linear + 3.0 * cubic * x * x);
    let slope = gate.slope * steepness;
    let bend = gate.bend * steepness * steepness + gate.slope * 6.0 * cubic * x;
    Derivatives { value: x * gate.value, slope: gate.value + x * slope, bend: 2.0 * slope + x * bend }
}
