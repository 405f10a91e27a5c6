use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::json;

use crate::draw::{MOONS, loss_curve, loss_plot};
use crate::measure::percent;
use crate::{Lesson, Result, Seed, reference};

pub fn run(seed: Seed) -> Result<Lesson> {
    let run = reference::run("early_stopping", seed)?;
    let fit = run.fit()?;
    let (validation, accuracy) = (&fit.history.validation, run.test.accuracy(&fit.network)?);
    let (stop, best) = (validation.len(), fit.history.best_epoch.unwrap_or(validation.len()));
    let rule = run.training.early_stopping.expect("this run stops early");

    let marks = [Series::vertical("best step", best as f64), Series::vertical("stop", stop as f64).colour(2)];
    let curves = loss_plot("Both losses")
        .with(loss_curve("training", &fit))
        .with(Series::curve("validation", validation.iter().copied()))
        .with_all(marks.clone());
    let last = (stop.saturating_sub(4 * rule.patience)..stop).map(|at| ((at + 1) as f64, validation[at]));
    let ending = Plot::new("The last steps", Axis::linear("step"), Axis::linear("validation loss"))
        .with(Series::line("", last).colour(1))
        .with_all(marks);
    let reason =
        if stop - best >= rule.patience { "Patience runs out" } else { "Here the limit on steps comes first," };
    Ok(Lesson::new(json!({
        "stopped_after": stop, "best_step": best, "best_validation_loss": validation[best - 1], "test_accuracy": accuracy,
    }))
    .say(format!(
        "The training loss can fall long after a network has stopped getting better at new rows. So this 2-32-1 network \
         learns from only {} rows, and is measured on the others after every step. It stops once {} steps in a row have \
         failed to beat the best validation loss by {}.",
        run.train.y.len(), rule.patience, number(rule.min_delta)
    ))
    .say(format!(
        "{reason} after step {stop}, and the weights go back to those of step {best}, where the validation loss was {}. \
         Those rows helped to choose the weights, so the fair score comes from a third set: {} of the test rows.",
        number(validation[best - 1]), percent(accuracy)
    ))
    .show("loss", curves.draw())
    .show("ending", ending.draw())
    .show("test", MOONS.decisions("The restored network, on test rows", &fit.network, &run.test)?))
}
