use lightmlp::analysis::{Hessian, Terrain};
use lightmlp::classical::pseudo_inverse;
use lightmlp::ndarray::Array1;
use lightmlp::{Activation, Architecture, Loss, Network, Optimizer, Start, Training};
use lightmlp_report::{Axis, Plot, Series, number};
use serde_json::{Value, json};

use crate::draw::{numbered, pairs};
use crate::run::Data;
use crate::{LabError, Lesson, Result, Seed};

const STARTS: u64 = 150;
/// A gradient shorter than this counts as zero.
const TOLERANCE: f64 = 1e-12;

struct Minimum {
    network: Network<f64>,
    loss: f64,
    gradient_norm: f64,
    spectrum: Vec<f64>,
    starts: usize,
}

pub fn run(seed: Seed) -> Result<Lesson> {
    let [data, dense] = [41, 201].map(|count| Data::of_function(3.0, count, |x| (2.0 * x + 0.5).sin()));
    let minima = search(seed, &data)?;
    let [best, second, ..] = &minima[..] else { return Err(LabError::Unlucky("a second minimum")) };

    let mut curves = Plot::new("Two fits that no small change improves", Axis::linear("x"), Axis::linear("y"));
    let mut spectra = Plot::new("The Hessian's eigenvalues", Axis::linear("in rising order"), Axis::log("eigenvalue"));
    for minimum in [best, second] {
        let name = format!("loss {:.5}", minimum.loss);
        curves = curves.with(Series::line(&name, pairs(&dense.x, &minimum.network.predict(dense.x.view())?)));
        spectra = spectra.with(numbered(&name, minimum.spectrum.iter().copied()));
    }
    let summary = |it: &Minimum| json!({"loss": it.loss, "gradient_norm": it.gradient_norm, "smallest_eigenvalue": it.spectrum[0], "starts": it.starts});
    let row = |it: &Minimum| {
        vec![format!("{:.5}", it.loss), it.starts.to_string(), number(it.gradient_norm), number(it.spectrum[0])]
    };
    Ok(Lesson::new(json!({"starts": STARTS, "minima": minima.iter().map(summary).collect::<Value>()}))
        .say(
            "Not every valley is a copy of another. A 1-2-1 network has too few units for this sine wave, and must choose \
             which part to fit. A point is a strict minimum when the gradient is zero and the loss curves upwards in every \
             direction, which is to say that every eigenvalue of the Hessian is positive.",
        )
        .say(format!(
            "Of {STARTS} starts, {} ended at such a point, with {} different losses (half the mean squared error). The two \
             lowest are {:.5} and {:.5}. No small step leads out of the worse one, however long descent runs; it takes \
             another start, or more units. The remaining starts had not come to rest.",
            minima.iter().map(|minimum| minimum.starts).sum::<usize>(), minima.len(), best.loss, second.loss
        ))
        .table(&["loss", "starts", "gradient's length", "smallest eigenvalue"], minima.iter().map(row))
        .show("fits", curves.with(Series::points("sin(2x + 0.5)", pairs(&data.x, &data.y)).ink()).draw())
        .show("spectra", spectra.draw()))
}

/// The distinct strict minima that the starts lead to, lowest first.
fn search(seed: Seed, data: &Data) -> Result<Vec<Minimum>> {
    let architecture = Architecture::new(&[1, 2, 1], Activation::Tanh, Loss::Squared);
    let training = Training { optimizer: Optimizer::LBFGS, epochs: 300, ..Training::default() };
    let mut minima: Vec<Minimum> = Vec::new();
    for index in 0..STARTS {
        // Steep units with scattered biases, so that the starts look at different parts of the wave.
        let start =
            Network::new(architecture.clone(), Start::QuietOutput { scale: 3.0, biases: 4.0 }, seed.nth(index))?;
        let near = data.fit(start, &training)?.network;
        let Some(found) = settle(near, data)? else { continue };
        match minima.iter_mut().find(|known| (known.loss - found.loss).abs() < 1e-9) {
            Some(known) => known.starts += 1,
            None => minima.push(found),
        }
    }
    minima.sort_by(|a, b| a.loss.total_cmp(&b.loss));
    Ok(minima)
}

/// Newton's steps take the gradient down to rounding. `None` where the weights are still drifting, or it is no minimum.
fn settle(mut network: Network<f64>, data: &Data) -> Result<Option<Minimum>> {
    let set = data.set()?;
    for _ in 0..5 {
        let hessian = Hessian::new(&network, &set, 0.0)?;
        let curvature = hessian.curvature(TOLERANCE)?;
        if curvature.terrain == Terrain::Minimum {
            let (loss, spectrum) = (network.loss(&set)?, hessian.spectrum()?);
            return Ok(Some(Minimum { network, loss, gradient_norm: curvature.gradient_norm, spectrum, starts: 1 }));
        }
        let step = pseudo_inverse(hessian.matrix()?.view())?.dot(&Array1::from(hessian.gradient()?));
        network.set_parameters(&(Array1::from(network.parameters()) - step).to_vec())?;
    }
    Ok(None)
}
