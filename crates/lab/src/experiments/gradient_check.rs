use lightmlp::analysis::{TensorCheck, check_gradient};
use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::{Value, json};

use crate::draw::pairs;
use crate::measure::{highest, norm};
use crate::{Lesson, Result, Seed, reference};

const EPSILON: f64 = 1e-6;
const BLOCKS: [&str; 4] = ["W1", "b1", "W2", "b2"];

pub fn run(seed: Seed) -> Result<Lesson> {
    let (network, xor) = (reference::gradient_point(seed)?, reference::data("xor"));
    let data = xor.set()?;
    let worst = |checks: &[TensorCheck]| highest(checks.iter().map(TensorCheck::relative_error));
    let checks = check_gradient(&network, &data, EPSILON)?;
    let blocks = || BLOCKS.into_iter().zip(&checks);
    let errors: Value = blocks().map(|(name, check)| (name, check.relative_error())).collect();

    let agreement =
        Plot::new("Two ways to one gradient", Axis::linear("backpropagation"), Axis::linear("central difference"))
            .with_all(
                blocks().map(|(name, check)| Series::points(name, pairs(&check.backpropagated, &check.differenced))),
            );
    let steps = (1..=12).map(|power| 0.1_f64.powi(power));
    let sweep =
        steps.map(|step| Ok((step, worst(&check_gradient(&network, &data, step)?)))).collect::<Result<Vec<_>>>()?;
    let sweep = Plot::new("Choosing ε", Axis::log("ε"), Axis::log("largest relative error"))
        .with(Series::line("", sweep))
        .with(Series::vertical("the ε of the table", EPSILON));
    Ok(Lesson::new(json!({"loss": network.loss(&data)?, "relative_error": errors, "largest_relative_error": worst(&checks)}))
        .say(format!(
            "Backpropagation gets every slope from one pass backwards through the chain rule. To test it, nudge each of \
             this 2-3-1 network's {} parameters up and down by ε = {}, and divide the change in its loss on XOR by 2ε. The \
             two answers have a relative error of at most {}.",
            network.parameter_count(), number(EPSILON), number(worst(&checks))
        ))
        .say(
            "What is left is the fault of the differences: a long step feels the curve of the loss, and a short one drowns in \
             rounding. They also cost two passes for each parameter, which is why they serve only as a check.",
        )
        .table(
            &["block", "parameters", "gradient's length", "relative error"],
            blocks().map(|(name, check)| {
                let numbers = [check.backpropagated.len() as f64, norm(&check.backpropagated), check.relative_error()];
                [name.to_owned()].into_iter().chain(numbers.map(number)).collect()
            }),
        )
        .show("agreement", agreement.draw())
        .show("epsilon", sweep.draw()))
}
