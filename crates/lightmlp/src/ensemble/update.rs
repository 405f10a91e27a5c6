//! One more pass for fitted networks, over rows that they have not seen.

use std::ops::ControlFlow;

use super::{Ensemble, Problem, Result};
use crate::threads::{self, Team};
use crate::train::{Schedule, Trainer, Training};
use crate::{Dataset, Network};

impl Ensemble {
    /// Each pass warms up and cools down again, so the networks are fit to use after it and no optimiser state is kept.
    /// Its rate shrinks with the root of the new rows' share of all, so that the `seen` rows are not forgotten.
    pub(crate) fn update(
        &mut self,
        problem: &Problem,
        seen: usize,
        threads: usize,
        go_on: impl Fn() -> ControlFlow<()> + Sync,
    ) -> Result<()> {
        let share = problem.x.nrows() as f64 / (seen + problem.x.nrows()) as f64;
        let pass = |network: &mut Network, training: &Training| -> Result<()> {
            let needs_one_hot = network.architecture().targets() != problem.y.ncols();
            let one_hot = needs_one_hot.then(|| problem.goal.one_hot(problem.y.clone()));
            let mut data = Dataset::new(problem.x.view(), one_hot.as_ref().unwrap_or(&problem.y).view())?;
            if let Some(weights) = &problem.weights {
                data = data.weighted(weights)?;
            }
            let training = Training {
                learning_rate: training.learning_rate * share.sqrt(),
                schedule: Schedule::Linear { warm_up: 0.2 },
                epochs: 1,
                whole_batches: false,
                early_stopping: None,
                seed: training.seed.wrapping_add(seen as u64),
                threads: 1,
                ..training.clone()
            };
            let mut trainer = Trainer::new(network.clone(), training)?;
            trainer.fit(&data, None, |_| go_on())?;
            *network = trainer.into_network();
            Ok(())
        };
        let members = self.networks.iter_mut().zip(&self.members);
        let mut members: Vec<_> = members.map(|(network, member)| (network, &member.plan.training, Ok(()))).collect();
        Team::new(threads::or_all(threads))
            .for_each(&mut members, |_, (network, training, outcome)| *outcome = pass(network, training));
        members.into_iter().try_for_each(|(_, _, outcome)| outcome)
    }
}
