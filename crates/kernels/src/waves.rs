//! The periodic embedding of numbers: `outₑ = Σ mixₑ·cos(2π·frequency·z + phase)`, summed over a few waves.
//!
//! The parameters have a column per number. Each wave has `2 + mixed` rows: frequency, phase and each `mixₑ`.
//! For `n` numbers, output `e` of number `i` is column `(1 + e)·n + i` of the embedded row.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;

use crate::{
    View, ViewMut,
    math::{Bundle, TOGETHER, each, sin_cos},
    vector::Vector,
};

/// The most waves, and the most outputs, for one number.
pub const MOST_WAVES: usize = 32;

#[inline(always)]
pub fn embed<S: Simd, V: Vector<S>>(
    simd: S,
    parameters: View<V::Element>,
    mixed: usize,
    input: View<V::Element>,
    out: ViewMut<V::Element>,
) {
    let (numbers, waves) = (parameters.columns, parameters.rows / (2 + mixed));
    assert!(waves <= MOST_WAVES && input.columns >= numbers && input.rows == out.rows);
    let mut cosines = [V::all(simd, 0.0); MOST_WAVES];
    // A vector that is not full spills into the columns after it. In this order, those are written later.
    for at in (0..numbers).step_by(V::LEN).rev() {
        let used = V::first(simd, numbers - at);
        // SAFETY: callers stay under `waves·(2 + mixed)` rows, and `at` is within a padded row.
        let parameter = |row: usize| unsafe { parameters.values.as_ptr().add(row * parameters.stride + at) };
        for row in 0..input.rows {
            let z = V::load(simd, input.row(row), at).or_zero(used);
            let (turn, to) = (z * z.constant(TAU), row * out.stride + at);
            z.store(out.values, to);
            for first in (0..waves).step_by(TOGETHER) {
                let cos = sin_cos(angles(parameters, mixed, first, at, turn)).1;
                cosines[first..first + TOGETHER].copy_from_slice(&cos.0);
            }
            for output in 0..mixed {
                let mut sum = z.constant(0.0);
                for wave in 0..waves {
                    sum = cosines[wave]
                        .mul_add(unsafe { V::read(simd, parameter(wave * (2 + mixed) + 2 + output)) }, sum);
                }
                sum.store(out.values, to + (1 + output) * numbers);
            }
        }
    }
}

#[inline(always)]
pub fn add_gradient<S: Simd, V: Vector<S>>(
    simd: S,
    parameters: View<V::Element>,
    mixed: usize,
    input: View<V::Element>,
    deltas: View<V::Element>,
    gradient: ViewMut<V::Element>,
) {
    let (numbers, waves) = (parameters.columns, parameters.rows / (2 + mixed));
    assert!(mixed <= MOST_WAVES && input.columns >= numbers && input.rows == deltas.rows);
    assert!(gradient.shape() == parameters.shape() && gradient.stride == parameters.stride);
    let (values, sums) = (parameters.values.as_ptr(), gradient.values.as_mut_ptr());
    let mut row_deltas = [V::all(simd, 0.0); MOST_WAVES];
    for at in (0..numbers).step_by(V::LEN) {
        let used = V::first(simd, numbers - at);
        for row in 0..input.rows {
            let turn = V::load(simd, input.row(row), at).or_zero(used) * V::all(simd, TAU);
            for output in 0..mixed {
                let from = row * deltas.stride + (1 + output) * numbers + at;
                row_deltas[output] = V::load(simd, deltas.values, from).or_zero(used);
            }
            for first in (0..waves).step_by(TOGETHER) {
                let (sin, cos) = sin_cos(angles(parameters, mixed, first, at, turn));
                for i in (0..TOGETHER).take_while(|i| first + i < waves) {
                    let frequency = (first + i) * (2 + mixed) * parameters.stride + at;
                    let phase = frequency + parameters.stride;
                    // SAFETY: both matrices have this wave's rows, and `at` is within a padded row.
                    unsafe {
                        let mut pull = V::all(simd, 0.0);
                        for output in 0..mixed {
                            let mix = phase + (1 + output) * parameters.stride;
                            pull = row_deltas[output].mul_add(V::read(simd, values.add(mix)), pull);
                            row_deltas[output].mul_add(cos.0[i], V::read(simd, sums.add(mix))).write(sums.add(mix));
                        }
                        let slope = -(pull * sin.0[i]);
                        slope.mul_add(turn, V::read(simd, sums.add(frequency))).write(sums.add(frequency));
                        (slope + V::read(simd, sums.add(phase))).write(sums.add(phase));
                    }
                }
            }
        }
    }
}

/// `frequency·turn + phase` for a bundle of waves from `first`, and the numbers from `at`. The last wave fills it up.
#[inline(always)]
fn angles<S: Simd, V: Vector<S>>(
    parameters: View<V::Element>,
    mixed: usize,
    first: usize,
    at: usize,
    turn: V,
) -> Bundle<V, TOGETHER> {
    let (simd, last) = (turn.token(), parameters.rows - (2 + mixed));
    each!(Bundle([turn; TOGETHER]), |i| {
        let frequency = ((first + i) * (2 + mixed)).min(last) * parameters.stride + at;
        let phase = V::load(simd, parameters.values, frequency + parameters.stride);
        turn.mul_add(V::load(simd, parameters.values, frequency), phase)
    })
}
