//! One step of gradient descent, momentum or Adam.

use lightmlp_kernels::{Aligned, Dropout, Real, Rule, Update};

use super::{Decay, Optimizer, Training};
use crate::{
    engine::Backpropagation,
    network::{Dataset, Network, Role},
};

/// What changes from step to step.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Counted from 0.
    pub number: u64,
    pub rate: f64,
    /// The factor on weight decay and dropout.
    pub fade: f64,
}

/// The optimiser's state for one block of parameters.
#[repr(align(128))]
pub(super) struct Moments<T> {
    pub values: Aligned<T>,
    /// The sum of the block's squares before the last step.
    squares: f64,
}

pub(super) struct Descent<T> {
    rule: Rule,
    pub blocks: Vec<Moments<T>>,
}

impl<T: Real> Descent<T> {
    pub fn new(network: &Network<T>, optimizer: Optimizer) -> Self {
        let rule = match optimizer {
            Optimizer::Adam { beta1, beta2, epsilon } => Rule::Adam { beta1, beta2, epsilon },
            Optimizer::Sgd { momentum, nesterov } if momentum > 0.0 => Rule::Momentum { momentum, nesterov },
            _ => Rule::Descent,
        };
        let lengths = network.layout.blocks.iter().map(|block| block.span().len() * rule.moments());
        Self { rule, blocks: lengths.map(|len| Moments { values: Aligned::zeros(len), squares: 0.0 }).collect() }
    }

    /// Learns from one batch, and returns its objective before the step. A batch with no weight changes nothing.
    pub fn step(
        &mut self,
        network: &mut Network<T>,
        engine: &mut Backpropagation<T>,
        training: &Training,
        (data, rows): (&Dataset<T>, &[u32]),
        step: Step,
    ) -> f64 {
        let weight = data.total_weight(rows);
        if weight == 0.0 {
            return 0.0;
        }
        let chance = training.dropout * step.fade;
        let dropout = (chance > 0.0).then(|| Dropout { chance, key: 0 }.of(training.seed).of(step.number));
        let loss = engine.propagate(network, data, rows, weight, dropout);

        let (rule, kernels, layout, factors) = (self.rule, network.kernels, &*network.layout, training.rate_factors);
        let rate = step.rate * bias_correction(rule, step.number);
        let penalty = training.penalty(weight) * step.fade;
        let shrink =
            if training.decay == Decay::Decoupled { step.rate * training.weight_decay * step.fade } else { 0.0 };
        engine.for_each_block(
            layout,
            &mut network.values,
            &mut self.blocks,
            move |block, moments, parameters, gradient, destination| {
                let (factor, decays) = match block.role {
                    Role::Weights(_) => (1.0, 1.0),
                    Role::Biases(_) => (factors.biases, 0.0),
                    Role::Waves => (factors.waves, 1.0),
                    Role::Vectors(_) => (factors.vectors, 1.0),
                    Role::Scales => (factors.scales, 1.0),
                };
                let rate = match block.role {
                    Role::Weights(layer) if factors.by_fan_in => rate / (layout.widths[layer] as f64).sqrt(),
                    _ => rate * factor,
                };
                let update = Update {
                    rule,
                    rate,
                    penalty: penalty * decays,
                    shrink: (shrink * factor * decays).min(1.0),
                    destination,
                };
                moments.squares = decays * kernels.update(&update, parameters, gradient, &mut moments.values);
            },
        );
        if penalty == 0.0 {
            return loss;
        }
        loss + 0.5 * penalty * self.blocks.iter().map(|block| block.squares).sum::<f64>()
    }
}

/// Makes up for Adam's running means starting from zero.
fn bias_correction(rule: Rule, step: u64) -> f64 {
    let Rule::Adam { beta1, beta2, .. } = rule else { return 1.0 };
    let steps = (step + 1) as f64;
    (1.0 - beta2.powf(steps)).sqrt() / (1.0 - beta1.powf(steps))
}
