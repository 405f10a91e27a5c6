//! Losses and their gradients, computed from logits so that none overflows before the logits do.
//!
//! Matrices here are outputs × rows: with rows along the lanes, a single output wastes none.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Real, View, ViewMut,
    math::{self, Bundle, ln, ln_1p},
    vector::Vector,
};

/// What a row costs, summed over its outputs, for a logit `a` and a target `t`. It also fixes what a prediction is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// `½·(a − t)²`; predicts `a`.
    Squared,
    /// `½·(σ(a) − t)²`; predicts `σ(a)`.
    SquaredSigmoid,
    /// Squared while `|a − t| ≤ delta` and linear beyond; predicts `a`.
    Huber { delta: f64 },
    /// Half the Poisson deviance, `eᵃ − t·a + t·ln t − t`; predicts `eᵃ`.
    Poisson,
    /// `ln(1 + eᵃ) − t·a`; predicts `σ(a)`. With several outputs it is the multi-label loss.
    BinaryCrossEntropy,
    /// `ln Σ eᵃ − aₜ`, where the one target is the class's index; predicts the softmax.
    SoftmaxCrossEntropy,
}

impl Loss {
    /// The loss of one output, and its slope.
    #[inline(always)]
    fn separate<S: Simd, V: Vector<S>>(self, a: V, t: V) -> (V, V) {
        let (zero, half, one) = (a.constant(0.0), a.constant(0.5), a.constant(1.0));
        match self {
            Self::Squared => (half * (a - t) * (a - t), a - t),
            Self::SquaredSigmoid => {
                let y = sigmoid(a);
                (half * (y - t) * (y - t), (y - t) * y * (one - y))
            }
            Self::Huber { delta } => {
                let slope = (a - t).at_least(-delta).at_most(delta);
                (slope * (a - t - half * slope), slope)
            }
            Self::Poisson => {
                let (y, ln_t) = (exp(a), ln(t).or_zero(t.simd_gt(zero)));
                (t.mul_add(ln_t - a, y - t), y - t)
            }
            Self::BinaryCrossEntropy => {
                let small = exp(-a.abs());
                let y = a.simd_lt(zero).select(small, one) / (small + one);
                (a.at_least(0.0) - t * a + ln_1p(small), y - t)
            }
            Self::SoftmaxCrossEntropy => unreachable!("softmax ties its outputs together"),
        }
    }
}

#[inline(always)]
pub fn loss<S: Simd, V: Vector<S>>(
    simd: S,
    loss: Loss,
    logits: &mut ViewMut<V::Element>,
    targets: View<V::Element>,
    weights: &mut [V::Element],
) {
    let (outputs, rows) = logits.shape();
    let zero = V::all(simd, 0.0);
    for at in (0..rows).step_by(V::LEN) {
        let weight = V::load(simd, weights, at);
        // Masked, not just multiplied: a row without weight must not bring in a NaN.
        let counts = weight.simd_gt(zero) & V::first(simd, rows - at);
        let mut total = zero;
        if loss == Loss::SoftmaxCrossEntropy {
            let class = V::load(simd, targets.row(0), at);
            let mut right = zero;
            for output in 0..outputs {
                right = class.simd_eq(V::all(simd, output as f64)).select(V::load(simd, logits.row(output), at), right);
            }
            let (top, sum) = exponentiate::<S, V>(simd, logits, at);
            // `ln` cannot pass on a NaN, so the last term does.
            total = top - right + ln(sum) + sum * zero;
            let share = weight / sum;
            for output in 0..outputs {
                let wanted = weight.or_zero(class.simd_eq(V::all(simd, output as f64)));
                let slope = V::load(simd, logits.row(output), at).mul_sub(share, wanted);
                slope.or_zero(counts).store(logits.row_mut(output), at);
            }
        } else {
            for output in 0..outputs {
                let (a, t) = (V::load(simd, logits.row(output), at), V::load(simd, targets.row(output), at));
                let (cost, slope) = loss.separate(a, t);
                total += cost;
                (slope * weight).or_zero(counts).store(logits.row_mut(output), at);
            }
        }
        (total * weight).or_zero(counts).store(weights, at);
    }
}

#[inline(always)]
pub fn link<S: Simd, V: Vector<S>>(simd: S, loss: Loss, mut logits: ViewMut<V::Element>) {
    let (outputs, rows) = logits.shape();
    for at in (0..rows).step_by(V::LEN) {
        let mut sum = V::all(simd, 1.0);
        if loss == Loss::SoftmaxCrossEntropy {
            sum = exponentiate::<S, V>(simd, &mut logits, at).1;
        }
        for output in 0..outputs {
            let a = V::load(simd, logits.row(output), at);
            let prediction = match loss {
                Loss::Squared | Loss::Huber { .. } => a,
                Loss::SquaredSigmoid | Loss::BinaryCrossEntropy => sigmoid(a),
                Loss::Poisson => exp(a),
                Loss::SoftmaxCrossEntropy => a / sum,
            };
            prediction.store(logits.row_mut(output), at);
        }
    }
}

/// Replaces one vector of rows' logits `a` by `exp(a − top)`, and returns the largest logit `top` and their sum.
#[inline(always)]
fn exponentiate<S: Simd, V: Vector<S>>(simd: S, logits: &mut ViewMut<V::Element>, at: usize) -> (V, V) {
    let mut top = V::splat(simd, Real::of(f64::NEG_INFINITY));
    for output in 0..logits.rows {
        top = top.max(V::load(simd, logits.row(output), at));
    }
    let mut sum = V::all(simd, 0.0);
    for output in 0..logits.rows {
        let power = exp(V::load(simd, logits.row(output), at) - top);
        power.store(logits.row_mut(output), at);
        sum += power;
    }
    (top, sum)
}

#[inline(always)]
fn exp<S: Simd, V: Vector<S>>(x: V) -> V {
    math::exp(Bundle([x])).0[0]
}

#[inline(always)]
fn sigmoid<S: Simd, V: Vector<S>>(x: V) -> V {
    math::sigmoid(Bundle([x])).0[0]
}
