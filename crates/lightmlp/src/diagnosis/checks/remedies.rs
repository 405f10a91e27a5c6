//! Advice that several findings share. Each looks for the setting that is furthest from the usual.

use crate::diagnosis::case::Case;
use crate::diagnosis::finding::{Advice, rounded};
use crate::ensemble::Recipe;
use crate::model::{Method, ScoredOn};
use crate::train::{Decay, Optimizer, Training};
use crate::{Activation, Start};

/// A layer this narrow can be what holds a network back.
pub const NARROW: usize = 32;

/// A rate at which this optimiser usually does well.
pub fn usual_rate(training: &Training) -> f64 {
    match training.optimizer {
        Optimizer::Adam { .. } if training.rate_factors.by_fan_in => 0.06,
        Optimizer::Adam { .. } => 0.002,
        Optimizer::Sgd { momentum, .. } if momentum > 0.0 => 0.02,
        _ => 0.1,
    }
}

pub fn has_high_rate(training: &Training) -> bool {
    !training.optimizer.is_second_order() && training.learning_rate > 4.0 * usual_rate(training)
}

pub fn lower_rate(training: &Training) -> Advice {
    let rate = rounded((training.learning_rate / 10.0).min(3.0 * usual_rate(training)));
    Advice::new("Take smaller steps", format!("--learning-rate {rate}"))
}

/// The scale of the starting weights, where it is set.
pub fn start_scale(start: Start) -> Option<f64> {
    match start {
        Start::Normal { scale } | Start::QuietOutput { scale, .. } => Some(scale),
        Start::Glorot => None,
    }
}

pub fn weaker_decay(training: &Training) -> Option<Advice> {
    let usual = if training.decay == Decay::Decoupled { 0.02 } else { 1e-4 };
    let is_strong = training.decay != Decay::PenaltyPerRow && training.weight_decay > 20.0 * usual;
    is_strong.then(|| Advice::new("Pull less on the weights", format!("--weight-decay {usual}")))
}

pub fn train_longer(training: &Training) -> Advice {
    let usual = usual_rate(training);
    if !training.optimizer.is_second_order() && training.learning_rate < usual / 5.0 {
        let epochs = if training.epochs < 50 { " --epochs 100" } else { "" };
        return Advice::new("Take larger steps", format!("--learning-rate {usual}{epochs}"));
    }
    Advice::new("Train for longer", format!("--epochs {}", training.epochs.saturating_mul(5).max(100)))
}

pub fn restrain(case: &Case) -> Advice {
    match (&case.model.settings().method, case.model.summary().scored_on) {
        (&Method::Linear { ridge, .. }, _) => {
            Advice::new("Hold the weights back", format!("--ridge {}", rounded(10.0 * ridge).max(10.0)))
        }
        (Method::Perceptron { .. }, _) => Advice::new("Use networks that stop at their best", "--model mlp"),
        (Method::Mlp(_), ScoredOn::Training) => Advice::new(
            "Hold some rows out, and stop when their loss no longer falls",
            "--validation 0.2 --patience 20",
        ),
        (Method::Mlp(options), _) if !options.keeps_best_epoch() => {
            Advice::new("Stop when the validation loss no longer falls", "--patience 20")
        }
        (Method::Mlp(options), _) if options.recipe == Recipe::Plain => {
            Advice::new("Use the recipe that drops units, decays weights and averages networks", "--recipe auto")
        }
        (Method::Mlp(_), _) => Advice::new("Get more rows, or drop more units in training", "--dropout 0.4"),
    }
}

/// For a model that fits too little, where no other finding says why.
pub fn free_up(case: &Case) -> Advice {
    let (Some(subject), options) = (case.subjects.first(), case.options()) else {
        return Advice::new("No straight line fits these rows; use a network", "--model mlp");
    };
    let (architecture, training) = (&subject.member.plan.architecture, &subject.member.plan.training);
    let is_narrow = options.hidden.as_ref().is_some_and(|hidden| hidden.iter().min().is_none_or(|&w| w < NARROW));
    if let Some(advice) = weaker_decay(training) {
        advice
    } else if training.dropout > 0.5 {
        Advice::new("Drop fewer units", "--dropout 0.1")
    } else if options.activation == Some(Activation::Identity) {
        Advice::new("Layers with no activation merge into one linear layer; bend them", "--activation relu")
    } else if is_narrow && !training.optimizer.is_second_order() {
        Advice::new("Use more units", "--hidden 64,64")
    } else if has_high_rate(training) {
        lower_rate(training)
    } else if options.recipe == Recipe::Plain {
        Advice::new("Use the recipe that needs no tuning", "--recipe auto")
    } else if architecture.hidden.is_empty() || options.is_untouched() {
        Advice::new("The columns may hold no more than this. Look for others, or keep it simple", "--model linear")
    } else {
        train_longer(training)
    }
}
