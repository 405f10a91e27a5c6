//! Maps over the plane of a model's two inputs.

use lightmlp::Model;
use lightmlp::diagnosis::views::{Plane, UnitMap};
use ndarray::Array2;

use super::{MOST_SERIES, greatest};
use crate::{Axis, Field, Figure, Plot, Series, Shades};

/// A map of the prediction, under the rows. Of many classes, those with the most rows are drawn.
pub fn decisions(model: &Model, plane: &Plane) -> Figure {
    let (labels, field) = (model.labels(), |values: &Array2<f64>| Field::new(plane.x, plane.y, values.clone()));
    let rows_of = |class: Option<usize>| {
        plane
            .rows
            .iter()
            .filter(move |row| class.is_none_or(|class| row.2 == Some(class as f64)))
            .map(|row| (row.0, row.1))
    };
    let markers = if plane.rows.len() < 10 { Series::large_points } else { Series::points };
    let sizes: Vec<f64> = (0..labels.len()).map(|class| rows_of(Some(class)).count() as f64).collect();
    let shown = greatest(&sizes, MOST_SERIES);

    let title = match labels.len() {
        0 => "The prediction",
        classes if classes > shown.len() => "The decision, for the largest classes",
        _ => "The decision",
    };
    let plot = axes(model, title);
    let plot = match labels {
        [] => {
            let (low, high) = extent(&plane.outputs[0]);
            let shades = Shades::sequential(&format!("predicted {}", model.target().names()[0]), low, high);
            return plot
                .map(&field(&plane.outputs[0]), shades)
                .with(markers("rows", rows_of(None)).grey().faint())
                .draw();
        }
        [_, second] if model.predictor().gives_probabilities() => {
            let (chance, label) = (field(&plane.outputs[1]), format!("probability of “{second}”"));
            plot.map(&chance, Shades::diverging(&label, 0.0, 1.0)).contour("probability ½", &chance, 0.5)
        }
        _ => {
            // The classes that are not drawn still take their ground, and leave it white.
            let others =
                (0..labels.len()).filter(|class| !shown.contains(class)).map(|class| field(&plane.outputs[class]));
            plot.regions(
                &Vec::from_iter(shown.iter().map(|&class| field(&plane.outputs[class]))),
                &Vec::from_iter(others),
            )
        }
    };
    plot.with_all(
        shown.iter().enumerate().map(|(colour, &class)| markers(&labels[class], rows_of(Some(class))).colour(colour)),
    )
    .draw()
}

pub fn unit(model: &Model, plane: &Plane, UnitMap { layer, unit, outputs }: &UnitMap) -> Figure {
    let (low, high) = extent(outputs);
    let reach = high.max(-low);
    let shades = Shades::diverging("output", -reach, reach);
    let plot = axes(model, &format!("Layer {}, unit {}", layer + 1, unit + 1));
    plot.map(&Field::new(plane.x, plane.y, outputs.clone()), shades).draw()
}

fn axes(model: &Model, title: &str) -> Plot {
    let names = model.encoder().names();
    Plot::new(title, Axis::linear(names[0]), Axis::linear(names[1]))
}

fn extent(values: &Array2<f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)))
}
