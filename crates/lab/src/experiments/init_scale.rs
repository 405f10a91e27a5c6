use lightmlp::analysis::hidden_layers;
use lightmlp::{Network, Training};
use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::{Value, json};

use crate::draw::{loss_curve, loss_plot, pairs};
use crate::measure::{lowest, median, percent};
use crate::run::Data;
use crate::{Lesson, Result, Seed, reference};

const SCALES: [f64; 8] = [0.1, 0.3, 1.0, 2.0, 5.0, 10.0, 30.0, 100.0];
const STARTS: u64 = 9;

pub fn run(seed: Seed) -> Result<Lesson> {
    let (small, large) = (reference::run("init_scale_1", seed)?, reference::run("init_scale_5", seed)?);
    let data = &small.train;
    let (fits, shares) =
        ([small.fit()?, large.fit()?], [saturated(&small.start, data)?, saturated(&large.start, data)?]);
    let early = fits.each_ref().map(|fit| fit.history.training[500]);

    let training = Training { epochs: 2000, ..small.training.clone() };
    let (mut ends, mut medians, mut saturations) = (Vec::new(), Vec::new(), Vec::new());
    for scale in SCALES {
        let (mut losses, mut shares) = (Vec::new(), Vec::new());
        for index in 1..=STARTS {
            let start = seed.start(small.start.architecture(), scale, index)?;
            shares.push(saturated(&start, data)?);
            losses.push(data.fit(start, &training)?.loss);
        }
        ends.extend(losses.iter().map(|&loss| (scale, loss)));
        medians.push(median(losses));
        saturations.push(median(shares));
    }
    let best = lowest(medians.clone());
    let mut beyond_best = pairs(&SCALES, &medians).into_iter().skip_while(|&(_, loss)| loss > best);
    let harm = beyond_best.find(|&(_, loss)| loss > 2.0 * best).map(|(scale, _)| scale);
    let sweep: Value = (0..SCALES.len())
        .map(|at| json!({"scale": SCALES[at], "median_loss": medians[at], "saturated": saturations[at]}))
        .collect();

    let curves = loss_plot("One start at two scales")
        .with(loss_curve("scale 1", &fits[0]))
        .with(loss_curve("scale 5", &fits[1]));
    let losses = Plot::new(&format!("Loss after {} steps", training.epochs), Axis::log("scale"), Axis::log("loss"))
        .with(Series::points("one start", ends).faint())
        .with(Series::line("median", pairs(&SCALES, &medians)));
    let flat =
        Plot::new("Saturation before training", Axis::log("scale"), Axis::linear("median share of hidden outputs"))
            .with(Series::line("", pairs(&SCALES, &saturations)));
    let summary = |at: usize| json!({"saturated": shares[at], "loss_after_500": early[at], "loss": fits[at].loss});
    Ok(Lesson::new(json!({"1": summary(0), "5": summary(1), "sweep": sweep, "harm_begins_at": harm}))
        .say(format!(
            "Starting weights are drawn with deviation scale/√inputs. Large ones push tanh onto its flat tails, where its slope \
             is under a tenth of the steepest: that is so for {} of this 2-4-1 network's hidden outputs at scale 1, and {} \
             at scale 5. One would expect that to slow learning, {}: after 500 steps the loss is {} at scale 1 and {} at 5.",
            percent(shares[0]), percent(shares[1]),
            if early[1] < early[0] { "yet here it does not" } else { "and here it does" },
            number(early[0]), number(early[1])
        ))
        .say(format!(
            "One start proves little, so the sweep tries {STARTS} at each scale. Small weights leave the network nearly linear, \
             and it must grow out of that before it can bend. The best median loss is {}, and {}.",
            number(best),
            harm.map_or("no larger scale doubles it".to_owned(), |scale| format!("the first larger scale to double it is {scale}"))
        ))
        .show("loss", curves.draw())
        .show("sweep", losses.draw())
        .show("saturation", flat.draw()))
}

fn saturated(network: &Network<f64>, data: &Data) -> Result<f64> {
    Ok(hidden_layers(network, data.x.view())?[0].saturated_share())
}
