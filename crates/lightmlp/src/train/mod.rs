//! Training a [`Network`]: epochs, batches, early stopping, and the optimisers.

mod descent;
mod lbfgs;
mod marquardt;
mod objective;
mod progress;
mod schedule;
mod settings;
mod state;
mod workshop;

use std::ops::ControlFlow;

use lightmlp_kernels::{FlushSubnormals, Real};
pub use progress::{History, Progress, Stop};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
pub use schedule::Schedule;
pub use settings::{Decay, EarlyStopping, Optimizer, RateFactors, Training};
pub use state::State;

pub use crate::engine::Cost;

use crate::{
    engine::Sweep,
    network::{Dataset, Network, NetworkError, error::require},
};
use descent::{Descent, Step};
use lbfgs::Lbfgs;
use marquardt::Marquardt;
use objective::Objective;
use workshop::Workshop;

/// Forward multiply-adds between two calls of an observer: about ten milliseconds of training.
const WORK_PER_REPORT: usize = 300_000_000;

enum Solver<T> {
    Descent(Descent<T>),
    Lbfgs(Lbfgs<T>),
    Marquardt(Marquardt<T>),
}

/// Training in progress: a value that can be stepped, stopped, stored and resumed.
///
/// It does not hold the data; give it the same each time. See [`Network::fit`] for the short way.
pub struct Trainer<T: Real = f32> {
    network: Network<T>,
    training: Training,
    solver: Solver<T>,
    progress: Progress,
    best: Option<Network<T>>,
    /// The rows in the order of the epoch `ordered_for`.
    order: Vec<u32>,
    ordered_for: Option<usize>,
    workshop: Workshop<T>,
    validator: Option<Sweep<T>>,
}

impl<T: Real> Network<T> {
    /// Trains on `data` to the end, and returns the trained network.
    pub fn fit(self, data: &Dataset<T>, training: Training) -> Result<Self, NetworkError> {
        let mut trainer = Trainer::new(self, training)?;
        trainer.fit(data, None, |_| ControlFlow::Continue(()))?;
        Ok(trainer.into_network())
    }
}

impl<T: Real> Trainer<T> {
    pub fn new(network: Network<T>, training: Training) -> Result<Self, NetworkError> {
        training.check()?;
        training.optimizer.check_size(network.parameter_count())?;
        let solver = match training.optimizer {
            Optimizer::Lbfgs { memory, tolerance } => Solver::Lbfgs(Lbfgs::new(&network, memory, tolerance)),
            Optimizer::LevenbergMarquardt { bayesian, tolerance } => {
                let learned = network.layout.embedding().len();
                require(
                    learned == 0,
                    "the number of an embedding's learned tensors",
                    "0 for Levenberg–Marquardt",
                    learned,
                )?;
                Solver::Marquardt(Marquardt::new(&network, bayesian, tolerance))
            }
            optimizer => Solver::Descent(Descent::new(&network, optimizer)),
        };
        let (progress, order) = (Progress::default(), Vec::new());
        Ok(Self {
            network,
            training,
            solver,
            progress,
            best: None,
            order,
            ordered_for: None,
            workshop: Workshop::default(),
            validator: None,
        })
    }

    /// The current weights; once training has ended with early stopping, the best.
    pub fn network(&self) -> &Network<T> {
        &self.network
    }

    /// For changing the weights between steps. The architecture must stay.
    pub fn network_mut(&mut self) -> &mut Network<T> {
        if let Solver::Lbfgs(lbfgs) = &mut self.solver {
            lbfgs.value = None;
        }
        &mut self.network
    }

    pub fn into_network(self) -> Network<T> {
        self.network
    }

    pub fn training(&self) -> &Training {
        &self.training
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn history(&self) -> &History {
        &self.progress.history
    }

    /// How often L-BFGS has computed the objective in its line searches; for the others, the steps.
    pub fn evaluations(&self) -> u64 {
        match &self.solver {
            Solver::Lbfgs(lbfgs) => lbfgs.evaluations as u64,
            _ => self.progress.step,
        }
    }

    /// Goes on with at most this many threads (0 is all). The result is the same.
    pub fn set_threads(&mut self, threads: usize) {
        if self.training.threads != threads {
            (self.training.threads, self.validator) = (threads, None);
        }
    }

    /// Says that other networks train at the same time, so that a step is cut up for threads only where that costs little.
    /// It changes the last bits of the result.
    pub(crate) fn join_company(&mut self) {
        self.workshop.is_in_company = true;
    }

    /// The loss on all of `data` plus the weight decay's penalty, at the current weights.
    pub fn objective(&self, data: &Dataset<T>) -> Result<f64, NetworkError> {
        let penalty = self.training.penalty(data.total_weight(data.rows()));
        Ok(self.network.loss(data)? + 0.5 * penalty * self.network.weight_norm().powi(2))
    }

    /// Trains to the end, or until the observer breaks, in which case it returns `None` and can be called again.
    /// The observer is called after each epoch, and every few milliseconds within a long one.
    pub fn fit(
        &mut self,
        data: &Dataset<T>,
        validation: Option<&Dataset<T>>,
        mut observer: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Option<Stop>, NetworkError> {
        let steps = self.steps_per_report(data.rows().len());
        while self.progress.stop.is_none() {
            self.advance(data, validation, steps)?;
            if observer(&self.progress).is_break() {
                break;
            }
        }
        Ok(self.progress.stop)
    }

    /// Roughly the steps that take ten milliseconds, on data with this many rows.
    pub fn steps_per_report(&self, rows: usize) -> usize {
        let work = (self.training.batch_rows(rows) + 8).saturating_mul(self.network.layout.work());
        (WORK_PER_REPORT / work.saturating_add(10_000)).max(1)
    }

    /// Trains to the end of the current epoch. Returns why training has ended, if it has.
    pub fn epoch(&mut self, data: &Dataset<T>, validation: Option<&Dataset<T>>) -> Result<Option<Stop>, NetworkError> {
        self.advance(data, validation, usize::MAX)
    }

    /// Takes up to `steps` steps, but none beyond the current epoch. Returns why training has ended, if it has.
    pub fn advance(
        &mut self,
        data: &Dataset<T>,
        validation: Option<&Dataset<T>>,
        steps: usize,
    ) -> Result<Option<Stop>, NetworkError> {
        if self.progress.stop.is_some() {
            return Ok(self.progress.stop);
        }
        let architecture = self.network.architecture();
        for data in [data].into_iter().chain(validation) {
            if self.ordered_for.is_none() { data.check(architecture)? } else { data.check_shape(architecture)? }
        }
        let rows = data.rows().len();
        let (batch, per_epoch) = (self.training.batch_rows(rows), self.training.steps_per_epoch(rows));
        let total = per_epoch as f64 * self.training.epochs as f64;
        self.put_in_order(data, batch < rows);

        let Self { network, training, progress, order, .. } = self;
        let batches = order.chunks(batch).enumerate().take(per_epoch).skip(progress.step_in_epoch).take(steps);
        let engine = self.workshop.engine(network, training.threads, batch, batches.len());
        let converged = match &mut self.solver {
            _ if batches.len() == 0 => false,
            Solver::Descent(descent) => {
                let (training, before) = (&*training, &*progress);
                let step = move |((in_epoch, rows), number): ((usize, _), u64)| {
                    let warmth = before.warmth(in_epoch as f64 / per_epoch as f64, training.cool_down);
                    let rate = training.learning_rate * training.schedule.factor(number as f64, total) * warmth;
                    let fade = if training.fade { schedule::fade(number as f64, total) * warmth } else { 1.0 };
                    Step { rows, number, rate, fade }
                };
                descent.run(network, engine, training, data, batches.clone().zip(before.step..).map(step));
                let mut costs = engine.costs().zip(batches);
                costs.all(|(cost, (_, rows))| progress.count_step(cost.loss + cost.penalty, rows.len()));
                false
            }
            Solver::Lbfgs(lbfgs) => {
                iterate(progress, rows, || lbfgs.iterate(network, Objective::new(engine, data, training)))
            }
            Solver::Marquardt(marquardt) => {
                iterate(progress, rows, || marquardt.iterate(network, Objective::new(engine, data, training)))
            }
        };
        if !self.progress.running_loss.is_finite() {
            return Err(self.divergence(data));
        }
        if self.progress.step_in_epoch >= per_epoch {
            self.end_epoch(validation, rows.min(per_epoch * batch), converged);
        }
        if self.progress.stop.is_some() && !self.network.is_finite() {
            return Err(self.divergence(data));
        }
        Ok(self.progress.stop)
    }

    /// For a caller with a loop of its own: takes a step on each batch of rows at its rate, and returns their costs. It goes
    /// on through divergence, keeps no history, and leaves [`Dataset::check`] to the caller.
    ///
    /// Threads keep in step for a whole call, so give it many batches at once.
    pub fn steps(&mut self, data: &Dataset<T>, batches: &[(&[u32], f64)]) -> Result<Vec<Cost>, NetworkError> {
        let Self { network, training, progress, .. } = self;
        let Solver::Descent(descent) = &mut self.solver else {
            let value = format!("{:?}", training.optimizer);
            return Err(NetworkError::Setting { name: "an optimiser for single steps", allowed: "SGD or Adam", value });
        };
        data.check_shape(network.architecture())?;
        let batch = training.batch_rows(data.rows().len());
        for (rows, _) in batches {
            data.check_rows(rows)?;
            require(rows.len() <= batch, "the number of rows in a batch", "at most the batch size", rows.len())?;
        }
        let engine = self.workshop.engine(network, training.threads, batch, batches.len());
        let steps =
            batches.iter().zip(progress.step..).map(|(&(rows, rate), number)| Step { rows, number, rate, fade: 1.0 });
        descent.run(network, engine, training, data, steps);
        progress.step += batches.len() as u64;
        Ok(engine.costs().collect())
    }

    /// Each epoch's order depends on the seed and the epoch alone, so a resumed trainer finds it again.
    fn put_in_order(&mut self, data: &Dataset<T>, shuffled: bool) {
        let epoch = self.progress.epoch;
        if self.ordered_for.replace(epoch) == Some(epoch) && self.order.len() == data.rows().len() {
            return;
        }
        data.rows().clone_into(&mut self.order);
        if shuffled {
            let mut random = ChaCha8Rng::seed_from_u64(self.training.seed);
            random.set_stream(epoch as u64 + 1);
            self.order.shuffle(&mut random);
        }
    }

    fn end_epoch(&mut self, validation: Option<&Dataset<T>>, rows: usize, converged: bool) {
        let Self { network, training, progress, best, .. } = self;
        progress.history.training.push(std::mem::take(&mut progress.running_loss) / rows as f64);
        (progress.epoch, progress.step_in_epoch) = (progress.epoch + 1, 0);
        if let Some(data) = validation {
            let validator =
                self.validator.get_or_insert_with(|| Sweep::new(network, data.rows().len(), training.threads));
            progress.history.validation.push(validator.loss(network, data).min(f64::MAX));
        }
        if converged {
            progress.stop = Some(Stop::Converged);
        } else if progress.epoch >= training.epochs {
            progress.stop = Some(Stop::Epochs);
        }
        let Some(stopping) = training.early_stopping else { return };
        if progress.history.improved(stopping) {
            best.get_or_insert_with(|| network.clone()).values.copy_from_slice(&network.values);
        } else if progress.epoch.saturating_sub(progress.history.best_epoch.unwrap_or(0)) >= stopping.patience {
            progress.cooling_since.get_or_insert(progress.epoch);
        }
        if progress.cooling_since.is_some_and(|since| progress.epoch.saturating_sub(since) >= training.cool_down) {
            progress.stop = Some(Stop::Patience);
        }
        if let Some(best) = best.take_if(|_| progress.stop.is_some()) {
            *network = best;
        }
    }

    /// An input that is not finite looks like divergence, and is named if there is one.
    fn divergence(&self, data: &Dataset<T>) -> NetworkError {
        let diverged = NetworkError::Diverged { step: self.progress.step, learning_rate: self.training.learning_rate };
        data.check_finite().err().unwrap_or(diverged)
    }
}

/// Takes the one step of an epoch on all `rows`, and returns whether the optimiser has converged.
fn iterate(progress: &mut Progress, rows: usize, step: impl FnOnce() -> (f64, bool)) -> bool {
    let _flush = FlushSubnormals::start();
    let (objective, converged) = step();
    progress.count_step(objective, rows);
    converged
}

impl<T: Real> std::fmt::Debug for Trainer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trainer")
            .field("network", &self.network)
            .field("training", &self.training)
            .finish_non_exhaustive()
    }
}
