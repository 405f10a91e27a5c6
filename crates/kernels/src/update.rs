//! One optimiser step over a run of parameters, in a single pass.

use fearless_simd::prelude::*;

use crate::{Real, vector::Vector};

/// How a gradient `g` becomes a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// No step: `g` becomes the state, for an optimiser that finds its own steps.
    Record,
    /// `−rate·g`
    Descent,
    /// `v ← momentum·v − rate·g`; the step is `v`, or `momentum·v − rate·g` in Nesterov's form.
    Momentum { momentum: f64, nesterov: bool },
    /// `−rate·m / (√v + epsilon)`, for running means `m` of `g` and `v` of `g²`. Bias correction belongs in the rate.
    Adam { beta1: f64, beta2: f64, epsilon: f64 },
}

impl Rule {
    /// Values of state for each parameter. A line of parameters has so many lines of state, side by side.
    pub fn moments(self) -> usize {
        match self {
            Self::Descent => 0,
            Self::Record | Self::Momentum { .. } => 1,
            Self::Adam { .. } => 2,
        }
    }
}

/// `w ← (1 − shrink)·w + rule(g + penalty·w)`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Update {
    pub rule: Rule,
    pub rate: f64,
    pub penalty: f64,
    pub shrink: f64,
}

#[inline(always)]
pub fn update<S: Simd, V: Vector<S>>(
    simd: S,
    update: &Update,
    parameters: &mut [V::Element],
    gradient: &[V::Element],
    moments: &mut [V::Element],
    mail: Option<&mut [V::Element]>,
) -> f64 {
    let len = parameters.len();
    assert!(
        len.is_multiple_of(V::Element::LINE)
            && gradient.len() == len
            && mail.as_ref().is_none_or(|mail| mail.len() == len)
    );
    assert_eq!(moments.len(), len * update.rule.moments());
    let (down, penalty) = (V::all(simd, -update.rate), V::all(simd, update.penalty));
    let keep = V::all(simd, 1.0 - update.shrink);
    let mut squares = V::all(simd, 0.0);
    let (parameters, gradient) = (parameters.as_mut_ptr(), gradient.as_ptr());
    let mail = mail.map(|mail| mail.as_mut_ptr());
    macro_rules! sweep {
        (|$g:ident, $at:ident| $step:expr) => {
            for vector in 0..len / V::LEN {
                let $at = vector * V::LEN;
                // SAFETY: the lengths were checked above.
                unsafe {
                    let w = V::read(simd, parameters.add($at));
                    let mut slope = V::read(simd, gradient.add($at));
                    if let Some(mail) = mail {
                        slope += V::read(simd, mail.add($at));
                    }
                    let $g = w.mul_add(penalty, slope);
                    squares = w.mul_add(w, squares);
                    let w = w.mul_add(keep, $step);
                    w.write(parameters.add($at));
                    if let Some(mail) = mail {
                        w.write(mail.add($at));
                    }
                }
            }
        };
    }
    let moments = moments.as_mut_ptr();
    match update.rule {
        Rule::Record => sweep!(|g, at| {
            g.write(moments.add(at));
            g.constant(0.0)
        }),
        Rule::Descent => sweep!(|g, at| down * g),
        Rule::Momentum { momentum, nesterov } => {
            let momentum = V::all(simd, momentum);
            sweep!(|g, at| {
                let velocity = V::read(simd, moments.add(at)).mul_add(momentum, down * g);
                velocity.write(moments.add(at));
                if nesterov { velocity.mul_add(momentum, down * g) } else { velocity }
            });
        }
        Rule::Adam { beta1, beta2, epsilon } => {
            let (old1, new1) = (V::all(simd, beta1), V::all(simd, 1.0 - beta1));
            let (old2, new2) = (V::all(simd, beta2), V::all(simd, 1.0 - beta2));
            let epsilon = V::all(simd, epsilon);
            sweep!(|g, at| {
                let line = V::Element::LINE;
                let (first, second) = (moments.add(at + at / line * line), moments.add(at + at / line * line + line));
                let m = V::read(simd, first).mul_add(old1, new1 * g);
                let v = V::read(simd, second).mul_add(old2, new2 * g * g);
                m.write(first);
                v.write(second);
                down * m / (v.sqrt() + epsilon)
            });
        }
    }
    squares.reduce_sum().wide()
}
