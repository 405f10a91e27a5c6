use lightmlp::ndarray::{Array1, array};
use lightmlp::{Activation, Architecture, Loss, Network};
use lightmlp_report::{Axis, Figure, Plot, Series, number};
use serde_json::json;

use crate::run::Data;
use crate::{Lesson, Result, Seed};

const LOSSES: [(&str, Loss); 2] =
    [("cross-entropy", Loss::BinaryCrossEntropy), ("squared error", Loss::SquaredSigmoid)];

pub fn run(_: Seed) -> Result<Lesson> {
    let (cross_entropy, squared) = (slope(LOSSES[0].1, -6.0)?, slope(LOSSES[1].1, -6.0)?);
    Ok(Lesson::new(json!({"logit": -6.0, "cross_entropy_slope": cross_entropy, "squared_error_slope": squared}))
        .say(format!(
            "A classifier's last sum, the logit, goes through a sigmoid to become a probability. Say the label is 1 and the \
             logit is −6: the network is sure, and wrong. Cross-entropy has a slope of {} there, and squared error one of \
             {}, which is {} times less.",
            format!("{cross_entropy:.4}").replace('-', "−"), number(squared), number(cross_entropy / squared)
        ))
        .say(
            "Squared error's slope carries the sigmoid's own as a factor, and that dies away at both ends. The logarithm in \
             cross-entropy cancels the factor and leaves probability minus label, so the worst mistakes get the hardest push.",
        )
        .show("full", plot("Slope of the loss, for label 1", Axis::linear("slope in the logit"))?)
        .show("zoomed", plot("Zoomed in on small slopes", Axis::linear("slope in the logit").range(-0.16, 0.005))?))
}

/// The engine's gradient for a network that is nothing but a bias.
fn slope(loss: Loss, logit: f64) -> Result<f64> {
    let network = Network::from_parameters(Architecture::new(&[1, 1], Activation::Identity, loss), &[0.0, logit])?;
    Ok(network.gradient(&Data::new(array![[0.0]], [1.0]).set()?)?.1.biases(0)[0])
}

fn plot(title: &str, y: Axis) -> Result<Figure> {
    let mut plot = Plot::new(title, Axis::linear("logit"), y);
    for (name, loss) in LOSSES {
        let points = Array1::linspace(-8.0, 8.0, 161).into_iter().map(|logit| Ok((logit, slope(loss, logit)?)));
        plot = plot.with(Series::line(name, points.collect::<Result<Vec<_>>>()?));
    }
    Ok(plot.with(Series::vertical("logit −6", -6.0)).draw())
}
