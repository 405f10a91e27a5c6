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
            let y = problem.goal.targets(network.architecture().loss, problem.y.view().into());
            let data = problem.dataset(problem.x.view(), y.view())?;
            let is_solved = training.optimizer.is_second_order();
            let training = Training {
                learning_rate: training.learning_rate * share.sqrt(),
                schedule: Schedule::Linear { warm_up: 0.2 },
                epochs: if is_solved { training.epochs } else { 1 },
                whole_batches: false,
                early_stopping: None,
                seed: training.seed.wrapping_add(seen as u64),
                threads: 1,
                ..training.clone()
            };
            let takes_all_rows = is_solved || training.batch_size.is_none();
            let mut trainer = Trainer::new(network.clone(), training)?;
            trainer.fit(&data, None, |_| go_on())?;
            if takes_all_rows {
                // An optimiser that solves for the new rows alone has no rate to shrink, so it goes their share of the way.
                approach(network, trainer.network(), if is_solved { share as f32 } else { 1.0 }, &data)
            } else {
                *network = trainer.into_network();
                Ok(())
            }
        };
        let members = self.networks.iter_mut().zip(&self.members);
        let mut members: Vec<_> = members.map(|(network, member)| (network, &member.plan.training, Ok(()))).collect();
        Team::new(threads::or_all(threads))
            .for_each(&mut members, |_, (network, training, outcome)| *outcome = pass(network, training));
        members.into_iter().try_for_each(|(_, _, outcome)| outcome)
    }
}

/// Moves `network` at most `way` towards `goal`, to the best of a few stops: one long stride can land on a ridge.
fn approach(network: &mut Network, goal: &Network, way: f32, data: &Dataset<f32>) -> Result<()> {
    const HALVINGS: i32 = 8;
    let (start, mut lowest) = (network.clone(), network.loss(data)?);
    for way in (0..HALVINGS).map(|halvings| way * 0.5_f32.powi(halvings)) {
        let mut stop = start.clone();
        stop.values.iter_mut().zip(goal.values.iter()).for_each(|(old, new)| *old += way * (new - *old));
        let loss = stop.loss(data)?;
        if loss < lowest {
            (*network, lowest) = (stop, loss);
        }
    }
    Ok(())
}
