//! Steps of gradient descent, momentum or Adam.

use lightmlp_kernels::{Aligned, Dropout, Real, Rule, Update, pooled, prefer_huge_pages};

use super::{Decay, Optimizer, Training};
use crate::{
    engine::{Backpropagation, Lesson},
    network::{
        Dataset, Network, Role,
        layout::{Layout, Place},
    },
};

/// What changes from step to step.
pub(super) struct Step<'a> {
    pub rows: &'a [u32],
    /// Counted from 0.
    pub number: u64,
    pub rate: f64,
    /// The factor on weight decay and dropout.
    pub fade: f64,
}

pub(super) struct Descent<T> {
    rule: Rule,
    pub moments: Aligned<T>,
}

impl<T: Real> Descent<T> {
    pub fn new(network: &Network<T>, optimizer: Optimizer) -> Self {
        let rule = match optimizer {
            Optimizer::Adam { beta1, beta2, epsilon } => Rule::Adam { beta1, beta2, epsilon },
            Optimizer::Sgd { momentum, nesterov } if momentum > 0.0 => Rule::Momentum { momentum, nesterov },
            _ => Rule::Descent,
        };
        Self { rule, moments: pooled(|| Aligned::zeros(network.values.len() * rule.moments())) }
    }

    /// Takes the steps. The engine then has their costs.
    pub fn run<'a>(
        &mut self,
        network: &mut Network<T>,
        engine: &mut Backpropagation<T>,
        training: &Training,
        data: &Dataset<T>,
        steps: impl Iterator<Item = Step<'a>> + Clone + Send,
    ) {
        let (rule, layout) = (self.rule, network.layout.clone());
        let (widths, factors, correction) = (&layout.widths[..], &training.rate_factors, bias_correction(rule));
        let lesson = move |Step { rows, number, rate, fade }| {
            let (weight, chance) = (data.total_weight(rows), training.dropout * fade);
            let dropout = (chance > 0.0).then(|| Dropout { chance, key: 0 }.of(training.seed).of(number));
            let shrink = if training.decay == Decay::Decoupled { rate * training.weight_decay * fade } else { 0.0 };
            let (rate, penalty) = (rate * correction(number), training.penalty(weight) * fade);
            let learn = move |block: &Place| {
                let (factor, decays) = match block.role {
                    Role::Weights(_) => (1.0, 1.0),
                    Role::Biases(_) => (factors.biases, 0.0),
                    Role::Waves => (factors.waves, 1.0),
                    Role::Vectors(_) => (factors.vectors, 1.0),
                    Role::Scales => (factors.scales, 1.0),
                };
                let rate = match block.role {
                    Role::Weights(layer) if factors.by_fan_in => rate / (widths[layer] as f64).sqrt(),
                    _ => rate * factor,
                };
                Update { rule, rate, penalty: penalty * decays, shrink: (shrink * factor * decays).min(1.0) }
            };
            Lesson { rows, weight, dropout, learn }
        };
        engine.run(network, &mut self.moments, data, steps.map(lesson));
    }

    /// The moments as a [`State`](super::State) has them.
    pub fn stored(&self, layout: &Layout) -> Vec<T> {
        let mut stored = Vec::with_capacity(self.moments.len());
        prefer_huge_pages(&stored);
        self.stored_lines(layout).for_each(|at| stored.extend_from_slice(&self.moments[at..][..T::LINE]));
        stored
    }

    pub fn restore(&mut self, layout: &Layout, stored: &[T]) {
        for (at, line) in self.stored_lines(layout).zip(stored.chunks(T::LINE)) {
            self.moments[at..][..T::LINE].copy_from_slice(line);
        }
    }

    /// Where each line of the stored moments is in `moments`. They go block by block, a moment at a time.
    fn stored_lines(&self, layout: &Layout) -> impl Iterator<Item = usize> + use<T> {
        let moments = self.rule.moments();
        let lines =
            move |block: Place, moment| block.span().step_by(T::LINE).map(move |at| moments * at + moment * T::LINE);
        let blocks = layout.tensors.clone().into_iter().flat_map(Place::blocks);
        blocks.flat_map(move |block| (0..moments).flat_map(move |moment| lines(block, moment)))
    }
}

/// The factor on a step's rate that makes up for Adam's running means starting from zero.
fn bias_correction(rule: Rule) -> impl Fn(u64) -> f64 + Copy {
    let decays = if let Rule::Adam { beta1, beta2, .. } = rule { Some([beta1.ln(), beta2.ln()]) } else { None };
    move |step| {
        // Below this, the power is lost in rounding.
        let filled =
            |decay: f64| Some(decay * (step + 1) as f64).filter(|&ln| ln > -38.0).map_or(1.0, |ln| 1.0 - ln.exp());
        decays.map_or(1.0, |[first, second]| filled(second).sqrt() / filled(first))
    }
}
