//! The part of a Hessian-vector product that passes through an [`Embedding`].

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::product::Moving;
use crate::network::Role;
use crate::{Embedding, Network};

/// Embedded rows, with what the way back needs.
pub(super) struct Embedded<'a> {
    embedding: &'a Embedding,
    network: &'a Network<f64>,
    direction: &'a Network<f64>,
    x: ArrayView2<'a, f64>,
    /// Before the learned scales.
    unscaled: Moving,
}

/// One wave of one number in one row. Pairs are (value, rate).
struct Wave {
    row: usize,
    number: usize,
    /// The row of its frequency in the tensor. The phase and the mixing weights follow.
    first: usize,
    turn: f64,
    cosine: (f64, f64),
    /// The cosine's slope in its angle.
    slope: (f64, f64),
}

impl<'a> Embedded<'a> {
    pub fn new(
        embedding: &'a Embedding,
        network: &'a Network<f64>,
        direction: &'a Network<f64>,
        x: ArrayView2<'a, f64>,
    ) -> Self {
        let zeros = |rows| Array2::zeros((rows, embedding.outputs()));
        let empty = Self { embedding, network, direction, x, unscaled: Moving { value: zeros(0), rate: zeros(0) } };
        let (mut value, mut rate) = (zeros(x.nrows()), zeros(x.nrows()));
        let (numbers, flags, first_category) = (embedding.numbers, embedding.flags, embedding.first_category());
        value.slice_mut(s![.., ..numbers]).assign(&x.slice(s![.., ..numbers]));
        value
            .slice_mut(s![.., first_category - flags..first_category])
            .assign(&x.slice(s![.., numbers..numbers + flags]));
        empty.for_each_mix(|wave, column, _, mix| {
            value[[wave.row, column]] += mix.0 * wave.cosine.0;
            rate[[wave.row, column]] += product_rate(mix, wave.cosine);
        });
        for (category, first) in empty.categories() {
            let vectors = empty.tensors(Role::Vectors(category));
            for (row, level) in empty.levels(category) {
                let Some((vectors, changes)) = vectors else {
                    value[[row, first + level]] = 1.0;
                    continue;
                };
                value.slice_mut(s![row, first..first + embedding.vector]).assign(&vectors.row(level));
                rate.slice_mut(s![row, first..first + embedding.vector]).assign(&changes.row(level));
            }
        }
        Self { unscaled: Moving { value, rate }, ..empty }
    }

    /// What the first layer takes.
    pub fn output(&self) -> Moving {
        self.scale(&self.unscaled)
    }

    /// Adds the rate of each tensor's gradient, given the loss's slopes in the [`output`](Self::output).
    pub fn add(&self, deltas: Moving, product: &mut Network<f64>) {
        if let Some(mut scales) = product.tensor_mut(Role::Scales) {
            scales += &deltas.times(self.unscaled.value.view(), self.unscaled.rate.view()).rate.sum_axis(Axis(0));
        }
        let deltas = self.scale(&deltas);
        if let Some(waves) = product.tensor_mut(Role::Waves) {
            self.add_waves(&deltas, waves);
        }
        for (category, first) in self.categories() {
            let Some(mut vectors) = product.tensor_mut(Role::Vectors(category)) else { continue };
            for (row, level) in self.levels(category) {
                vectors
                    .row_mut(level)
                    .scaled_add(1.0, &deltas.rate.slice(s![row, first..first + self.embedding.vector]));
            }
        }
    }

    fn add_waves(&self, deltas: &Moving, mut product: ArrayViewMut2<f64>) {
        self.for_each_mix(|wave, column, mix_row, mix| {
            let delta = (deltas.value[[wave.row, column]], deltas.rate[[wave.row, column]]);
            let in_angle = product_rate((delta.0 * mix.0, product_rate(delta, mix)), wave.slope);
            product[[wave.first, wave.number]] += wave.turn * in_angle;
            product[[wave.first + 1, wave.number]] += in_angle;
            product[[mix_row, wave.number]] += product_rate(delta, wave.cosine);
        });
    }

    /// Visits each term `mix·cos(2π·frequency·z + phase)` as (wave, output column, row of `mix` in the tensor, `mix`).
    fn for_each_mix(&self, mut visit: impl FnMut(&Wave, usize, usize, (f64, f64))) {
        let Some((waves, changes)) = self.tensors(Role::Waves) else { return };
        let Embedding { numbers, mixed, .. } = *self.embedding;
        for ((row, number), &z) in self.x.slice(s![.., ..numbers]).indexed_iter() {
            for first in (0..waves.nrows()).step_by(2 + mixed) {
                let angle = |tensor: ArrayView2<f64>| TAU * z * tensor[[first, number]] + tensor[[first + 1, number]];
                let ((sin, cos), rate) = (angle(waves).sin_cos(), angle(changes));
                let wave =
                    Wave { row, number, first, turn: TAU * z, cosine: (cos, -sin * rate), slope: (-sin, -cos * rate) };
                for output in 0..mixed {
                    let at = (first + 2 + output, number);
                    visit(&wave, (1 + output) * numbers + number, at.0, (waves[at], changes[at]));
                }
            }
        }
    }

    fn scale(&self, matrix: &Moving) -> Moving {
        let (one, zero) = (ndarray::aview2(&[[1.0]]), ndarray::aview2(&[[0.0]]));
        let (scales, changes) = self.tensors(Role::Scales).unwrap_or((one, zero));
        matrix.times(scales, changes)
    }

    /// Each category with its first output column.
    fn categories(&self) -> impl Iterator<Item = (usize, usize)> {
        let widths = self.embedding.levels.iter().map(|&levels| self.embedding.category_width(levels));
        widths
            .scan(self.embedding.first_category(), |next, width| Some(std::mem::replace(next, *next + width)))
            .enumerate()
    }

    /// Each row that has a level in this category, with the level.
    fn levels(&self, category: usize) -> impl Iterator<Item = (usize, usize)> {
        let codes = self.x.column(self.embedding.numbers + self.embedding.flags + category).into_iter().enumerate();
        let known = 0.0..self.embedding.levels[category] as f64;
        codes.filter(move |(_, code)| known.contains(code)).map(|(row, &code)| (row, code as usize))
    }

    /// A tensor, if there is one, and its rate.
    fn tensors(&self, role: Role) -> Option<(ArrayView2<'a, f64>, ArrayView2<'a, f64>)> {
        let find = |network: &'a Network<f64>| Some(network.tensors().find(|tensor| tensor.0 == role)?.1);
        find(self.network).zip(find(self.direction))
    }
}

fn product_rate(a: (f64, f64), b: (f64, f64)) -> f64 {
    a.0 * b.1 + a.1 * b.0
}
