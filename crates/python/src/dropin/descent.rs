//! The `sgd` and `adam` solvers: epochs, the learning rate's schedule, and when to stop.

use lightmlp::{
    Dataset, Network, Optimizer, Real, Trainer, Training,
    train::{Progress, State},
};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::{IntoPyObjectExt, exceptions::PyValueError, prelude::*};

use super::{
    arrays::{Float, Problem, layers},
    objective,
    score::score,
    twister::Twister,
};
use crate::{error::OrRaise, signals::Signals};

/// An adaptive learning rate is divided by this on a plateau, until it is no more than the least.
const SLOWDOWN: f64 = 5.0;
const LEAST_RATE: f64 = 1e-6;

/// Python's `Plan`.
#[derive(FromPyObject)]
pub struct Plan {
    alpha: f64,
    batch_size: usize,
    epochs: usize,
    shuffle: bool,
    tol: f64,
    n_iter_no_change: f64,
    verbose: bool,
    /// Whether a loss that is not finite might come from the input.
    unchecked: bool,
    /// The training rows and the validation rows, with early stopping.
    split: Option<(Vec<u32>, Vec<u32>)>,
    rows_seen: u64,
    best_loss: f64,
    no_improvement_count: u64,
}

/// Python's `Optimizer`, less its moments.
#[derive(FromPyObject)]
struct Rule {
    solver: String,
    schedule: String,
    learning_rate_init: f64,
    power_t: f64,
    momentum: f64,
    nesterov: bool,
    beta_1: f64,
    beta_2: f64,
    epsilon: f64,
    learning_rate: f64,
    steps: u64,
}

impl Rule {
    /// The rate for the epoch after so many rows, unless there is a plateau.
    fn rate_after(&self, rows_seen: u64) -> f64 {
        match self.schedule.as_str() {
            "invscaling" => self.learning_rate_init / (rows_seen as f64 + 1.0).powf(self.power_t),
            _ => self.learning_rate,
        }
    }

    fn optimizer(&self) -> Optimizer {
        match self.solver.as_str() {
            "adam" => Optimizer::Adam { beta1: self.beta_1, beta2: self.beta_2, epsilon: self.epsilon },
            _ => Optimizer::Sgd { momentum: self.momentum, nesterov: self.nesterov },
        }
    }
}

/// What a call has done so far.
#[derive(IntoPyObject)]
struct Record {
    losses: Vec<f64>,
    scores: Vec<f64>,
    best_loss: f64,
    best_score: f64,
    no_improvement_count: u64,
    rows_seen: u64,
    converged: bool,
}

struct Descent<'a, T: Real> {
    plan: &'a Plan,
    rule: Rule,
    trainer: Trainer<T>,
    best: Option<Network<T>>,
    record: Record,
    signals: Signals,
}

/// Updates `optimizer` and `random_state`, and returns the layers and the [`Record`].
pub fn run<'py, T: Float>(
    py: Python<'py>,
    problem: &Problem<'py, T>,
    plan: &Plan,
    optimizer: &Bound<'py, PyAny>,
    random_state: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let (network, all, rule) = (problem.network()?, problem.dataset()?, optimizer.extract::<Rule>()?);
    all.check(network.architecture()).or_raise()?;
    let (data, validation) = match &plan.split {
        Some((training, _)) if all.total_weight(training) == 0.0 => {
            return Err(PyValueError::new_err("early_stopping has left only rows of zero sample_weight to train on"));
        }
        Some((training, validation)) => (&all.select(training).or_raise()?, Some(all.select(validation).or_raise()?)),
        None => (&all, None),
    };
    let best = validation.is_some().then(|| network.clone());
    let training = Training { batch_size: Some(plan.batch_size), ..objective::training(rule.optimizer(), plan.alpha) };
    let trainer = match optimizer.getattr("moments")?.extract::<Option<PyReadonlyArray1<T>>>()? {
        Some(moments) => {
            let (progress, memory) =
                (Progress { step: rule.steps, ..Progress::default() }, moments.as_array().to_vec());
            Trainer::resume(State { network, training, progress, memory, best: None })
        }
        None => Trainer::new(network, training),
    };
    let record = Record {
        losses: Vec::new(),
        scores: Vec::new(),
        best_loss: plan.best_loss,
        best_score: f64::NEG_INFINITY,
        no_improvement_count: plan.no_improvement_count,
        rows_seen: plan.rows_seen,
        converged: false,
    };
    let mut descent = Descent { plan, rule, trainer: trainer.or_raise()?, best, record, signals: Signals::new() };
    let mut shuffler = plan.shuffle.then(|| Twister::copy_of(random_state)).transpose()?;
    py.detach(|| descent.train(data, validation.as_ref(), shuffler.as_mut()))?;

    shuffler.map_or(Ok(()), |shuffler| shuffler.hand_back(random_state))?;
    let trainer = &descent.trainer;
    optimizer.setattr("learning_rate", descent.rule.learning_rate)?;
    optimizer.setattr("steps", trainer.progress().step)?;
    optimizer.setattr("moments", trainer.memory().into_pyarray(py))?;
    (layers(py, descent.best.as_ref().unwrap_or(trainer.network())), descent.record).into_bound_py_any(py)
}

impl<T: Real> Descent<'_, T> {
    fn train(
        &mut self,
        data: &Dataset<T>,
        validation: Option<&Dataset<T>>,
        mut shuffler: Option<&mut Twister>,
    ) -> PyResult<()> {
        let (mut order, mut orders, mut unchecked) = (data.rows().to_vec(), Vec::new(), self.plan.unchecked);
        while self.record.losses.len() < self.plan.epochs && !self.record.converged {
            let epochs = if validation.is_some() { 1 } else { self.epochs_at_once(order.len()) };
            orders.clear();
            if let Some(shuffler) = &mut shuffler {
                for _ in 0..epochs {
                    shuffler.shuffle(&mut order);
                    orders.extend_from_slice(&order);
                }
            }
            let order_of = |epoch| orders.chunks(order.len()).nth(epoch).unwrap_or(&order);
            for loss in self.epochs(data, (0..epochs).map(order_of))? {
                if !loss.is_finite() && std::mem::take(&mut unchecked) {
                    data.check_finite().or_raise()?;
                }
                self.end_epoch(loss, order.len(), validation)?;
            }
        }
        Ok(())
    }

    /// Some tens of milliseconds, or one long step. Threads copy the weights for each call, and Ctrl-C waits for its end.
    fn steps_at_once(&self, rows: usize) -> usize {
        8 * (self.trainer.steps_per_report(rows) - 1) + 1
    }

    /// As many as fit in one call, and cannot meet a plateau before their end.
    fn epochs_at_once(&self, rows: usize) -> usize {
        let patience = (self.plan.n_iter_no_change - self.record.no_improvement_count as f64 + 1.0) as usize;
        let quick = self.steps_at_once(rows) / rows.div_ceil(self.plan.batch_size);
        quick.min(patience).min(self.plan.epochs - self.record.losses.len()).max(1)
    }

    /// Steps through each order of the rows, and returns each epoch's mean loss.
    fn epochs<'a>(
        &mut self,
        data: &Dataset<T>,
        orders: impl ExactSizeIterator<Item = &'a [u32]>,
    ) -> PyResult<Vec<f64>> {
        let (rows, outputs) = (data.rows().len(), objective::averaged_outputs(self.trainer.network()));
        let mut losses = vec![0.0; orders.len()];
        let mut steps = orders.enumerate().flat_map(|(epoch, order)| {
            let seen = self.record.rows_seen + (epoch * rows) as u64;
            let rate = if epoch == 0 { self.rule.learning_rate } else { self.rule.rate_after(seen) };
            let batches = order.chunks(self.plan.batch_size).filter(|rows| data.total_weight(rows) > 0.0);
            batches.map(move |rows| (epoch, (rows, rate)))
        });
        loop {
            let (epochs, batches): (Vec<_>, Vec<_>) = steps.by_ref().take(self.steps_at_once(rows)).unzip();
            self.signals.check()?;
            if epochs.is_empty() {
                return Ok(losses);
            }
            let costs = self.trainer.steps(data, &batches).or_raise()?;
            for ((epoch, (batch, _)), cost) in epochs.into_iter().zip(batches).zip(costs) {
                losses[epoch] += objective::reported(cost, outputs) * (batch.len() as f64 / rows as f64);
            }
        }
    }

    fn end_epoch(&mut self, loss: f64, rows: usize, validation: Option<&Dataset<T>>) -> PyResult<()> {
        self.record.losses.push(loss);
        self.record.rows_seen += rows as u64;
        self.say(|| format!("Iteration {}, loss = {loss:.8}", self.record.losses.len()))?;
        let stalled = match validation {
            Some(validation) => self.watch_score(validation)?,
            None => self.watch_loss(loss),
        };
        self.record.no_improvement_count = if stalled { self.record.no_improvement_count + 1 } else { 0 };
        self.rule.learning_rate = self.rule.rate_after(self.record.rows_seen);
        if self.record.no_improvement_count as f64 > self.plan.n_iter_no_change {
            self.on_plateau(if validation.is_some() { "Validation score" } else { "Training loss" })?;
        }
        Ok(())
    }

    /// Notes the best loss, and returns whether this one failed to improve on it by `tol`.
    fn watch_loss(&mut self, loss: f64) -> bool {
        let best = self.record.best_loss;
        self.record.best_loss = best.min(loss);
        loss > best - self.plan.tol
    }

    /// Keeps the best weights, and returns whether the score failed to improve on theirs by `tol`.
    fn watch_score(&mut self, validation: &Dataset<T>) -> PyResult<bool> {
        let (score, best) = (score(self.trainer.network(), validation).or_raise()?, self.record.best_score);
        self.record.scores.push(score);
        self.say(|| format!("Validation score: {score:.6}"))?;
        if score > best {
            (self.record.best_score, self.best) = (score, Some(self.trainer.network().clone()));
        }
        Ok(score < best + self.plan.tol)
    }

    /// Slows down, or stops.
    fn on_plateau(&mut self, watched: &str) -> PyResult<()> {
        let adaptive = self.rule.schedule == "adaptive";
        self.record.converged = !adaptive || self.rule.learning_rate <= LEAST_RATE;
        if !self.record.converged {
            self.rule.learning_rate /= SLOWDOWN;
            self.record.no_improvement_count = 0;
        }
        self.say(|| {
            let action = match (self.record.converged, adaptive) {
                (true, true) => "Learning rate too small. Stopping.".into(),
                (true, false) => "Stopping.".into(),
                (false, _) => format!("Setting learning rate to {:.6}", self.rule.learning_rate),
            };
            let Plan { tol, n_iter_no_change, .. } = self.plan;
            format!(
                "{watched} did not improve more than tol={tol:.6} for {n_iter_no_change} consecutive epochs. {action}"
            )
        })
    }

    /// Prints through Python, where a notebook sees it.
    fn say(&self, line: impl FnOnce() -> String) -> PyResult<()> {
        if !self.plan.verbose {
            return Ok(());
        }
        Python::attach(|py| py.import("builtins")?.call_method1("print", (line(),)).map(drop))
    }
}
