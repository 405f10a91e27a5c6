use lightmlp::analysis::{flip_units, permute_units};
use lightmlp::ndarray::{self, stack};
use lightmlp::{Activation, Network};
use lightmlp_report::{Axis, Figure, Matrix, Plot, Series, Shades, number};
use serde_json::json;

use crate::draw::pairs;
use crate::measure::largest_gap;
use crate::run::classifier;
use crate::{Lesson, Result, Seed, reference};

const UNITS: usize = 4;

pub fn run(seed: Seed) -> Result<Lesson> {
    let x = reference::data("moons_test").x;
    let network = seed.any_network(&classifier(&[2, UNITS, 1], Activation::Tanh))?;
    let outputs = network.predict(x.view())?;
    let (orders, signs) = (orders(UNITS), 1 << UNITS);
    let (mut difference, mut twins) = (0.0_f64, Vec::new());
    for order in &orders {
        for mask in 0..signs {
            let flipped = Vec::from_iter((0..UNITS).filter(|unit| mask >> unit & 1 == 1));
            let twin = flip_units(&permute_units(&network, 0, order)?, 0, &flipped)?;
            difference = difference.max(largest_gap(&outputs, &twin.predict(x.view())?));
            if !twins.contains(&twin) {
                twins.push(twin);
            }
        }
    }

    let twin = flip_units(&permute_units(&network, 0, &[3, 2, 1, 0])?, 0, &[0])?;
    let agreement = Plot::new("Their outputs on 90 rows", Axis::linear("the network"), Axis::linear("its twin"))
        .with(Series::points("", pairs(&outputs, &twin.predict(x.view())?)));
    Ok(Lesson::new(json!({"orders": orders.len(), "sign_flips": signs, "networks": twins.len(), "difference": difference}))
        .say(format!(
            "The output adds up its hidden units, and a sum has no order. Move a unit together with its weights in and out, \
             and nothing changes: {UNITS} units have {} orders. Since tanh(−a) = −tanh(a), each unit can also have all its \
             signs flipped, which makes {signs} variants of every order.",
            orders.len()
        ))
        .say(format!(
            "That gives {} different sets of weights, whose outputs differ by at most {}. So a best solution never comes \
             alone, and two fits cannot be compared weight by weight until their units have been paired.",
            twins.len(), number(difference)
        ))
        .show("weights", weights("A 2-4-1 network", &network))
        .show("twin", weights("Reversed, with the new first unit flipped", &twin))
        .show("outputs", agreement.draw()))
}

fn orders(count: usize) -> Vec<Vec<usize>> {
    let Some(last) = count.checked_sub(1) else { return vec![Vec::new()] };
    let insertions = |order: Vec<usize>| (0..count).map(move |at| [&order[..at], &[last], &order[at..]].concat());
    orders(last).into_iter().flat_map(insertions).collect()
}

fn weights(title: &str, network: &Network<f64>) -> Figure {
    let (first, second) = (network.weights(0), network.weights(1));
    let cells = stack![ndarray::Axis(0), first.row(0), first.row(1), network.biases(0), second.column(0)];
    Matrix::new(title, cells.mapv(|weight| (100.0 * weight).round() / 100.0), Shades::diverging("value", -1.0, 1.0))
        .rows("weight", ["input 1", "input 2", "bias", "output"])
        .columns("hidden unit", 1..=UNITS)
        .draw()
}
