use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::json;

use crate::draw::{loss_curve, loss_plot};
use crate::measure::highest;
use crate::{Lesson, Result, Seed, reference};

const EARLY_STEPS: usize = 60;

pub fn run(seed: Seed) -> Result<Lesson> {
    let mut whole = loss_plot("Three learning rates");
    let mut early = Plot::new(&format!("The first {EARLY_STEPS} steps"), Axis::linear("step"), Axis::linear("loss"));
    let (mut results, mut rows, mut rises) = (json!({}), Vec::new(), Vec::new());
    for rate in ["0.05", "0.5", "5"] {
        let fit = reference::run(&format!("learning_rate_{rate}"), seed)?.fit()?;
        let (curve, name) = (&fit.history.training, format!("rate {rate}"));
        let (peak, rise) = (highest(curve.iter().copied()), curve.windows(2).filter(|pair| pair[1] > pair[0]).count());
        results[rate] = json!({"peak_loss": peak, "loss": fit.loss, "steps_uphill": rise});
        rows.push(vec![rate.to_owned(), number(peak), rise.to_string(), number(fit.loss)]);
        rises.push((rise, peak, fit.loss));
        whole = whole.with(loss_curve(&name, &fit));
        early = early.with(Series::line(&name, (0..).map(f64::from).zip(curve[..=EARLY_STEPS].iter().copied())));
    }
    let (slow, (rise, peak, fast)) = (rises[0].2, rises[2]);
    Ok(Lesson::new(results)
        .say(format!(
            "The gradient gives a direction, and the learning rate says how far to go. Here one 2-4-1 start learns XOR three \
             times. At 0.05 the steps are safe and slow, and the loss ends at {}.",
            number(slow)
        ))
        .say(format!(
            "At 5 a step can cross the valley and land higher on the far side. That happens {rise} times, and the loss is {} \
             at its highest and {} at the end. A long step is a gamble: quick if the run settles, but nothing says it must.",
            number(peak), number(fast)
        ))
        .table(&["rate", "highest loss", "steps uphill", "final loss"], rows)
        .show("loss", whole.draw())
        .show("early", early.draw()))
}
