//! Faults that only an experiment shows: copies of a network are trained briefly on the sample.

use std::ops::ControlFlow;

use super::curves::{constant_loss, may_be_unfinished, recorded_loss};
use super::remedies::{NARROW, lower_rate, train_longer, usual_rate};
use crate::diagnosis::case::{Case, heaviest};
use crate::diagnosis::finding::Advice;
use crate::diagnosis::{Finding, Kind};
use crate::table::text::{count, figure};
use crate::threads::Team;
use crate::train::{Optimizer, Trainer, Training};
use crate::{Dataset, Network};

/// With fewer rows, half of them say too little about the other half.
const LEAST_TO_HALVE: usize = 60;
const FURTHER_STEPS: usize = 400;
const OTHER_STARTS: u64 = 11;
/// No trial takes much longer than this many hundredths of a second.
const PATIENCE: usize = 8;

/// Goes on training on half of the rows, at the network's own rate and at one nearer the usual, and watches the
/// other half. A network that has converged gains nothing.
pub fn further_training(case: &Case) -> Option<Finding> {
    let subject = case.subjects.first().filter(|subject| may_be_unfinished(case, subject.member))?;
    let (training, rows) = (&subject.member.plan.training, case.sample.rows());
    // The trial must not win by having more rows than training did.
    let half = (rows / 2).min(subject.member.training_rows / 2);
    let (taught, watched) = match 2 * half >= LEAST_TO_HALVE {
        true => (case.rows.dataset(0..half)?, case.rows.dataset(half..rows)?),
        false if case.is_training_table => (case.rows.dataset(0..rows)?, case.rows.dataset(0..rows)?),
        false => return None,
    };
    let (own, usual, has_rate) = (training.learning_rate, usual_rate(training), !training.optimizer.is_second_order());
    let (may_be_high, may_be_low) = (has_rate && own > 2.0 * usual, has_rate && own < usual / 5.0);
    let rates = [Some(own), may_be_high.then_some(own / 10.0), may_be_low.then_some(usual)];
    let mut curves = [const { Vec::new() }; 3];
    Team::new(case.threads).for_each(&mut curves, |trial, losses| {
        let Some(learning_rate) = rates[trial] else { return };
        let training = Training { learning_rate, ..training.clone() };
        let trainer = train(subject.network.clone(), training, FURTHER_STEPS, &taught, Some(&watched));
        *losses = trainer.map_or(Vec::new(), |trainer| trainer.history().validation.clone());
    });

    let (before, recorded) = (subject.network.loss(&watched).ok()?, recorded_loss(subject.member)?);
    let unit = constant_loss(case, subject.member);
    let beats = |ours: f64, theirs: f64| ours < 0.9 * theirs && theirs - ours > 0.02 * unit;
    // A network that is too sure of itself also gains from new rows, but only gets back to where training left it.
    let is_progress = |after: f64| beats(after, before) && after < recorded;
    let fell = |how: &str, after| {
        let (before, after) = (figure(before), figure(after));
        format!("In a trial, a few more steps{how} brought the loss on other rows from {before} down to {after}.")
    };
    let [at_own, at_lower, at_usual] = &curves;
    let late = |losses: &[f64]| losses[losses.len() / 2..].iter().sum::<f64>() / losses.len().div_ceil(2) as f64;
    if may_be_high && is_progress(late(at_lower)) && beats(late(at_lower), late(at_own)) {
        let evidence = fell(" at a tenth of the rate", late(at_lower)) + " At its own rate the network stayed higher.";
        return Some(Finding::new(Kind::Unstable, evidence, lower_rate(training)));
    }
    let best = at_own.iter().chain(at_usual).copied().fold(f64::INFINITY, f64::min);
    let how = if at_usual.contains(&best) { " at a usual rate" } else { "" };
    is_progress(best).then(|| Finding::new(Kind::NotConverged, fell(how, best), train_longer(training)))
}

/// Trains a narrow network's shape from other starts, and the network itself further, on the same rows.
pub fn poor_minimum(case: &Case) -> Option<Finding> {
    let data = case.rows.dataset(0..usize::MAX).filter(|_| !case.options().is_untouched())?;
    let is_narrow = |network: &Network| network.architecture().hidden.iter().any(|&units| units < NARROW);
    let narrow = heaviest(case.model).into_iter().filter(|(_, _, network)| is_narrow(network));
    let scored = narrow.filter_map(|(_, member, network)| Some((network.loss(&data).ok()?, member, network)));
    let (before, member, network) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (plan, unit) = (&member.plan, constant_loss(case, member));
    let beats = |ours: f64, theirs: f64| ours < 0.8 * theirs && theirs - ours > 0.04 * unit;
    if !beats(0.0, before) {
        return None;
    }

    let steps = plan.training.steps_per_epoch(member.training_rows).saturating_mul(member.kept_epoch);
    let mut losses = vec![None; 1 + OTHER_STARTS as usize];
    Team::new(case.threads).for_each(&mut losses, |trial, loss| {
        let seed = plan.training.seed.wrapping_add(trial as u64);
        let fresh = || Network::new(plan.architecture.clone(), plan.start, seed).ok();
        let start = if trial == 0 { Some(network.clone()) } else { fresh() };
        let trainer = start.and_then(|start| train(start, plan.training.clone(), steps, &data, None));
        *loss = trainer.and_then(|trainer| trainer.network().loss(&data).ok());
    });
    let own = losses[0]?.min(before);
    let better: Vec<f64> = losses[1..].iter().flatten().copied().filter(|&loss| beats(loss, own)).collect();
    // One that is still on its way down is not in a minimum.
    if better.is_empty() || own < 0.6 * before {
        return None;
    }
    let evidence = format!(
        "In a trial on {}, the network stayed at a loss of {}, while {} of {OTHER_STARTS} other starts did clearly \
         better, down to {}.",
        count(data.rows().len(), "row"),
        figure(own),
        better.len(),
        figure(better.iter().copied().fold(own, f64::min)),
    );
    let wider: Vec<String> =
        plan.architecture.hidden.iter().map(|&units| (4 * units).min(NARROW).max(units).to_string()).collect();
    let remedy = "Try another --seed, or use more units, which leave fewer places to get stuck";
    Some(Finding::new(Kind::PoorMinimum, evidence, Advice::new(remedy, format!("--hidden {}", wider.join(",")))))
}

/// Trains for about `steps` steps, or as many as there is time for. `None` if not even an epoch fits, or it diverges.
fn train(
    network: Network,
    training: Training,
    steps: usize,
    data: &Dataset<f32>,
    validation: Option<&Dataset<f32>>,
) -> Option<Trainer> {
    let (rows, training) = (data.rows().len(), Training { early_stopping: None, threads: 1, ..training });
    let mut affordable = PATIENCE * Trainer::new(network.clone(), training.clone()).ok()?.steps_per_report(rows);
    if let Optimizer::LevenbergMarquardt { .. } = training.optimizer {
        // Its step multiplies every parameter's slope by every other's, which costs about as many passes as this.
        affordable /= (network.parameter_count() * network.architecture().outputs).div_ceil(4);
    }
    let per_epoch = training.steps_per_epoch(rows);
    let epochs = steps.div_ceil(per_epoch).min(affordable / per_epoch);
    let mut trainer = Trainer::new(network, Training { epochs, ..training }).ok()?;
    trainer.fit(data, validation, |_| ControlFlow::Continue(())).ok()?;
    Some(trainer)
}
