use lightmlp::analysis::{Hessian, derivatives, hidden_layers};
use lightmlp::toy::Toy;
use lightmlp::{Activation, Network, Training};
use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::json;

use crate::draw::{function, loss_curves, loss_plot, numbered};
use crate::measure::{lowest, median, norm};
use crate::run::{Data, Fit, classifier};
use crate::{Lesson, Result, Seed};

const EDGE: f64 = 3.7;
/// The least input that the stuck unit gets on any row.
const PUSH: f64 = 10.0;
const STARTS: u64 = 7;
const NEAR_ZERO: f64 = 1e-5;
const DEEP: [usize; 10] = [2, 8, 8, 8, 8, 8, 8, 8, 8, 1];

pub fn run(seed: Seed) -> Result<Lesson> {
    let rings = Toy::Circles.sample(Some(120), None, 0)?;
    let data = Data::new(2.0 * rings.x, rings.labels.into_iter().map(|label| label as f64));
    let (architecture, training) = (classifier(&[2, 3, 1], Activation::Sigmoid), Training::descent(3.0, 2000));
    let free = (0..STARTS).map(|index| seed.start(&architecture, 1.0, index)).collect::<Result<Vec<_>>>()?;
    let stuck = free.iter().map(|start| saturate(start, &data)).collect::<Result<Vec<_>>>()?;
    let [free, stuck] = [Case::new(free, &data, &training)?, Case::new(stuck, &data, &training)?];

    let by_layer = |activation| -> Result<Vec<f64>> {
        let gradient = seed.start(&classifier(&DEEP, activation), 1.0, 0)?.gradient(&data.set()?)?.1;
        Ok((0..DEEP.len() - 1).map(|layer| norm(gradient.weights(layer))).collect())
    };
    let (sigmoid, tanh) = (by_layer(Activation::Sigmoid)?, by_layer(Activation::Tanh)?);
    let slope = |a| derivatives(Activation::Sigmoid, a).slope;

    let tails = Plot::new("The sigmoid's slope", Axis::linear("the unit's input"), Axis::linear("slope"))
        .with(function("", (-8.0, 8.0), slope))
        .with_all([Series::vertical("±3.7", -EDGE), Series::vertical("", EDGE)]);
    let curves = loss_plot(&format!("{STARTS} starts, both ways"))
        .with_all(loss_curves("all units free", &free.fits, 0))
        .with_all(loss_curves("one saturated", &stuck.fits, 1));
    let spectra =
        Plot::new("The Hessian at the first start", Axis::linear("in rising order"), Axis::log("size of eigenvalue"))
            .with_all([numbered("all units free", free.sizes.clone()), numbered("one saturated", stuck.sizes.clone())]);
    let layers =
        Plot::new("Gradients in a deep network", Axis::linear("layer, from the input"), Axis::log("gradient's length"))
            .with_all([Series::curve("sigmoid", sigmoid.clone()), Series::curve("tanh", tanh.clone())]);
    let summary = |case: &Case| json!({"unit_gradient": case.gradient, "near_zero_eigenvalues": case.level(), "median_loss": case.loss()});
    Ok(Lesson::new(json!({
        "slope_at_3.7": slope(EDGE), "free": summary(&free), "saturated": summary(&stuck),
        "gradient_by_layer": {"sigmoid": sigmoid, "tanh": tanh},
    }))
    .say(format!(
        "A sigmoid's slope is ¼ at best, {} at ±{EDGE}, and dwindles beyond. Here a 2-3-1 network must enclose a ring, which \
         takes all three units. Raise one unit's bias until its input is at least {PUSH} on every row, and the gradient of \
         its incoming weights drops from {} to {}. The Hessian's eigenvalues within {} of zero go from {} to {}: directions \
         in which the loss is level. The median final loss is {}, against {} with all units free.",
        number(slope(EDGE)), number(free.gradient), number(stuck.gradient), number(NEAR_ZERO), free.level(), stuck.level(),
        number(stuck.loss()), number(free.loss())
    ))
    .say(format!(
        "Depth does the same harm with no unit saturated, because each layer multiplies the gradient by another small slope. \
         In a fresh sigmoid network of depth {}, the last layer's gradient is {} times the first's. With tanh the ratio is {}.",
        sigmoid.len(), number(sigmoid[sigmoid.len() - 1] / sigmoid[0]), number(tanh[tanh.len() - 1] / tanh[0])
    ))
    .show("slope", tails.draw())
    .show("loss", curves.draw())
    .show("spectra", spectra.draw())
    .show("depth", layers.draw()))
}

fn saturate(start: &Network<f64>, data: &Data) -> Result<Network<f64>> {
    let mut network = start.clone();
    network.biases_mut(0)[0] += PUSH - lowest(hidden_layers(start, data.x.view())?[0].sums.column(0).to_vec());
    Ok(network)
}

/// Fits from several starts, and measurements at the first of them.
struct Case {
    fits: Vec<Fit>,
    /// The length of the gradient in the first unit's incoming weights.
    gradient: f64,
    /// The sizes of the Hessian's eigenvalues, smallest first.
    sizes: Vec<f64>,
}

impl Case {
    fn new(starts: Vec<Network<f64>>, data: &Data, training: &Training) -> Result<Self> {
        let gradient = norm(starts[0].gradient(&data.set()?)?.1.weights(0).column(0));
        let mut sizes =
            Vec::from_iter(Hessian::new(&starts[0], &data.set()?, 0.0)?.spectrum()?.into_iter().map(f64::abs));
        sizes.sort_by(f64::total_cmp);
        Ok(Self {
            fits: starts.into_iter().map(|start| data.fit(start, training)).collect::<Result<_>>()?,
            gradient,
            sizes,
        })
    }

    fn level(&self) -> usize {
        self.sizes.partition_point(|&size| size < NEAR_ZERO)
    }

    fn loss(&self) -> f64 {
        median(self.fits.iter().map(|fit| fit.loss))
    }
}
