use lightmlp::Activation::{Sigmoid, Tanh};
use lightmlp::analysis::derivatives;
use lightmlp::classical::PerceptronRule;
use lightmlp_report::{Axis, Plot, Series};
use serde_json::json;

use crate::draw::{UNIT_SQUARE, classes, function};
use crate::run::Data;
use crate::{Lesson, Result, Seed, reference};

const EPOCHS: usize = 30;
const GATES: [(&str, [usize; 4]); 3] = [("AND", [0, 0, 0, 1]), ("OR", [0, 1, 1, 1]), ("XOR", [0, 1, 1, 0])];

pub fn run(seed: Seed) -> Result<Lesson> {
    let x = reference::data("xor").x;
    let rule = PerceptronRule { epochs: EPOCHS, shuffle: seed.0, average: false, ..Default::default() };
    let mut mistakes = Plot::new("The rule at work", Axis::linear("epoch"), Axis::linear("mistakes in the epoch"));
    let (mut results, mut outcomes, mut planes) = (json!({}), Vec::new(), Vec::new());
    for (gate, labels) in GATES {
        let model = rule.fit(x.view(), &labels, None)?;
        let (epochs, last) = (model.mistakes().len(), model.mistakes().last());
        results[gate.to_lowercase()] = json!({"converged": model.converged(), "epochs": epochs, "last_mistakes": last});
        outcomes.push(match model.converged() {
            true => format!("makes no mistake on {gate} in epoch {epochs}"),
            false => format!("is still wrong on {gate} after {epochs} epochs"),
        });
        mistakes = mistakes.with(Series::curve(gate, model.mistakes().iter().map(|&count| count as f64)));
        // Scores at the corners are whole numbers, so the line at ½ splits them as the step at 0 does.
        let line = UNIT_SQUARE.field(|x| model.scores(x))?;
        let plot = UNIT_SQUARE.plot(&format!("{gate}, after {epochs} epochs")).contour("w·x + b = ½", &line, 0.5);
        let data = Data::new(x.clone(), labels.map(|label| label as f64));
        planes.push((gate.to_lowercase(), plot.with_all(classes(&data)).draw()));
    }

    let range = (-5.0, 5.0);
    let values = Plot::new("Three activations", Axis::linear("weighted sum"), Axis::linear("output"))
        .with(function("step", range, |a| f64::from(a > 0.0)))
        .with(function("sigmoid", range, |a| derivatives(Sigmoid, a).value))
        .with(function("tanh", range, |a| derivatives(Tanh, a).value));
    let slopes = Plot::new("Their slopes", Axis::linear("weighted sum"), Axis::linear("slope"))
        .with(function("step", range, |_| 0.0))
        .with(function("sigmoid", range, |a| derivatives(Sigmoid, a).slope))
        .with(function("tanh", range, |a| derivatives(Tanh, a).slope));
    Ok(Lesson::new(results)
        .say(format!(
            "A perceptron answers 1 when a weighted sum of its inputs, w·x + b, is above zero. After each wrong answer \
             its rule moves the weights towards the right one. Here it {}, {}, and {}. The sums at \
             the corners are whole numbers, so the plots draw the line at ½, half way between no and yes.",
            outcomes[0], outcomes[1], outcomes[2]
        ))
        .say(
            "More epochs would not help: one unit draws one straight line, and none has XOR's two classes on opposite \
             sides. That takes a second layer, and a way to tell the first what to change. The step cannot, since its \
             slope is zero wherever it has one. The sigmoid and tanh have much the same shape, and a slope to follow.",
        )
        .show_all(planes)
        .show("mistakes", mistakes.draw())
        .show("activations", values.draw())
        .show("slopes", slopes.draw()))
}
