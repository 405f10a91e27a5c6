//! Faults that show in scores and predictions, for any kind of model.

use ndarray::{Array1, Axis};

use super::remedies::{last_resort, loosen, restrain};
use crate::Activation;
use crate::diagnosis::case::Case;
use crate::diagnosis::finding::Advice;
use crate::diagnosis::{Finding, Kind, Measure};
use crate::metrics::{Scores, likeliest};
use crate::model::{Method, ScoredOn};
use crate::table::text::{count, excerpt, figure};

/// The gap between new rows and seen ones that counts, on the gauge.
const LEAST_GAP: f64 = 0.1;
/// Predictions are constant when their deviation is under this share of the target's.
const FLAT: f64 = 0.05;

/// Compares the score from training with the table's, where one is of seen rows and the other of new ones.
pub fn overfit(case: &Case, has_drifted: bool) -> Option<Finding> {
    let (summary, gauge) = (case.model.summary(), &case.gauge);
    let row_losses = Array1::from(gauge.row_losses(case.predicted.view(), case.sample.targets.as_ref()?.truth.view()));
    let here = case.evaluation.map_or(row_losses.mean()?, |evaluation| gauge.loss(&evaluation.scores));
    let (seen, fresh, which) = match (summary.scored_on, case.is_training_table) {
        (ScoredOn::Training, false) if !has_drifted => {
            let by_chance = 2.0 * row_losses.std(0.0) / (case.sample.population as f64).sqrt();
            let is_sure = case.sample.rows() >= 20 && here - case.loss() > by_chance;
            is_sure.then_some((case.loss(), here, "these new rows"))?
        }
        // Networks have their curves for this.
        (ScoredOn::OutOfFold, true) if case.model.ensemble().is_none() => (here, case.loss(), "rows held out"),
        (ScoredOn::OutOfFold, false) if matches!(case.model.settings().method, Method::Linear { .. }) => {
            // Least squares never does worse than a constant on its own rows.
            let evidence = format!(
                "On rows held out, the {} is {}, which is worse than a constant guess's {}.",
                gauge.measure,
                figure(gauge.error(case.loss())),
                figure(gauge.error(1.0))
            );
            return (case.loss() > 1.5).then(|| Finding::new(Kind::Overfit, evidence, restrain(case)));
        }
        _ => return None,
    };
    let [on_seen, on_fresh] = [seen, fresh].map(|loss| figure(gauge.error(loss)));
    let evidence = format!("The {} is {on_seen} on the training rows, but {on_fresh} on {which}.", gauge.measure);
    let has_learned = seen < 0.9;
    (has_learned && fresh > 1.5 * seen && fresh - seen > LEAST_GAP)
        .then(|| Finding::new(Kind::Overfit, evidence, restrain(case)))
}

pub fn constant_output(case: &Case, cause: Option<&Finding>) -> Option<Finding> {
    // A good model, too, gives one answer to rows that are alike.
    if case.loss() < 0.9 || case.sample.rows() < 2 {
        return None;
    }
    let (means, deviations) = (case.predicted.mean_axis(Axis(0))?, case.predicted.std_axis(Axis(0), 0.0));
    let rows = count(case.sample.rows(), "row");
    let evidence = match &case.model.summary().constant {
        Scores::Regression(targets) => {
            let is_flat = deviations.iter().zip(targets).all(|(deviation, guess)| *deviation <= FLAT * guess.rmse);
            let (name, spread) = (case.model.target().names()[0], figure(targets.first()?.rmse));
            let (mean, deviation) = (figure(means[0]), figure(deviations[0]));
            is_flat.then(|| {
                format!(
                    "Over {rows}, the prediction is {mean} give or take {deviation}, while {name:?} varies by {spread}."
                )
            })?
        }
        Scores::Classification(_) => {
            let class = likeliest(means.view());
            let label = excerpt(case.model.labels().get(class)?);
            if case.gauge.measure == Measure::ErrorRate {
                let is_flat = case.predicted.rows().into_iter().all(|row| likeliest(row) == class);
                (is_flat || deviations.sum() < 1e-9).then(|| format!("All {rows} get the same answer, {label:?}."))?
            } else {
                let is_flat = deviations.dot(&deviations) <= FLAT.powi(2) * (1.0 - means.dot(&means));
                let (mean, deviation) = (figure(means[class]), figure(deviations[class]));
                is_flat
                    .then(|| format!("Over {rows}, the probability of {label:?} is {mean} give or take {deviation}."))?
            }
        }
    };
    Some(Finding::new(Kind::ConstantOutput, evidence, remedy(case, cause)))
}

pub fn underfit(case: &Case, cause: Option<&Finding>) -> Option<Finding> {
    let (summary, gauge, architecture) =
        (case.model.summary(), &case.gauge, case.subjects.first()?.network.architecture());
    let has_waves = architecture.embedding.as_ref().is_some_and(|embedding| embedding.waves > 0);
    let is_collapsed = architecture.activation == Activation::Identity && !architecture.hidden.is_empty() && !has_waves;
    let tie = match architecture.hidden.iter().min() {
        // Even so few units can beat the linear model by a little, since that has a penalty.
        Some(1 | 2) => 0.93,
        _ if cause.is_some() || loosen(case).is_some() => 0.98,
        // Where nothing held the networks back, a tie means that the table is linear.
        _ => 1.1,
    };
    let evidence = format!(
        "{} {} is {} {}, against {} for a linear model.",
        if is_collapsed { "With no activation, the network is itself linear. Its" } else { "The" },
        gauge.measure,
        figure(gauge.error(case.loss())),
        summary.scored_on,
        figure(gauge.error(gauge.loss(summary.linear.as_ref()?))),
    );
    let is_poor = is_collapsed || case.loss_over_linear()? >= tie && case.loss() > 0.05;
    is_poor.then(|| Finding::new(Kind::Underfit, evidence, remedy(case, cause)))
}

/// A symptom is mended with its cause.
fn remedy(case: &Case, cause: Option<&Finding>) -> Advice {
    match cause {
        Some(Finding { kind, flags, .. }) => Advice::new(&format!("Mend its likely cause, {kind}"), flags.join(" ")),
        None => loosen(case).unwrap_or_else(|| last_resort(case)),
    }
}
