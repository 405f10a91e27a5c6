//! Members in training.

use std::ops::{ControlFlow, Range};

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::queue::{self, Progress, Turn};
use super::whitening::Whitening;
use super::{Curve, Ensemble, EnsembleError, HeldOut, Member, Plan, Problem, Result, Split, blend, logits};
use crate::train::{State, Trainer};
use crate::{Network, memory, threads};

/// Members take the splits in turn. Every method takes the problem and the splits that they were made for.
#[derive(Debug, Default)]
pub struct Members {
    trainees: Vec<Trainee>,
    whitening: Option<Whitening>,
}

#[derive(Debug)]
pub(super) struct Trainee {
    plan: Plan,
    pub rows: usize,
    pub trainer: Trainer,
}

/// One member, part way or done, as plain data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MemberState {
    index: usize,
    state: State<f32>,
}

impl Members {
    /// A member per plan, at its starting weights. A job that cannot fit in memory is refused before any is taken.
    pub fn new(problem: &Problem, splits: &[Split], plans: Vec<Plan>) -> Result<Self> {
        let (rows, is_whitened) = (problem.x.nrows(), plans.iter().any(|plan| plan.whitened));
        let held_out = 3 * size_of::<f64>() * problem.goal.outputs();
        let augmented = if is_whitened { 2 * size_of::<f32>() * problem.x.ncols() } else { 0 };
        let threads = threads::available() / plans.len().max(1);
        let networks = plans.iter().map(|plan| plan.memory(rows, threads)).sum::<Result<u64>>()?;
        let bytes = networks + (held_out + augmented) as u64 * rows as u64;
        if !memory::can_reserve(bytes) {
            return Err(EnsembleError::OutOfMemory(bytes));
        }

        let start = |(plan, split): (Plan, &Split)| {
            let network = Network::new(plan.architecture_in_training(), plan.start, plan.training.seed)?;
            Ok(Trainee { trainer: Trainer::new(network, plan.training.clone())?, rows: split.train.len(), plan })
        };
        let trainees = plans.into_iter().zip(splits.iter().cycle()).map(start).collect::<Result<_>>()?;
        Ok(Self { trainees, whitening: is_whitened.then(|| Whitening::new(problem)) })
    }

    pub fn len(&self) -> usize {
        self.trainees.len()
    }

    pub fn is_empty(&self) -> bool {
        self.trainees.is_empty()
    }

    pub fn progress(&self) -> Progress {
        Progress::of(self.trainees.iter().map(Trainee::share))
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
        if self.trainees.len() > 1 {
            self.trainees.iter_mut().for_each(|trainee| trainee.trainer.join_company());
        }
        let trainees = &mut self.trainees[chosen.clone()];
        let unfinished = trainees.iter().filter(|trainee| trainee.share() < 1.0).count();
        if unfinished == 0 {
            return Ok(Progress::of(trainees.iter().map(Trainee::share)));
        }

        let y = problem.goal.targets(trainees[0].plan.architecture.loss, problem.y.view().into());
        let whitening = self.whitening.as_ref().filter(|_| trainees.iter().any(|trainee| trainee.plan.whitened));
        let augmented = whitening.map(|whitening| whitening.augment(problem.x.view()));
        let plain = problem.dataset(problem.x.view(), y.view())?;
        let whitened = augmented.as_ref().map(|x| problem.dataset(x.view(), y.view())).transpose()?;
        let narrow = |rows: &[usize]| rows.iter().map(|&row| row as u32).collect::<Vec<_>>();
        let rows: Vec<_> = splits.iter().map(|split| (narrow(&split.train), narrow(&split.held_out))).collect();

        let (threads, mut turns) = (threads::or_all(threads), Vec::new());
        for (index, (trainee, member)) in trainees.iter_mut().zip(chosen).enumerate() {
            trainee.trainer.set_threads((threads / unfinished).max(1));
            let data = whitened.as_ref().filter(|_| trainee.plan.whitened).unwrap_or(&plain);
            let (train, held_out) = &rows[member % rows.len()];
            let held_out = (!held_out.is_empty()).then(|| data.select(held_out)).transpose()?;
            turns.push(Turn { index, trainee, train: data.select(train)?, held_out });
        }
        queue::run(turns, threads.min(unfinished), observer)
    }

    /// The members that have begun.
    pub fn states(&self) -> Vec<MemberState> {
        let begun = self.trainees.iter().enumerate().filter(|(_, trainee)| trainee.trainer.progress().step > 0);
        begun.map(|(index, trainee)| MemberState { index, state: trainee.trainer.state() }).collect()
    }

    /// Puts one member where `state` left it.
    pub fn resume(&mut self, MemberState { index, mut state }: MemberState) -> Result<()> {
        state.training.threads = 0;
        match self.trainees.get_mut(index) {
            Some(Trainee { plan, trainer, .. })
                if plan.training == state.training
                    && plan.architecture_in_training() == *state.network.architecture() =>
            {
                *trainer = Trainer::resume(state)?;
                Ok(())
            }
            _ => Err(EnsembleError::Unsound("the checkpoint is from another version of lightmlp; train afresh".into())),
        }
    }

    /// The ensemble of the members as they stand, and its predictions for the rows that `splits` hold out.
    ///
    /// If `calibrated`, those rows decide how much each variant counts, and one that does not count is left out.
    pub fn finish(
        self,
        problem: &Problem,
        splits: &[Split],
        calibrated: bool,
        threads: usize,
    ) -> Result<(Ensemble, HeldOut)> {
        let finished = self.trainees.into_iter().map(|trainee| trainee.finish(self.whitening.as_ref()));
        let (mut members, networks): (Vec<Member>, Vec<Network>) = finished.collect::<Result<_>>()?;
        let (goal, loss) = (problem.goal, members[0].plan.architecture.loss);
        let variant_of: Vec<usize> = members.iter().map(|member| member.plan.variant).collect();
        let variants = 1 + variant_of.iter().max().unwrap_or(&0);
        // The mean logits of a variant's members that trained on a split, times a weight.
        let part = |variant: usize, split: usize, weight: f64| {
            let own = (split..networks.len()).step_by(splits.len()).filter(|&member| variant_of[member] == variant);
            let own: Vec<&Network> = own.map(|member| &networks[member]).collect();
            let weight = weight / own.len() as f64;
            own.into_iter().map(move |network| (weight, network))
        };

        let weights = if calibrated && splits.iter().any(|split| !split.held_out.is_empty()) {
            let logits = |variant, split, x: ArrayView2<f32>| logits::weighted_sum(goal, part(variant, split, 1.0), x);
            blend::fit(problem, splits, (variants, loss), logits)?
        } else {
            blend::equal_shares(variants)
        };
        let held_out = HeldOut::gather(problem, splits, threads, |split, x| {
            let parts = weights.iter().enumerate().flat_map(|(variant, &weight)| part(variant, split, weight));
            logits::link(goal, loss, logits::weighted_sum(goal, parts, x)?.view())
        })?;

        for (member, &variant) in members.iter_mut().zip(&variant_of) {
            member.weight = weights[variant] / variant_of.iter().filter(|&&other| other == variant).count() as f64;
        }
        let counts = |(member, _): &(Member, Network)| member.weight > 0.0 || weights.sum() == 0.0;
        let (members, networks) = members.into_iter().zip(networks).filter(counts).unzip();
        Ok((Ensemble { goal, members, networks }, held_out))
    }
}

impl Trainee {
    /// 1 exactly when it is done.
    pub fn share(&self) -> f64 {
        let (training, progress) = (&self.plan.training, self.trainer.progress());
        let steps = training.steps_per_epoch(self.rows) as f64 * training.epochs as f64;
        if progress.stop.is_some() { 1.0 } else { (progress.step as f64 / steps).min(0.999_999) }
    }

    fn finish(self, whitening: Option<&Whitening>) -> Result<(Member, Network)> {
        let progress = self.trainer.progress();
        let member = Member {
            plan: self.plan,
            weight: 0.0,
            training_rows: self.rows,
            stop: progress.stop,
            kept_epoch: progress.history.best_epoch.unwrap_or(progress.epoch),
            curve: Curve::new(&progress.history),
        };
        let network = match whitening.filter(|_| member.plan.whitened) {
            Some(whitening) => whitening.fold(self.trainer.network(), &member.plan.architecture)?,
            None => self.trainer.into_network(),
        };
        Ok((member, network))
    }
}
