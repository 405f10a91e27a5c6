use lightmlp::analysis::merge_linear_layers;
use lightmlp::classical::LeastSquares;
use lightmlp::toy::Toy;
use lightmlp::{Activation, Architecture, Loss, Network};
use lightmlp_report::{Field, Figure, Shades, number};
use serde_json::json;

use crate::draw::Plane;
use crate::measure::{highest, largest_gap, lowest};
use crate::{Lesson, Result, Seed};

const PLANE: Plane = Plane { x: (-4.0, 4.0), y: (-4.0, 4.0) };

pub fn run(seed: Seed) -> Result<Lesson> {
    let x = Toy::Xor.sample(Some(1000), Some(1.5), seed.nth(0))?.x;
    let network = |activation| seed.any_network(&Architecture::new(&[2, 5, 1], activation, Loss::Squared));
    let (linear, tanh) = (network(Activation::Identity)?, network(Activation::Tanh)?);
    let merged = merge_linear_layers(&linear)?;
    let difference = largest_gap(&linear.predict(x.view())?, &merged.predict(x.view())?);
    let curved = tanh.predict(x.view())?;
    let best_layer = LeastSquares::default().fit(x.view(), curved.view(), None)?;
    let tanh_difference = largest_gap(&curved, &best_layer.predict(x.view())?);

    Ok(Lesson::new(json!({"difference": difference, "tanh_difference": tanh_difference}))
        .say(format!(
            "Without an activation, two layers are (x·W₁ + b₁)·W₂ + b₂, and multiplying that out leaves one layer. A 2-5-1 \
             network of {} parameters and its merged form of {} differ by at most {} on {} points. Depth alone adds nothing.",
            linear.parameter_count(), merged.parameter_count(), number(difference), x.nrows()
        ))
        .say(format!(
            "Keep the weights and put tanh between the layers, and the level lines bend. The best single layer, by least \
             squares, now misses by up to {}.",
            number(tanh_difference)
        ))
        .show("identity", output_map("2-5-1 with no activation", &linear)?)
        .show("merged", output_map("The merged layer", &merged)?)
        .show("tanh", output_map("The same weights with tanh", &tanh)?))
}

fn output_map(title: &str, network: &Network<f64>) -> Result<Figure> {
    let outputs = network.predict(Field::grid(PLANE.x, PLANE.y).view())?;
    let shades = Shades::diverging("output", lowest(outputs.clone()), highest(outputs.clone()));
    Ok(PLANE.plot(title).map(&Field::on_grid(PLANE.x, PLANE.y, outputs), shades).draw())
}
