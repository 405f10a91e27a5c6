//! Plots that several experiments share.

use lightmlp::Network;
use lightmlp::ndarray::{Array1, Array2, ArrayView2};
use lightmlp_report::{Axis, Field, Figure, Plot, Series, Shades};

use crate::run::{Data, Fit};
use crate::{LabError, Result};

/// A rectangle of a model's two inputs.
#[derive(Clone, Copy)]
pub struct Plane {
    pub x: (f64, f64),
    pub y: (f64, f64),
}

pub const UNIT_SQUARE: Plane = Plane { x: (-0.5, 1.5), y: (-0.5, 1.5) };
pub const MOONS: Plane = Plane { x: (-1.6, 2.7), y: (-1.2, 1.8) };

impl Plane {
    /// A model's first output, all over the plane.
    pub fn field<E>(self, model: impl Fn(ArrayView2<f64>) -> std::result::Result<Array2<f64>, E>) -> Result<Field>
    where
        LabError: From<E>,
    {
        let outputs = model(Field::grid(self.x, self.y).view())?;
        Ok(Field::on_grid(self.x, self.y, outputs.column(0).iter().copied()))
    }

    pub fn plot(self, title: &str) -> Plot {
        let axis = |label, (low, high)| Axis::linear(label).range(low, high);
        Plot::new(title, axis("input 1", self.x), axis("input 2", self.y))
    }

    /// A network's probability map and boundary, under the rows of `data`.
    pub fn decisions(self, title: &str, network: &Network<f64>, data: &Data) -> Result<Figure> {
        Ok(probabilities(self.plot(title), &self.field(|x| network.predict(x))?, data))
    }
}

pub fn probabilities(plot: Plot, field: &Field, data: &Data) -> Figure {
    let plot = plot.map(field, Shades::diverging("probability of class 1", 0.0, 1.0));
    plot.contour("probability ½", field, 0.5).with_all(classes(data)).draw()
}

/// The rows of each class, by their two inputs.
pub fn classes(data: &Data) -> [Series; 2] {
    [0, 1].map(|class| {
        let rows = data.x.outer_iter().zip(&data.y).filter(|&(_, &target)| target == class as f64);
        let (name, points) = (format!("class {class}"), rows.map(|(row, _)| (row[0], row[1])));
        if data.y.len() < 10 { Series::large_points(&name, points) } else { Series::points(&name, points) }
            .colour(class)
    })
}

pub fn loss_plot(title: &str) -> Plot {
    Plot::new(title, Axis::linear("step"), Axis::log("loss"))
}

pub fn loss_curve(name: &str, fit: &Fit) -> Series {
    Series::line(name, (0..).map(f64::from).zip(fit.history.training.iter().copied()))
}

/// Faint loss curves of one colour, with one entry in the legend.
pub fn loss_curves(name: &str, fits: &[Fit], colour: usize) -> impl Iterator<Item = Series> {
    fits.iter()
        .enumerate()
        .map(move |(index, fit)| loss_curve(if index == 0 { name } else { "" }, fit).colour(colour).faint())
}

pub fn function(name: &str, (low, high): (f64, f64), function: impl Fn(f64) -> f64) -> Series {
    Series::line(name, Array1::linspace(low, high, 601).into_iter().map(|x| (x, function(x))))
}

/// Two lists as points.
pub fn pairs<'a>(x: impl IntoIterator<Item = &'a f64>, y: impl IntoIterator<Item = &'a f64>) -> Vec<(f64, f64)> {
    x.into_iter().copied().zip(y.into_iter().copied()).collect()
}

/// Values as points at x = 1, 2, 3, …
pub fn numbered(name: &str, values: impl IntoIterator<Item = f64>) -> Series {
    Series::points(name, (1..).map(f64::from).zip(values))
}
