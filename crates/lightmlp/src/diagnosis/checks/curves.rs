//! Faults that show in the losses over training.

use super::remedies::{has_high_rate, lower_rate, restrain, train_longer, usual_rate, weaker_decay};
use crate::Loss;
use crate::diagnosis::case::{Case, Subject};
use crate::diagnosis::finding::Advice;
use crate::diagnosis::{Finding, Kind, insides};
use crate::ensemble::{Curve, Member, Recipe};
use crate::metrics::Scores;
use crate::model::Predictor;
use crate::table::text::{count, figure};
use crate::train::{Schedule, Stop, Trainer};

pub fn unstable(case: &Case, subject: &Subject) -> Option<Finding> {
    let Member { plan, curve, .. } = subject.member;
    if plan.training.optimizer.is_second_order() || plan.training.learning_rate <= 2.0 * usual_rate(&plan.training) {
        return None;
    }
    // A rate that is far too high does its harm within the first epoch. Heavy dropout alone can look the same.
    let before = (plan.training.dropout <= 0.5).then(|| first_objective(case, subject)).flatten();
    let unit = constant_loss(case, subject.member);
    let (mut lowest, mut jump) = (before.map_or(f64::INFINITY, |loss| loss.max(unit)), (0, 0.0, 0.0));
    for (epoch, loss) in points(curve, &curve.training) {
        if loss > 1.5 * lowest && loss - lowest > jump.2 - jump.1 {
            jump = (epoch, lowest, loss);
        }
        lowest = lowest.min(loss);
    }
    let late = &curve.training[curve.training.len() / 2..];
    let rises: Vec<f64> = late.windows(2).map(|pair| f64::from(pair[1] - pair[0])).filter(|&rise| rise > 0.0).collect();
    let usual_rise = rises.iter().sum::<f64>() / rises.len() as f64;

    let what = if jump.2 - jump.1 > 0.25 * unit {
        format!("jumped from {} to {} in epoch {}", figure(jump.1), figure(jump.2), jump.0)
    } else if has_high_rate(&plan.training)
        && 3 * rises.len() >= late.len().max(9)
        && usual_rise > (0.1 * lowest).max(0.02 * unit)
    {
        format!(
            "kept going up and down by about {} to the end, above its best of {}",
            figure(usual_rise),
            figure(lowest)
        )
    } else {
        return None;
    };
    let evidence = format!("At a learning rate of {}, the training loss {what}.", plan.training.learning_rate);
    Some(Finding::new(Kind::Unstable, evidence, lower_rate(&plan.training)))
}

pub fn overfit(case: &Case, Subject { member, .. }: &Subject) -> Option<Finding> {
    let (curve, unit) = (&member.curve, constant_loss(case, member));
    let (seen, fresh) =
        (at(curve, &curve.training, member.kept_epoch)?, at(curve, &curve.validation, member.kept_epoch)?);
    let (best_epoch, best) = points(curve, &curve.validation).min_by(|a, b| a.1.total_cmp(&b.1))?;
    let has_turned =
        fresh > 1.15 * best && fresh - best > 0.03 * unit && seen < at(curve, &curve.training, best_epoch)?;
    // Most good fits do better on their own rows. It is a fault only where that has cost them something.
    let is_behind = case.is_clearly_behind_linear();
    // The automatic recipe's blend tempers networks that have grown too sure.
    let evidence = if has_turned && seen < 0.8 * fresh && (is_behind || case.options().recipe == Recipe::Plain) {
        let (best, fresh, seen) = (figure(best), figure(fresh), figure(seen));
        format!(
            "The validation loss rose from {best} in epoch {best_epoch} to {fresh} in epoch {}, while the training \
             loss fell to {seen}.",
            member.kept_epoch
        )
    } else if is_behind && seen < 0.6 * fresh && fresh - seen > 0.1 * unit {
        let (seen, fresh) = (figure(seen), figure(fresh));
        format!(
            "The loss is {seen} on the training rows but {fresh} on those held out, where a linear model does better."
        )
    } else {
        return None;
    };
    Some(Finding::new(Kind::Overfit, evidence, restrain(case)))
}

pub fn not_converged(case: &Case, subject: &Subject) -> Option<Finding> {
    let Member { plan, curve, kept_epoch, .. } = subject.member;
    if !may_be_unfinished(case, subject.member) {
        return None;
    }
    let is_validated = !curve.validation.is_empty();
    let (name, losses) = if is_validated { ("validation", &curve.validation) } else { ("training", &curve.training) };
    // A falling rate flattens any curve, so the late part begins where half of the rate's sum has been spent.
    let is_annealed = plan.training.schedule != Schedule::Constant;
    let (middle, then) = points(curve, losses)
        .take_while(|&(epoch, _)| epoch <= kept_epoch / if is_annealed { 4 } else { 2 })
        .last()
        .or_else(|| Some((0, first_objective(case, subject)?)))?;
    let (first, last) = (f64::from(*losses.first()?), at(curve, losses, *kept_epoch)?);
    let (fall, unit) = (then - last, constant_loss(case, subject.member));

    let is_poor = case.loss_over_linear()? > 1.0 && last > 0.02 * unit;
    let is_steady = fall > 1e-4 * unit && fall > 0.3 * (first - last);
    let is_steep = fall > 0.2 * then && fall > 0.03 * unit;
    if !(is_poor && (is_steady || is_steep) || is_validated && !is_annealed && is_steep) {
        return None;
    }
    let evidence = format!(
        "The {name} loss was still falling when training ended: from {} after {} to {} after {kept_epoch}.",
        figure(then),
        count(middle, "epoch"),
        figure(last),
    );
    Some(Finding::new(Kind::NotConverged, evidence, train_longer(&plan.training)))
}

/// The perceptron's rule stops only once a line separates the classes.
pub fn unseparated(case: &Case) -> Option<Finding> {
    let Predictor::Perceptron(perceptron) = case.model.predictor() else { return None };
    let evidence = format!(
        "The perceptron still made {} in the last of {}; it never settles unless a straight line separates the classes.",
        count(*perceptron.mistakes().last()?, "mistake"),
        count(perceptron.mistakes().len(), "epoch"),
    );
    let advice = Advice::new("Use a network, whose boundary can bend", "--model mlp");
    (!perceptron.converged()).then(|| Finding::new(Kind::NotConverged, evidence, advice))
}

/// Whether it ran out of epochs at or near its best. The automatic recipe chooses a length that is worth its time, and
/// under a strong decay a falling loss is only the weights shrinking.
pub fn may_be_unfinished(case: &Case, Member { plan, stop, kept_epoch, .. }: &Member) -> bool {
    let was_cut_short = *stop == Some(Stop::Epochs) && *kept_epoch as f64 >= 0.75 * plan.training.epochs as f64;
    was_cut_short && !case.options().is_untouched() && weaker_decay(&plan.training).is_none()
}

/// The loss of the weights that were kept: on the rows held out, or else on the training rows.
pub fn recorded_loss(Member { curve, kept_epoch, .. }: &Member) -> Option<f64> {
    at(curve, &curve.validation, *kept_epoch).or_else(|| at(curve, &curve.training, *kept_epoch))
}

/// About what a constant guess scores on the loss that `member` was trained on.
pub fn constant_loss(case: &Case, member: &Member) -> f64 {
    match (member.plan.architecture.loss, &case.model.summary().constant) {
        (Loss::SquaredSigmoid, Scores::Classification(scores)) => 0.25 * (1.0 - scores.accuracy),
        (_, Scores::Classification(scores)) => scores.log_loss.unwrap_or(1.0),
        // The targets are standardised.
        (_, Scores::Regression(targets)) => 0.5 * targets.len() as f64,
    }
}

fn first_objective(case: &Case, subject: &Subject) -> Option<f64> {
    let trainer = Trainer::new(subject.start()?, subject.member.plan.training.clone()).ok()?;
    trainer.objective(&case.rows.dataset(0..insides::ROWS)?).ok()
}

fn points(curve: &Curve, losses: &[f32]) -> impl Iterator<Item = (usize, f64)> {
    curve.epochs.iter().zip(losses).map(|(&epoch, &loss)| (epoch, loss.into()))
}

fn at(curve: &Curve, losses: &[f32], epoch: usize) -> Option<f64> {
    points(curve, losses).find(|point| point.0 == epoch).map(|point| point.1)
}
