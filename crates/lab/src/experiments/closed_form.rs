use lightmlp::classical::LeastSquares;
use lightmlp::{Activation, Architecture, Loss, Training};
use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::json;

use crate::draw::{loss_curves, loss_plot, numbered};
use crate::measure::{highest, lowest, norm};
use crate::run::{Fit, classifier};
use crate::{Lesson, Result, Seed, reference};

const STARTS: u64 = 12;

pub fn run(seed: Seed) -> Result<Lesson> {
    let data = reference::data("moons_train");
    let solved = LeastSquares::default().fit(data.x.view(), data.y.view(), None)?;
    let one_step = 0.5 * norm(&(solved.predict(data.x.view())? - &data.y)).powi(2) / data.y.len() as f64;

    let descend = |architecture: Architecture, training: Training| -> Result<Vec<Fit>> {
        (0..STARTS).map(|index| data.fit(seed.start(&architecture, 2.0, index)?, &training)).collect()
    };
    let linear = descend(Architecture::new(&[2, 1], Activation::Identity, Loss::Squared), Training::descent(0.5, 100))?;
    let logistic = descend(classifier(&[2, 1], Activation::Identity), Training::descent(1.0, 1500))?;
    let mlp = descend(classifier(&[2, 3, 1], Activation::Tanh), Training::descent(1.0, 1500))?;
    let losses = |fits: &[Fit]| Vec::from_iter(fits.iter().map(|fit| fit.loss));
    let [linear_ends, logistic_ends, mlp_ends] =
        [&linear, &logistic, &mlp].map(|fits| [lowest(losses(fits)), highest(losses(fits))]);

    let squared = Plot::new(
        "Linear: descent finds what the formula gives",
        Axis::linear("step").range(0.0, 15.0),
        Axis::log("½·error²"),
    )
    .with_all(loss_curves("descent", &linear, 2))
    .with(Series::horizontal("pseudo-inverse", one_step));
    let curves = loss_plot("Logistic model and MLP")
        .with_all(loss_curves("logistic", &logistic, 0))
        .with_all(loss_curves("2-3-1", &mlp, 1));
    let ends = Plot::new("Where each start ends", Axis::linear("start"), Axis::log("final loss"))
        .with(numbered("logistic", losses(&logistic)))
        .with(numbered("2-3-1", losses(&mlp)));
    Ok(Lesson::new(json!({
        "closed_form_loss": one_step,
        "loss_range": {"linear": linear_ends, "logistic": logistic_ends, "mlp": mlp_ends},
    }))
    .say(format!(
        "Set a linear model's gradient to zero and you get linear equations, solved in one step: on two moons, a loss of \
         {}. Put a sigmoid on the output and the formula is gone, but the loss is still one bowl. Descent from {STARTS} \
         starts reaches {} every time, to within {}.",
        number(one_step), number(logistic_ends[0]), number(logistic_ends[1] - logistic_ends[0])
    ))
    .say(format!(
        "An MLP's basis functions have weights of their own, so the unknowns now stand inside the functions as well as in \
         front of them. There is no closed solution and no single bowl. From the same seeds, a 2-3-1 network ends \
         anywhere between {} and {}.",
        number(mlp_ends[0]), number(mlp_ends[1])
    ))
    .show("linear", squared.draw())
    .show("curves", curves.draw())
    .show("ends", ends.draw()))
}
