use lightmlp_report::{Field, Series, Shades, number};
use serde_json::json;

use crate::draw::{MOONS, loss_curve, loss_plot, pairs};
use crate::measure::percent;
use crate::{Lesson, Result, Seed, reference};

pub fn run(seed: Seed) -> Result<Lesson> {
    let run = reference::run("moons", seed)?;
    let fit = run.fit()?;
    let (train, test) = (run.train.accuracy(&fit.network)?, run.test.accuracy(&fit.network)?);

    let x = &run.train.x;
    let hidden = fit.network.activations(Field::grid(MOONS.x, MOONS.y).view())?.swap_remove(1);
    let units = hidden.columns().into_iter().zip(fit.network.weights(1)).zip(1..).map(|((outputs, &weight), unit)| {
        let field = Field::on_grid(MOONS.x, MOONS.y, outputs.iter().copied());
        let plot = MOONS.plot(&format!("Unit {unit}, with output weight {}", number(weight)));
        let plot = plot.map(&field, Shades::diverging("the unit's output", -1.0, 1.0));
        (
            format!("unit-{unit}"),
            plot.with(Series::points("training rows", pairs(x.column(0), x.column(1))).grey()).draw(),
        )
    });
    Ok(Lesson::new(json!({"train_accuracy": train, "test_accuracy": test, "loss": fit.loss}))
        .say(format!(
            "Two noisy half moons need a boundary that winds between them. After {} steps a 2-6-1 network is right on {} of \
             its {} training rows, and on {} of {} test rows that it never saw.",
            run.training.epochs, percent(train), run.train.y.len(), percent(test), run.test.y.len()
        ))
        .say(
            "Each hidden unit is only a soft, straight edge, and the output is a logistic model on those six. They are basis \
             functions as before, except that nobody placed them: descent turned and moved each to where it helps.",
        )
        .show("train", MOONS.decisions("Training rows", &fit.network, &run.train)?)
        .show("test", MOONS.decisions("Test rows", &fit.network, &run.test)?)
        .show("loss", loss_plot("Training").with(loss_curve("", &fit)).draw())
        .show_all(units))
}
