use lightmlp::{Activation, Architecture, Network};
use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::json;

use crate::draw::{MOONS, loss_curve, loss_plot};
use crate::measure::lowest;
use crate::run::Run;
use crate::{Lesson, Result, Seed, reference};

pub fn run(seed: Seed) -> Result<Lesson> {
    let run = reference::run("activation_tanh", seed)?;
    let architecture = Architecture { activation: Activation::Sigmoid, ..run.start.architecture().clone() };
    let start = Network::from_parameters(architecture, &run.start.parameters())?;
    let (tanh, relu) = (run.fit()?, reference::run("activation_relu", seed)?.fit()?);
    let sigmoid = Run { start, ..run.clone() }.fit()?;

    let outputs = |network: &Network<f64>| -> Result<Vec<f64>> {
        let mut all = Vec::from_iter(network.activations(run.train.x.view())?.swap_remove(1));
        all.sort_by(f64::total_cmp);
        Ok(all)
    };
    let (of_tanh, of_sigmoid) = (outputs(&tanh.network)?, outputs(&sigmoid.network)?);
    let shares = |name, sorted: &[f64]| {
        Series::line(
            name,
            sorted.iter().zip(1..).map(|(&output, rank)| (output, f64::from(rank) / sorted.len() as f64)),
        )
    };
    let spread =
        Plot::new("What the hidden units put out", Axis::linear("output"), Axis::linear("share of outputs below it"))
            .with(shares("tanh", &of_tanh))
            .with(shares("sigmoid", &of_sigmoid).colour(2));
    let bend = loss_plot("Tanh against ReLU").with(loss_curve("tanh", &tanh)).with(loss_curve("ReLU", &relu));
    let centre = loss_plot("Tanh against sigmoid")
        .with(loss_curve("tanh", &tanh))
        .with(loss_curve("sigmoid", &sigmoid).colour(2));
    Ok(Lesson::new(json!({
        "loss": {"tanh": tanh.loss, "relu": relu.loss, "sigmoid": sigmoid.loss},
        "lowest_output": {"tanh": lowest(of_tanh), "sigmoid": lowest(of_sigmoid)},
    }))
    .say(format!(
        "From one set of starting weights, a 2-8-1 network reaches a loss of {} with tanh and {} with ReLU, max(0, a), in \
         {} steps. The boundaries show the difference: tanh rounds its corners, while ReLU joins straight pieces.",
        number(tanh.loss), number(relu.loss), run.training.epochs
    ))
    .say(format!(
        "Sigmoid units get to {} in the same steps. They can express whatever tanh can, but their steepest slope is a \
         quarter of its, and their outputs are never negative. So each row pushes all the weights into the next unit the \
         same way, and descent has to zigzag.",
        number(sigmoid.loss)
    ))
    .show("tanh-relu", bend.draw())
    .show("tanh", MOONS.decisions("Tanh", &tanh.network, &run.train)?)
    .show("relu", MOONS.decisions("ReLU", &relu.network, &run.train)?)
    .show("tanh-sigmoid", centre.draw())
    .show("outputs", spread.draw()))
}
