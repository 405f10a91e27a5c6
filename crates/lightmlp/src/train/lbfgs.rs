//! L-BFGS: the last few steps and changes of gradient stand in for the inverse Hessian.

use std::collections::VecDeque;

use lightmlp_kernels::{Aligned, Kernels, Real};

use super::objective::Objective;
use crate::network::Network;

/// Wolfe's conditions: a step must lower the objective by this share of what the slope promises,
const DECREASE: f64 = 1e-4;
/// and must leave no more than this share of the slope.
const CURVATURE: f64 = 0.9;
const MOST_TRIALS: usize = 30;

/// A step that was taken, and the change of gradient along it.
pub(super) struct Pair<T> {
    pub step: Aligned<T>,
    pub change: Aligned<T>,
    /// `step·change`, which is positive.
    curvature: f64,
    /// Scratch for the two-loop recursion.
    share: f64,
}

impl<T: Real> Pair<T> {
    pub fn new(kernels: &dyn Kernels<T>, step: Aligned<T>, change: Aligned<T>) -> Self {
        Self { curvature: kernels.dot(&step, &change), step, change, share: 0.0 }
    }
}

pub(super) struct Lbfgs<T> {
    memory: usize,
    tolerance: f64,
    pub pairs: VecDeque<Pair<T>>,
    /// The objective at the network's parameters, where `gradient` is up to date.
    pub value: Option<f64>,
    gradient: Aligned<T>,
    direction: Aligned<T>,
    /// The parameters and gradient where the line search began. They become the next pair.
    origin: Pair<T>,
    pub evaluations: usize,
}

impl<T: Real> Lbfgs<T> {
    pub fn new(network: &Network<T>, memory: usize, tolerance: f64) -> Self {
        let zeros = || Aligned::zeros(network.values.len());
        let (gradient, direction, origin) = (zeros(), zeros(), Pair::new(network.kernels, zeros(), zeros()));
        Self { memory, tolerance, pairs: VecDeque::new(), value: None, gradient, direction, origin, evaluations: 0 }
    }

    /// Takes one step. Returns the objective after it, and whether that is as low as it will go.
    pub fn iterate(&mut self, network: &mut Network<T>, mut objective: Objective<T>) -> (f64, bool) {
        let before = self.value.unwrap_or_else(|| objective.evaluate(network, &mut self.gradient));
        if !before.is_finite() || self.is_flat() {
            return (before, true);
        }
        let mut after = self.search(network, &mut objective, before);
        if after.is_none() && !self.pairs.is_empty() {
            // The memory may mislead, at a ReLU's kink for one: try straight downhill before giving up.
            self.pairs.clear();
            after = self.search(network, &mut objective, before);
        }
        let after = after.unwrap_or(before);
        self.value = Some(after);
        let least_gain = (0.1 * self.tolerance.powi(2)).min(1e-9) * before.abs().max(1.0);
        (after, before - after <= least_gain || self.is_flat())
    }

    fn is_flat(&self) -> bool {
        self.gradient.iter().all(|slope| slope.wide().abs() <= self.tolerance)
    }

    /// Sets `direction` to the inverse Hessian's estimate times the gradient, and returns a first step length against it.
    fn aim(&mut self, kernels: &dyn Kernels<T>) -> f64 {
        let direction = &mut *self.direction;
        direction.copy_from_slice(&self.gradient);
        let Some(last) = self.pairs.back() else { return kernels.dot(direction, direction).sqrt().recip() };
        let scale = T::of(last.curvature / kernels.dot(&last.change, &last.change));
        for pair in self.pairs.iter_mut().rev() {
            pair.share = kernels.dot(&pair.step, direction) / pair.curvature;
            kernels.add_scaled(direction, -pair.share, &pair.change);
        }
        direction.iter_mut().for_each(|value| *value *= scale);
        for pair in &self.pairs {
            let share = pair.share - kernels.dot(&pair.change, direction) / pair.curvature;
            kernels.add_scaled(direction, share, &pair.step);
        }
        1.0
    }

    /// Moves to a point that meets the weak Wolfe conditions, and returns the objective there; or stays and returns `None`.
    fn search(&mut self, network: &mut Network<T>, objective: &mut Objective<T>, before: f64) -> Option<f64> {
        let kernels = network.kernels;
        let mut length = self.aim(kernels);
        let slope = -kernels.dot(&self.gradient, &self.direction);
        self.origin.step.copy_from_slice(&network.values);
        self.origin.change.copy_from_slice(&self.gradient);
        let (mut short, mut long) = (0.0, f64::INFINITY);
        for trial in (1..=MOST_TRIALS).take_while(|_| slope < 0.0) {
            kernels.add_scaled(&mut network.values, -length, &self.direction);
            let value = objective.evaluate(network, &mut self.gradient);
            self.evaluations += 1;
            let lower = value <= before + DECREASE * length * slope;
            if lower && (-kernels.dot(&self.gradient, &self.direction) >= CURVATURE * slope || trial == MOST_TRIALS) {
                self.remember(network);
                return Some(value);
            }
            network.values.copy_from_slice(&self.origin.step);
            *(if lower { &mut short } else { &mut long }) = length;
            length = if long.is_infinite() {
                4.0 * length
            } else if short == 0.0 {
                // The lowest point of the parabola through what is known, kept well inside the bracket.
                (-0.5 * slope * length * length / (value - before - slope * length)).max(0.1 * long).min(0.5 * long)
            } else {
                0.5 * (short + long)
            };
        }
        self.gradient.copy_from_slice(&self.origin.change);
        None
    }

    fn remember(&mut self, network: &Network<T>) {
        let Pair { step, change, curvature, .. } = &mut self.origin;
        for (old, new) in [(&mut *step, &network.values), (&mut *change, &self.gradient)] {
            old.iter_mut().zip(new.iter()).for_each(|(old, &new)| *old = new - *old);
        }
        *curvature = network.kernels.dot(step, change);
        if *curvature > 0.0 {
            let oldest = if self.pairs.len() >= self.memory { self.pairs.pop_front() } else { None };
            let spare = oldest.unwrap_or_else(|| Pair::new(network.kernels, step.clone(), change.clone()));
            self.pairs.push_back(std::mem::replace(&mut self.origin, spare));
        }
    }
}
