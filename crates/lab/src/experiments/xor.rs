use lightmlp::Network;
use lightmlp_report::{Axis, Figure, Plot, number};
use serde_json::json;

use crate::draw::{Plane, UNIT_SQUARE, loss_curve, loss_curves, loss_plot, probabilities};
use crate::run::Data;
use crate::{Lesson, Result, Seed, reference};

const STARTS: u64 = 40;

pub fn run(seed: Seed) -> Result<Lesson> {
    let run = reference::run("xor", seed)?;
    let (fit, xor) = (run.fit()?, &run.train);
    let correct = xor.correct(&fit.network.predict(xor.x.view())?);
    let (mut solved, mut stuck) = (Vec::new(), Vec::new());
    for index in 1..=STARTS {
        let other = xor.fit(seed.start(run.start.architecture(), 1.0, index)?, &run.training)?;
        if xor.accuracy(&other.network)? == 1.0 { &mut solved } else { &mut stuck }.push(other);
    }

    let verdict = match correct {
        4 => {
            "Two rows of one class land almost on the same spot, and a straight line, which is all that the output unit \
              can draw, now parts the classes."
        }
        _ => "This start was unlucky: it ended with rows of both classes in one place, where no line can part them.",
    };
    let starts = loss_plot(&format!("{STARTS} other starts"))
        .with_all(loss_curves("all four right", &solved, 0))
        .with_all(loss_curves("stuck", &stuck, 1));
    Ok(Lesson::new(json!({"correct": correct, "loss": fit.loss, "starts": STARTS, "successes": solved.len()}))
        .say(format!(
            "A 2-2-1 network gets {correct} of XOR's 4 rows after {} steps, at a loss of {}. To see how, plot each row by the \
             outputs of the two hidden units in place of its inputs. {verdict}",
            run.training.epochs, number(fit.loss)
        ))
        .say(format!(
            "Two units are the fewest that can do it, and they leave no room for bad luck: {} of {STARTS} other starts got \
             all four rows right.",
            solved.len()
        ))
        .show("loss", loss_plot("Training").with(loss_curve("", &fit)).draw())
        .show("inputs", UNIT_SQUARE.decisions("The input plane", &fit.network, xor)?)
        .show("hidden", hidden_plane(&fit.network, xor)?)
        .show("starts", starts.draw()))
}

fn hidden_plane(network: &Network<f64>, xor: &Data) -> Result<Figure> {
    let architecture = network.architecture();
    let last_layer = [(network.weights(1).to_owned(), network.biases(1).to_owned())];
    let output_unit = Network::from_layers(architecture.activation, architecture.loss, &last_layer)?;
    let field = Plane { x: (-1.2, 1.2), y: (-1.2, 1.2) }.field(|hidden| output_unit.predict(hidden))?;
    let moved = Data { x: network.activations(xor.x.view())?.swap_remove(1), y: xor.y.clone() };
    let plot = Plot::new("The hidden plane", Axis::linear("hidden unit 1"), Axis::linear("hidden unit 2"));
    Ok(probabilities(plot, &field, &moved))
}
