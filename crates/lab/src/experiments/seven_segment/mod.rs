mod display;

use lightmlp::ndarray::{Array2, ArrayView1};
use lightmlp::toy::SEGMENTS;
use lightmlp::{Activation, Architecture, Loss, Network, Training};
use lightmlp_report::{Figure, Matrix, Shades};
use serde_json::json;

use crate::draw::{loss_curves, loss_plot};
use crate::measure::{highest, median, percent};
use crate::run::{Data, Fit};
use crate::{Lesson, Result, Seed};
use display::{Broken, Kind};

const STARTS: u64 = 20;
const NAMES: [&str; 7] = ["top", "upper right", "lower right", "bottom", "lower left", "upper left", "middle"];

pub fn run(seed: Seed) -> Result<Lesson> {
    let data = Data { x: Array2::from(SEGMENTS.to_vec()).mapv(f64::from), y: Array2::eye(10) };
    let architecture = Architecture::new(&[7, 18, 10], Activation::Sigmoid, Loss::SquaredSigmoid);
    let train = |scale| -> Result<Vec<Fit>> {
        (0..STARTS)
            .map(|index| data.fit(seed.start(&architecture, scale, index)?, &Training::descent(5.0, 3000)))
            .collect()
    };
    let (small, large) = (train(1.0)?, train(8.0)?);
    let kinds = [Kind::Nearest, Kind::Tied, Kind::Another];
    let [nearest, tied, another] =
        kinds.map(|kind| Vec::from_iter(display::all().into_iter().filter(|it| it.kind == kind)));
    let score = |fits: &[Fit]| -> Result<(usize, f64)> {
        let (mut learned, mut shares) = (0, Vec::new());
        for fit in fits {
            learned += usize::from(read(&fit.network, SEGMENTS)?.into_iter().eq(0..10));
            let right = read_broken(&fit.network, &nearest)?
                .iter()
                .filter(|(broken, reading)| broken.digit == *reading)
                .count();
            shares.push(right as f64 / nearest.len() as f64);
        }
        Ok((learned, median(shares)))
    };
    let (of_small, of_large, network) = (score(&small)?, score(&large)?, &small[0].network);

    let curves = loss_plot(&format!("{STARTS} starts at each scale"))
        .with_all(loss_curves("scale 1", &small, 0))
        .with_all(loss_curves("scale 8", &large, 1));
    let summary = |(learned, share): (usize, f64)| json!({"learned_all": learned, "median_generalisation": share});
    Ok(Lesson::new(json!({
        "starts": STARTS, "nearest": nearest.len(), "tied": tied.len(), "another_digit": another.len(),
        "scale_1": summary(of_small), "scale_8": summary(of_large),
    }))
    .say(format!(
        "To finish, a 7-18-10 sigmoid network learns to read a display: an input per segment, an output per digit, and squared \
         error. From small weights it learns all ten digits in {} of {STARTS} starts. From weights eight times larger it does \
         in {}, since an output that starts sure and wrong gets almost no push from that loss.",
        of_small.0, of_large.0
    ))
    .say(format!(
        "Then one lit segment goes out, which can happen in {} ways. Of those, {} make another digit and {} are just as near \
         to another, so no reader could be sure. On the {} that remain, none of which it has seen, the median network from \
         small weights is right {} of the time. The displays show the first start's readings.",
        display::all().len(), another.len(), tied.len(), nearest.len(), percent(of_small.1)
    ))
    .say(
        "Multiplying the two layers' weights sums up how each segment votes for each digit through the hidden units. It is \
         only a sketch, as it leaves out their activations, but it shows that a digit draws on several segments.",
    )
    .show("loss", curves.draw())
    .show("votes", votes(network))
    .show("nearest", display::draw("Still nearest to their own digit", &read_broken(network, &nearest)?))
    .show("tied", display::draw("As near to another digit", &read_broken(network, &tied)?))
    .show("another", display::draw("Turned into another digit", &read_broken(network, &another)?)))
}

/// The digit with the highest output, for each display.
fn read(network: &Network<f64>, displays: impl IntoIterator<Item = [u8; 7]>) -> Result<Vec<usize>> {
    let outputs = network.predict(Array2::from(Vec::from_iter(displays)).mapv(f64::from).view())?;
    let best = |row: ArrayView1<f64>| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0);
    Ok(outputs.outer_iter().map(best).collect())
}

fn read_broken(network: &Network<f64>, displays: &[Broken]) -> Result<Vec<(Broken, usize)>> {
    Ok(displays.iter().copied().zip(read(network, displays.iter().map(|broken| broken.lit))?).collect())
}

fn votes(network: &Network<f64>) -> Figure {
    let votes = network.weights(0).dot(&network.weights(1)).round();
    let reach = highest(votes.abs());
    Matrix::new("Each segment's votes", votes, Shades::diverging("against the digit, or for it", -reach, reach))
        .rows("segment", NAMES)
        .columns("digit", 0..10)
        .draw()
}
