//! Members in training, and how threads share them.
//!
//! Each thread takes the member that is furthest behind, trains it for some milliseconds, and hands it back. So five
//! members keep two cores busy to the end. A member's steps do not depend on who takes them, or when.

use std::ops::{ControlFlow, Range};
use std::sync::Mutex;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{Curve, Ensemble, EnsembleError, HeldOut, Member, Options, Plan, Problem, Result, Split};
use crate::threads::{self, Team};
use crate::train::{State, Trainer};
use crate::{Dataset, Network};

/// Every method takes the problem and the splits that the members were made for.
#[derive(Debug, Default)]
pub struct Members(Vec<Trainee>);

#[derive(Debug)]
struct Trainee {
    plan: Plan,
    rows: usize,
    trainer: Trainer,
}

/// How far the members have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    share: f64,
}

/// One member, part way or done, as plain data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MemberState {
    index: usize,
    state: State<f32>,
}

impl Progress {
    fn of(shares: impl ExactSizeIterator<Item = f64>) -> Self {
        let members = shares.len() as f64;
        Self { share: if members == 0.0 { 1.0 } else { shares.sum::<f64>() / members } }
    }

    /// From 0 to 1. It jumps when a member stops early.
    pub fn share(self) -> f64 {
        self.share
    }

    pub fn is_done(self) -> bool {
        self.share == 1.0
    }
}

impl Members {
    /// A member per split, at its starting weights. A job that cannot fit in memory is refused before any is taken.
    pub fn new(problem: &Problem, splits: &[Split], options: &Options, seed: u64) -> Result<Self> {
        let mut seeds = ChaCha8Rng::seed_from_u64(seed);
        seeds.set_stream(1);
        // Seeds of 32 bits survive any reader of JSON.
        let plans = splits.iter().map(|split| Plan::new(problem, split, options, seeds.random::<u32>().into()));
        Self::from_plans(problem, splits, plans.collect::<Result<_>>()?)
    }

    pub(super) fn from_plans(problem: &Problem, splits: &[Split], plans: Vec<Plan>) -> Result<Self> {
        let held_out = (3 * size_of::<f64>() * problem.goal.outputs()) as u64 * problem.x.nrows() as u64;
        let bytes = held_out + plans.iter().map(|plan| plan.memory(problem.x.nrows())).sum::<Result<u64>>()?;
        // Asking for the address space touches no memory, and fails past a limit on the process or the machine's size.
        let mut probe = Vec::<u8>::new();
        probe
            .try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX))
            .map_err(|_| EnsembleError::OutOfMemory(bytes))?;
        drop(std::hint::black_box(probe));

        let start = |(plan, split): (Plan, &Split)| {
            let network = Network::new(plan.architecture.clone(), plan.start, plan.training.seed)?;
            Ok(Trainee { trainer: Trainer::new(network, plan.training.clone())?, rows: split.train.len(), plan })
        };
        plans.into_iter().zip(splits).map(start).collect::<Result<_>>().map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn progress(&self) -> Progress {
        Progress::of(self.0.iter().map(Trainee::share))
    }

    /// Trains the `chosen` members until they are done or `observer` breaks, and returns their progress.
    pub fn run(
        &mut self,
        problem: &Problem,
        splits: &[Split],
        chosen: Range<usize>,
        threads: usize,
        observer: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<Progress> {
        let (trainees, splits) = (&mut self.0[chosen.clone()], &splits[chosen]);
        let shares: Vec<f64> = trainees.iter().map(Trainee::share).collect();
        let unfinished = shares.iter().filter(|&&share| share < 1.0).count();
        if unfinished == 0 {
            return Ok(Progress::of(shares.into_iter()));
        }

        let needs_one_hot = trainees[0].plan.architecture.targets() != problem.y.ncols();
        let one_hot = needs_one_hot.then(|| problem.goal.one_hot(problem.y.clone()));
        let mut data = Dataset::new(problem.x.view(), one_hot.as_ref().unwrap_or(&problem.y).view())?;
        if let Some(weights) = &problem.weights {
            data = data.weighted(weights)?;
        }
        let narrow = |rows: &[usize]| rows.iter().map(|&row| row as u32).collect::<Vec<_>>();
        let rows: Vec<_> = splits.iter().map(|split| (narrow(&split.train), narrow(&split.held_out))).collect();

        let threads = threads::or_all(threads);
        let mut waiting = Vec::new();
        for (index, (trainee, (train, held_out))) in trainees.iter_mut().zip(&rows).enumerate() {
            trainee.trainer.set_threads((threads / unfinished).max(1));
            let held_out = (!held_out.is_empty()).then(|| data.select(held_out)).transpose()?;
            waiting.push(Turn { index, trainee, train: data.select(train)?, held_out });
        }
        let queue = Mutex::new(Queue { waiting, shares, observer, outcome: Ok(ControlFlow::Continue(())) });
        let workers = threads.min(unfinished);
        Team::new(workers).for_each(&mut vec![(); workers], |_, ()| {
            let lock = || queue.lock().expect("another thread has panicked");
            let mut next = lock().take();
            while let Some(mut turn) = next {
                let outcome = turn.train();
                let mut queue = lock();
                queue.hand_back(turn, outcome);
                next = queue.take();
            }
        });
        let Queue { shares, outcome, .. } = queue.into_inner().expect("a panic has been passed on");
        outcome.map(|_| Progress::of(shares.into_iter()))
    }

    /// The members that have begun.
    pub fn states(&self) -> Vec<MemberState> {
        let begun = self.0.iter().enumerate().filter(|(_, trainee)| trainee.trainer.progress().step > 0);
        begun.map(|(index, trainee)| MemberState { index, state: trainee.trainer.state() }).collect()
    }

    /// Puts one member where `state` left it.
    pub fn resume(&mut self, MemberState { index, mut state }: MemberState) -> Result<()> {
        state.training.threads = 0;
        match self.0.get_mut(index) {
            Some(Trainee { plan, trainer, .. })
                if plan.training == state.training && plan.architecture == *state.network.architecture() =>
            {
                *trainer = Trainer::resume(state)?;
                Ok(())
            }
            _ => Err(EnsembleError::Unsound("the checkpoint is from another version of lightmlp; train afresh".into())),
        }
    }

    /// The ensemble of the members as they stand, and its predictions for the rows that `splits` hold out.
    pub fn finish(self, problem: &Problem, splits: &[Split], threads: usize) -> Result<(Ensemble, HeldOut)> {
        let (members, networks): (Vec<_>, Vec<_>) = self.0.into_iter().map(Trainee::finish).unzip();
        let goal = problem.goal;
        let held_out = HeldOut::gather(problem, splits, threads, |member, x| goal.predict(&networks[member], x))?;
        Ok((Ensemble { goal, members, networks }, held_out))
    }
}

impl Trainee {
    /// 1 exactly when it is done.
    fn share(&self) -> f64 {
        let (training, progress) = (&self.plan.training, self.trainer.progress());
        let steps = training.steps_per_epoch(self.rows) as f64 * training.epochs as f64;
        if progress.stop.is_some() { 1.0 } else { (progress.step as f64 / steps).min(0.999_999) }
    }

    fn finish(self) -> (Member, Network) {
        let progress = self.trainer.progress();
        let member = Member {
            plan: self.plan,
            training_rows: self.rows,
            stop: progress.stop,
            kept_epoch: progress.history.best_epoch.unwrap_or(progress.epoch),
            curve: Curve::new(&progress.history),
        };
        (member, self.trainer.into_network())
    }
}

/// A member with its rows, as it passes from thread to thread.
struct Turn<'a> {
    index: usize,
    trainee: &'a mut Trainee,
    train: Dataset<'a, f32>,
    held_out: Option<Dataset<'a, f32>>,
}

impl Turn<'_> {
    fn train(&mut self) -> Result<()> {
        let Trainee { trainer, rows, .. } = &mut *self.trainee;
        let until = trainer.progress().step + trainer.steps_per_report(*rows).div_ceil(2) as u64;
        while trainer.progress().stop.is_none() && trainer.progress().step < until {
            trainer.advance(&self.train, self.held_out.as_ref(), (until - trainer.progress().step) as usize)?;
        }
        Ok(())
    }
}

struct Queue<'a, Observer> {
    waiting: Vec<Turn<'a>>,
    /// Each member's progress when it was last handed back.
    shares: Vec<f64>,
    observer: Observer,
    outcome: Result<ControlFlow<()>>,
}

impl<'a, Observer: FnMut(Progress) -> ControlFlow<()>> Queue<'a, Observer> {
    fn take(&mut self) -> Option<Turn<'a>> {
        let share = |at: &usize| self.shares[self.waiting[*at].index];
        let behind =
            (0..self.waiting.len()).filter(|at| share(at) < 1.0).min_by(|a, b| share(a).total_cmp(&share(b)))?;
        self.goes_on().then(|| self.waiting.swap_remove(behind))
    }

    fn hand_back(&mut self, turn: Turn<'a>, outcome: Result<()>) {
        self.shares[turn.index] = turn.trainee.share();
        self.waiting.push(turn);
        match outcome {
            Err(error) => self.outcome = Err(error),
            Ok(()) if self.goes_on() => self.outcome = Ok((self.observer)(Progress::of(self.shares.iter().copied()))),
            Ok(()) => {}
        }
    }

    fn goes_on(&self) -> bool {
        matches!(self.outcome, Ok(ControlFlow::Continue(())))
    }
}
