//! Predictions against the truth.

use lightmlp::Model;
use lightmlp::diagnosis::views::{Agreement, Calibration};
use ndarray::{Array2, ArrayView1};

use super::greatest;
use crate::{Axis, Figure, Matrix, Plot, Series, Shades};

const MOST_CLASSES: usize = 30;
const MOST_TARGETS: usize = 3;

pub fn agreement(model: &Model, agreement: &Agreement) -> Vec<Figure> {
    match agreement {
        Agreement::Classes { confusion: counts, calibration: groups } => {
            let calibration = groups.as_ref().map(|groups| calibration(model.labels(), groups));
            [confusion(model.labels(), counts)].into_iter().chain(calibration).collect()
        }
        Agreement::Numbers { predicted, truth } => {
            let targets = model.target().names().into_iter().enumerate().take(MOST_TARGETS);
            targets.flat_map(|(at, name)| residuals(name, predicted.column(at), truth.column(at))).collect()
        }
    }
}

fn confusion(labels: &[String], counts: &Array2<usize>) -> Figure {
    let sizes: Vec<f64> = counts.rows().into_iter().map(|row| row.sum() as f64).collect();
    let shown = greatest(&sizes, MOST_CLASSES);
    let values = Array2::from_shape_fn((shown.len(), shown.len()), |(a, b)| counts[[shown[a], shown[b]]] as f64);
    let shades = Shades::sequential("rows", 0.0, values.fold(1.0, |most: f64, &count| most.max(count)));
    let title = if shown.len() < labels.len() { "Confusion among the largest classes" } else { "Confusion matrix" };
    let names = || shown.iter().map(|&class| &labels[class]);
    Matrix::new(title, values, shades).rows("true class", names()).columns("predicted class", names()).draw()
}

fn calibration(labels: &[String], Calibration { groups }: &Calibration) -> Figure {
    let stated = if let [_, second] = labels { format!("“{second}”") } else { "the predicted class".to_owned() };
    let axis = |label: &str| Axis::linear(label).range(-0.03, 1.03);
    Plot::new("Calibration", axis(&format!("probability of {stated}")), axis("share that came true"))
        .with(Series::line("perfect", [(0.0, 0.0), (1.0, 1.0)]).grey().dashed())
        .with(Series::line("", groups.iter().copied()).colour(0))
        .with(Series::points("equal groups of rows", groups.iter().copied()).colour(0))
        .draw()
}

fn residuals(name: &str, predicted: ArrayView1<f64>, truth: ArrayView1<f64>) -> [Figure; 2] {
    let pairs = || predicted.iter().copied().zip(truth.iter().copied());
    let ends = [f64::min, f64::max].map(|end| predicted.iter().copied().reduce(end).unwrap_or(0.0));
    let plot = |title: &str, y: &str| Plot::new(title, Axis::linear(&format!("predicted {name}")), Axis::linear(y));
    [
        plot("Predicted and true", &format!("true {name}"))
            .with(Series::points("", pairs()).faint())
            .with(Series::line("perfect", ends.map(|end| (end, end))).ink().dashed()),
        plot("Residuals", "true minus predicted")
            .with(Series::points("", pairs().map(|(ours, theirs)| (ours, theirs - ours))).faint())
            .with(Series::horizontal("perfect", 0.0).ink()),
    ]
    .map(|plot| plot.draw())
}
