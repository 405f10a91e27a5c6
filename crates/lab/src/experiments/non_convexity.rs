use lightmlp::analysis::{align, between, loss_along_line, loss_over_plane, permute_units};
use lightmlp::ndarray::Array1;
use lightmlp::{Activation, Network, Training};
use lightmlp_report::{Axis, Field, Figure, Plot, Series, Shades, number};
use serde_json::json;

use crate::draw::pairs;
use crate::measure::{highest, largest_gap, lowest};
use crate::run::{Data, classifier};
use crate::{Lesson, Result, Seed, reference};

/// Odd, so that one lies at the midpoint.
const POINTS: usize = 61;

pub fn run(seed: Seed) -> Result<Lesson> {
    let run = reference::run("moons", seed)?;
    let (network, data) = (run.fit()?.network, &run.train);
    let twin = permute_units(&network, 0, &[1, 0, 2, 3, 4, 5])?;
    let middle = between(&network, &twin, 0.5)?.activations(data.x.view())?.swap_remove(1);
    let unit_gap = largest_gap(middle.column(0), middle.column(1));
    let swapped = Line::new(&network, &twin, data)?;
    let aligned = Line::new(&network, &align(&network, &twin, data.x.view())?.network, data)?;

    let start = seed.start(&classifier(&[2, 1], Activation::Identity), 1.0, 0)?;
    let logistic = data.fit(start.clone(), &Training::descent(1.0, 500))?.network;
    let convex = Line::new(&logistic, &start, data)?;

    let (ends, midpoint) = (swapped.losses[0], swapped.losses[POINTS / 2]);
    let to_twin = swapped
        .plot("From a network to its twin")
        .with(Series::line("after aligning", pairs(&aligned.shares, &aligned.losses)));
    Ok(Lesson::new(json!({
        "end_loss": ends, "midpoint_loss": midpoint, "midpoint_unit_difference": unit_gap,
        "height_above_chord": {"swapped": swapped.height(), "aligned": aligned.height(), "linear": convex.height()},
    }))
    .say(format!(
        "A loss is convex if, between any two sets of weights, it never rises above the straight chord. A logistic model's \
         is. Now swap two hidden units of the trained moons network: the twin has the same loss, {}. Half way between \
         them both units have become their average, differing by {}, so the network is a unit short. The loss there is {}.",
        number(ends), number(unit_gap), number(midpoint)
    ))
    .say(format!(
        "That one hill proves that an MLP's loss is not convex. But it is a hill between copies of one solution. Pair the \
         units by what they do before drawing the line, and its height above the chord goes from {} to {}.",
        number(swapped.height()), number(aligned.height())
    ))
    .show("linear", convex.plot("A logistic model, from its fit to its start").draw())
    .show("twin", to_twin.draw())
    .show("plane", plane(&network, &twin, &run.start, data)?))
}

struct Line {
    shares: Vec<f64>,
    losses: Vec<f64>,
}

impl Line {
    fn new(from: &Network<f64>, to: &Network<f64>, data: &Data) -> Result<Self> {
        let shares = Array1::linspace(0.0, 1.0, POINTS).to_vec();
        Ok(Self { losses: loss_along_line(from, to, &shares, &data.set()?)?, shares })
    }

    fn chord(&self, share: f64) -> f64 {
        self.losses[0] + share * (self.losses[POINTS - 1] - self.losses[0])
    }

    fn height(&self) -> f64 {
        highest(self.shares.iter().zip(&self.losses).map(|(&share, loss)| loss - self.chord(share)))
    }

    fn plot(&self, title: &str) -> Plot {
        Plot::new(title, Axis::linear("share of the way"), Axis::linear("loss"))
            .with(Series::line("loss", pairs(&self.shares, &self.losses)))
            .with(Series::line("chord", [0.0, 1.0].map(|share| (share, self.chord(share)))).ink().dashed())
    }
}

fn plane(network: &Network<f64>, twin: &Network<f64>, start: &Network<f64>, data: &Data) -> Result<Figure> {
    let (x, y) = ((-0.4, 1.4), (-0.6, 1.2));
    let [us, vs] = [x, y].map(|(low, high)| Array1::linspace(low, high, 46).to_vec());
    let losses = loss_over_plane(network, (twin, &us), (start, &vs), &data.set()?)?.log10();
    let shades = Shades::sequential("log₁₀ of the loss", lowest(losses.clone()), highest(losses.clone()));
    let places = [("network", (0.0, 0.0)), ("twin", (1.0, 0.0)), ("start", (0.0, 1.0))];
    Ok(Plot::new(
        "A plane through both, and the start",
        Axis::linear("towards the twin"),
        Axis::linear("towards the start"),
    )
    .map(&Field::new(x, y, losses), shades)
    .with_all(places.map(|(name, place)| Series::large_points(name, [place])))
    .draw())
}
