//! Training, and the layers.

use lightmlp::classical::Perceptron;
use lightmlp::ensemble::Member;

use super::MOST_SERIES;
use crate::{Axis, Figure, Plot, Series};

pub fn losses(index: usize, member: &Member) -> Figure {
    let curve = &member.curve;
    let series = |name, losses: &[f32]| {
        let points = curve.epochs.iter().zip(losses).map(|(&epoch, &loss)| (epoch as f64, f64::from(loss)));
        if losses.len() == 1 { Series::large_points(name, points) } else { Series::line(name, points) }
    };
    let plot = Plot::new(&format!("Network {}", index + 1), Axis::linear("epoch"), Axis::log("loss"))
        .with(series("training", &curve.training));
    if curve.validation.is_empty() {
        return plot.draw();
    }
    let kept = Series::vertical("kept", member.kept_epoch as f64);
    plot.with(series("validation", &curve.validation).dashed()).with(kept).draw()
}

pub fn mistakes(perceptron: &Perceptron) -> Figure {
    let mistakes = Series::curve("", perceptron.mistakes().iter().map(|&count| count as f64));
    Plot::new("Mistakes in training", Axis::linear("epoch"), Axis::linear("mistakes")).with(mistakes).draw()
}

/// The histograms of evenly spaced layers, from the first to the last.
pub fn activations(layers: &[Vec<(f64, f64)>]) -> Figure {
    let shown = layers.len().min(MOST_SERIES);
    let series = (0..shown).map(|step| {
        let layer = step * (layers.len() - 1) / (shown - 1).max(1);
        let (name, bins) = (format!("layer {}", layer + 1), layers[layer].iter().copied().filter(|bin| bin.1 > 0.0));
        if bins.clone().count() == 1 { Series::large_points(&name, bins) } else { Series::line(&name, bins) }
    });
    Plot::new("Activations by layer", Axis::linear("a unit's output"), Axis::log("share of outputs"))
        .with_all(series)
        .draw()
}

pub fn gradients(lengths: &[f64]) -> Figure {
    let points = || (1..).map(f64::from).zip(lengths.iter().copied());
    // Only a fall by orders of magnitude matters, so a small one must look small.
    let high = lengths.iter().copied().fold(0.0, f64::max);
    let low = lengths.iter().copied().filter(|&length| length > 0.0).fold(high / 100.0, f64::min);
    let y = Axis::log("length of the gradient").range(low / 2.0, 2.0 * high);
    Plot::new("Gradient by layer", Axis::linear("layer (the last is the output)"), y)
        .with(Series::line("", points()).colour(0))
        .with(Series::points("", points()).colour(0))
        .draw()
}
