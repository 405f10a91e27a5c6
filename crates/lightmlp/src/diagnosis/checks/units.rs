//! Faults of hidden units.

use super::remedies::{has_high_rate, lower_rate, start_scale, weaker_decay};
use crate::diagnosis::case::{Case, Subject};
use crate::diagnosis::finding::{Advice, percent};
use crate::diagnosis::{Finding, Insides, Kind, Layer};
use crate::table::text::{count, figure};
use crate::{Activation, Network, Start};

/// On fewer rows of another table, a healthy unit may happen never to fire.
const LEAST_ROWS: usize = 50;
const SATURATED: f64 = 0.6;
/// A network that is sure, and right, saturates by design. Above this loss it is not right.
const SOLVED: f64 = 0.1;
const DUPLICATES: f64 = 0.5;
const DEAD: f64 = 0.5;
/// A wide layer can spare most of its units. With this many alive, it is not short of them.
const ENOUGH_ALIVE: f64 = 16.0;
/// The first layer's gradient as a share of the output layer's.
const VANISHED: f64 = 0.01;

pub fn saturated(case: &Case, subject: &Subject) -> Option<Finding> {
    let (layer, share) = worst(case, &subject.insides, |layer| layer.saturated).filter(|found| found.1 > SATURATED)?;
    let at_start = Insides::new(0, &subject.start()?, &case.rows).ok()?.layers[layer].saturated;
    let training = &subject.member.plan.training;
    let advice = if at_start > SATURATED / 2.0 && start_scale(subject.member.plan.start)? > 2.0 {
        Advice::new("Start from smaller weights", "--init-scale 1")
    } else if case.loss() < SOLVED {
        return None;
    } else if has_high_rate(training) {
        lower_rate(training)
    } else if case.loss_over_linear()? > 1.0 {
        Advice::new("Use units that do not flatten out", "--activation relu")
    } else {
        return None;
    };
    let evidence = format!(
        "In hidden layer {}, {} of the outputs lie on a flat tail of the activation, where they pass almost no \
         gradient ({} did at the start).",
        layer + 1,
        percent(share),
        percent(at_start),
    );
    Some(Finding::new(Kind::Saturated, evidence, advice))
}

pub fn duplicates(case: &Case, subject: &Subject) -> Option<Finding> {
    let (layer, share) =
        worst(case, &subject.insides, |layer| layer.duplicates).filter(|found| found.1 >= DUPLICATES)?;
    let plan = &subject.member.plan;
    let advice = match start_scale(plan.start) {
        Some(scale) if scale < 0.1 => {
            Advice::new("Units that start alike stay alike; draw them at random", "--init-scale 1")
        }
        // Spare units of a good fit may merge, and do no harm.
        _ if case.loss() < SOLVED || case.loss_over_linear()? < 0.98 => return None,
        _ => weaker_decay(&plan.training)?,
    };
    let evidence = format!(
        "In hidden layer {}, {} of the {} compute the same as another.",
        layer + 1,
        percent(share),
        count(subject.insides.layers[layer].units, "unit"),
    );
    Some(Finding::new(Kind::DuplicateUnits, evidence, advice))
}

pub fn dead(case: &Case, subject: &Subject) -> Option<Finding> {
    let (layer, share) = worst(case, &subject.insides, |layer| layer.dead).filter(|found| found.1 >= DEAD)?;
    let (plan, units) = (&subject.member.plan, subject.insides.layers[layer].units);
    let is_short = (1.0 - share) * (units as f64) < ENOUGH_ALIVE && case.loss() >= SOLVED;
    let advice = match start_scale(plan.start) {
        Some(scale) if scale < 0.1 => Advice::new("Start from larger weights", "--init-scale 1"),
        _ if has_high_rate(&plan.training) => lower_rate(&plan.training),
        _ if !is_short || case.options().is_untouched() => return None,
        _ => weaker_decay(&plan.training)
            .unwrap_or_else(|| Advice::new("Use units that always pass some gradient", "--activation leaky-relu")),
    };
    let evidence = format!(
        "In hidden layer {}, {:.0} of {} are off on all {}, so they add nothing and cannot learn.",
        layer + 1,
        share * units as f64,
        count(units, "unit"),
        count(subject.insides.rows, "row"),
    );
    Some(Finding::new(Kind::DeadUnits, evidence, advice))
}

pub fn vanishing_gradient(case: &Case, subject: &Subject) -> Option<Finding> {
    let plan = &subject.member.plan;
    let depth = plan.architecture.hidden.len();
    // Adam can climb out of a faint start, and then there is nothing to mend.
    if depth < 2 || case.loss() < SOLVED || case.loss_over_linear()? < 0.98 {
        return None;
    }
    let share = |insides: &Insides| Some(insides.gradients.first()? / insides.gradients.last()?);
    let at_start = || {
        // An output layer that starts at zero passes nothing back, but only for one step.
        let start = start_scale(plan.start).map_or(plan.start, |scale| Start::Normal { scale });
        let network = Network::new(plan.architecture.clone(), start, plan.training.seed).ok()?;
        share(&Insides::new(0, &network, &case.rows).ok()?)
    };
    // Behind a layer of dead units there is no gradient at all, which is another finding.
    let is_cut = subject.insides.layers.iter().any(|layer| layer.dead == 1.0);
    let now = share(&subject.insides).filter(|&share| share < VANISHED && !is_cut).map(|share| (share, "is"));
    let (share, is) =
        now.or_else(|| at_start().filter(|&share| share < VANISHED).map(|share| (share, "started at")))?;

    let advice = match (start_scale(plan.start), plan.architecture.activation) {
        (Some(scale), _) if scale < 0.9 => Advice::new("Start from larger weights", "--init-scale 1.4"),
        (_, Activation::Sigmoid | Activation::Tanh) => {
            Advice::new("Use fewer layers, or units whose slope is 1", "--activation relu")
        }
        _ => weaker_decay(&plan.training).unwrap_or_else(|| Advice::new("Use fewer layers", "--hidden 64,64")),
    };
    let evidence = format!(
        "After {}, the first one's gradient {is} {} times the output layer's.",
        count(depth, "hidden layer"),
        figure(share)
    );
    Some(Finding::new(Kind::VanishingGradient, evidence, advice))
}

/// The layer with the largest share, and that share.
fn worst(case: &Case, insides: &Insides, share: fn(&Layer) -> f64) -> Option<(usize, f64)> {
    let has_enough = insides.rows >= LEAST_ROWS.min(case.model.summary().rows);
    insides.layers.iter().map(share).enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| has_enough)
}
