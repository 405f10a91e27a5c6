//! Advice that several findings share. Each looks for the setting that is furthest from the usual.

use crate::diagnosis::case::{Case, Subject};
use crate::diagnosis::finding::{Advice, rounded};
use crate::diagnosis::{Finding, Kind};
use crate::ensemble::{FOLDS, Recipe};
use crate::model::{Method, ScoredOn};
use crate::train::{Decay, Optimizer, Training};
use crate::{Activation, Start};

/// A layer this narrow can be what holds a network back.
pub const NARROW: usize = 32;
/// From this many rows on, holding some out costs less than overfitting would.
const ROWS_TO_SPARE: usize = 200;

/// A rate at which this optimiser usually does well.
pub fn usual_rate(training: &Training) -> f64 {
    match training.optimizer {
        Optimizer::Adam { .. } if training.rate_factors.by_fan_in => 0.12,
        Optimizer::Adam { .. } => 0.002,
        Optimizer::Sgd { momentum, .. } if momentum > 0.0 => Optimizer::MOMENTUM_RATE,
        _ => Optimizer::DESCENT_RATE,
    }
}

pub fn has_high_rate(training: &Training) -> bool {
    !training.optimizer.is_second_order() && training.learning_rate > 4.0 * usual_rate(training)
}

pub fn lower_rate(training: &Training) -> Advice {
    let rate = rounded((training.learning_rate / 10.0).min(2.0 * usual_rate(training)));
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
    // Left to converge with no penalty, L-BFGS makes the weights as large as the rows allow.
    let is_unchecked = matches!(training.optimizer, Optimizer::Lbfgs { .. }) && training.weight_decay == 0.0;
    let decay = if is_unchecked { " --weight-decay 0.0001" } else { "" };
    Advice::new("Train for longer", format!("--epochs {}{decay}", training.epochs.saturating_mul(5).max(100)))
}

pub fn restrain(case: &Case) -> Advice {
    let settings = case.model.settings();
    match (&settings.method, case.model.summary().scored_on) {
        (&Method::Linear { ridge, .. }, _) => {
            Advice::new("Hold the weights back", format!("--ridge {}", rounded(10.0 * ridge).max(10.0)))
        }
        (Method::Perceptron { .. }, _) => Advice::new("Use networks that stop at their best", "--model mlp"),
        (_, ScoredOn::Training) if settings.validation.is_some() => Advice::new(
            "Hold some rows out, and stop when their loss no longer falls",
            format!("--validation 0.2 --patience {}", patience(case)),
        ),
        (Method::Mlp(options), _) if !options.keeps_best_epoch() => Advice::new(
            "Stop when the loss on rows held out no longer falls, and average several networks",
            format!("--patience {} --members {}", patience(case), options.members.unwrap_or(0).max(FOLDS)),
        ),
        (Method::Mlp(options), _) if options.recipe == Recipe::Plain => {
            Advice::new("Use the recipe that drops units, decays weights and averages networks", "--recipe auto")
        }
        (Method::Mlp(_), _) => Advice::new("Get more rows, or drop more units in training", "--dropout 0.4"),
    }
}

/// A network that has been mended can memorise too. Unless something stops it in time, it may then score worse.
pub fn add_early_stopping(case: &Case, finding: &mut Finding) {
    let can_hold_out = case.model.settings().validation != Some(0.0) && case.model.summary().rows >= ROWS_TO_SPARE;
    let is_covered = finding.kind == Kind::Overfit || finding.flags.iter().any(|flag| flag == "--recipe");
    if can_hold_out && !is_covered && !case.options().keeps_best_epoch() {
        let patience = patience(case).to_string();
        finding.advice += &format!(", with --patience {patience} so that it stops before it memorises");
        finding.flags.extend(["--patience".to_owned(), patience]);
    }
}

/// In epochs: enough to outlast a plateau of a few hundred steps.
fn patience(case: &Case) -> f64 {
    let Some(Subject { member, .. }) = case.subjects.first() else { return 20.0 };
    rounded(300.0 / member.plan.training.steps_per_epoch(member.training_rows) as f64).clamp(20.0, 100.0)
}

/// Undoes a setting that is known to keep a network from fitting.
pub fn loosen(case: &Case) -> Option<Advice> {
    let (training, options) = (&case.subjects.first()?.member.plan.training, case.options());
    let is_narrow = options.hidden.as_ref().is_some_and(|hidden| hidden.iter().min().is_none_or(|&w| w < NARROW / 2));
    if let Some(advice) = weaker_decay(training) {
        Some(advice)
    } else if training.dropout > 0.5 {
        Some(Advice::new("Drop fewer units", "--dropout 0.1"))
    } else if options.activation == Some(Activation::Identity) {
        Some(Advice::new("Layers with no activation merge into one linear layer; bend them", "--activation relu"))
    } else if is_narrow {
        // Levenberg–Marquardt takes small networks only.
        Some(Advice::new(
            "Use more units",
            if training.optimizer.is_second_order() { "--hidden 16" } else { "--hidden 64,64" },
        ))
    } else {
        has_high_rate(training).then(|| lower_rate(training))
    }
}

/// For a model that fits too little, where nothing says why.
pub fn last_resort(case: &Case) -> Advice {
    match (case.subjects.first(), case.options()) {
        (None, _) => Advice::new("No straight line fits these rows; use a network", "--model mlp"),
        (_, options) if options.recipe == Recipe::Plain => {
            Advice::new("Use the recipe that needs no tuning", "--recipe auto")
        }
        (Some(subject), options) if options.epochs.is_some() || options.optimizer.is_some() => {
            train_longer(&subject.member.plan.training)
        }
        _ => {
            Advice::new("The columns may hold no more than this. Look for others, or keep it simple", "--model linear")
        }
    }
}
