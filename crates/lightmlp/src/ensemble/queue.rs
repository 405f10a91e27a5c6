//! How threads share the members.
//!
//! Each thread takes the member that is furthest behind, trains it for some milliseconds, and hands it back. So five
//! members keep two cores busy to the end. A member's steps do not depend on who takes them, or when.

use std::ops::ControlFlow;
use std::sync::Mutex;

use super::Result;
use super::members::Trainee;
use crate::Dataset;
use crate::threads::Team;

/// How far the members have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    share: f64,
}

impl Progress {
    pub(super) fn of(shares: impl ExactSizeIterator<Item = f64>) -> Self {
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

/// Trains on `threads` threads until all members are done or `observer` breaks.
pub(super) fn run(
    waiting: Vec<Turn>,
    threads: usize,
    observer: impl FnMut(Progress) -> ControlFlow<()> + Send,
) -> Result<Progress> {
    let shares = waiting.iter().map(|turn| turn.trainee.share()).collect();
    let queue = Mutex::new(Queue { waiting, shares, observer, outcome: Ok(ControlFlow::Continue(())) });
    Team::new(threads).for_each(&mut vec![(); threads], |_, ()| {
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

/// A member with its rows, as it passes from thread to thread.
pub(super) struct Turn<'a> {
    pub index: usize,
    pub trainee: &'a mut Trainee,
    pub train: Dataset<'a, f32>,
    pub held_out: Option<Dataset<'a, f32>>,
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
