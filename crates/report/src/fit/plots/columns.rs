//! What each column does to the predictions.

use lightmlp::Model;
use lightmlp::diagnosis::Diagnosis;
use lightmlp::diagnosis::views::{Dependence, Grid};
use lightmlp::table::date::SECONDS_A_DAY;
use ndarray::Axis as Along;

use super::{MOST_SERIES, greatest};
use crate::{Axis, Bars, Figure, Matrix, Plot, Series, Shades};

const MOST_BARS: usize = 15;

pub fn importance(diagnosis: &Diagnosis) -> Figure {
    let bars = diagnosis.importance.iter().take(MOST_BARS).map(|column| (&column.column, column.rise));
    Bars::new("Importance", &format!("rise in {} when shuffled", diagnosis.measure), bars).draw()
}

/// Of many classes, those that the column moves most; of several targets, whose units differ, the first.
pub fn dependence(model: &Model, Dependence { column, grid, means }: &Dependence) -> Figure {
    let (labels, title) = (model.labels(), format!("Effect of {column}"));
    let quantity = if model.predictor().gives_probabilities() { "probability" } else { "share of answers" };
    let (shown, label) = match labels {
        [] => (vec![0], format!("predicted {}", model.target().names()[0])),
        [_, second] => (vec![1], format!("{quantity} of “{second}”")),
        _ => (greatest(&means.std_axis(Along(0), 0.0).to_vec(), MOST_SERIES), quantity.to_owned()),
    };
    let (places, x) = match (grid, shown.as_slice()) {
        (Grid::Numbers(values), _) => (values.clone(), column.clone()),
        (Grid::Dates(seconds), _) => in_calendar_units(seconds),
        (Grid::Levels(levels), &[only]) => {
            let mut bars: Vec<_> = named(levels).zip(means.column(only).to_vec()).collect();
            bars.sort_by(|a, b| b.1.total_cmp(&a.1));
            return Bars::new(&title, &label, bars).draw();
        }
        (Grid::Levels(levels), _) => {
            let values = means.select(Along(1), &shown).mapv(|share| (100.0 * share).round());
            let shades = Shades::sequential(&format!("{label}, %"), 0.0, values.fold(1.0, |a: f64, &b| a.max(b)));
            let matrix = Matrix::new(&title, values, shades).rows(column, named(levels));
            return matrix.columns("class", shown.iter().map(|&class| &labels[class])).draw();
        }
    };
    let series = shown.iter().enumerate().flat_map(|(colour, &output)| {
        let points = || places.iter().copied().zip(means.column(output).to_vec());
        let name = if shown.len() > 1 { labels[output].as_str() } else { "" };
        [Series::line("", points()).colour(colour), Series::points(name, points()).colour(colour)]
    });
    Plot::new(&title, Axis::linear(&x), Axis::linear(&label)).with_all(series).draw()
}

fn named(levels: &[String]) -> impl Iterator<Item = &str> {
    levels.iter().map(|level| if level.is_empty() { "(empty)" } else { level })
}

/// Years where the dates span several, and otherwise days from the first.
fn in_calendar_units(seconds: &[f64]) -> (Vec<f64>, String) {
    const YEAR: f64 = 365.2425 * SECONDS_A_DAY;
    if seconds[seconds.len() - 1] - seconds[0] > 3.0 * YEAR {
        return (seconds.iter().map(|moment| 1970.0 + moment / YEAR).collect(), "year".to_owned());
    }
    let first = lightmlp::table::Cell::Time((seconds[0] * 1e3) as i64);
    (seconds.iter().map(|moment| (moment - seconds[0]) / SECONDS_A_DAY).collect(), format!("days after {first}"))
}
