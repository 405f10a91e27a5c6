//! A function of two variables, sampled on a grid and drawn through its level lines.

use contour::ContourBuilder;
use ndarray::Array2;

use super::frame::Frame;
use super::path::polyline;
use crate::canvas::{Canvas, Point};

/// Values over a rectangle, for maps and contours.
#[derive(Clone, Debug)]
pub struct Field {
    pub(super) x: (f64, f64),
    pub(super) y: (f64, f64),
    /// A row per y, from low to high.
    values: Array2<f64>,
}

impl Field {
    /// Points along each side of [`Field::grid`].
    pub const SIDE: usize = 56;

    /// The points at which to evaluate a model for [`Field::on_grid`], as rows of (x, y).
    pub fn grid(x: (f64, f64), y: (f64, f64)) -> Array2<f64> {
        Array2::from_shape_fn((Self::SIDE * Self::SIDE, 2), |(point, axis)| match axis {
            0 => between(x, (point % Self::SIDE) as f64, Self::SIDE),
            _ => between(y, (point / Self::SIDE) as f64, Self::SIDE),
        })
    }

    /// From one value for each row of [`Field::grid`].
    pub fn on_grid(x: (f64, f64), y: (f64, f64), values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = values.into_iter();
        Self::new(x, y, Array2::from_shape_simple_fn((Self::SIDE, Self::SIDE), || values.next().unwrap_or(f64::NAN)))
    }

    /// From an even grid that includes the ranges' ends: a row per y and a column per x, both from low to high.
    pub fn new(x: (f64, f64), y: (f64, f64), values: Array2<f64>) -> Self {
        Self { x, y, values }
    }

    /// By how much each field exceeds the highest of the rest, and of `others`.
    pub(super) fn leads(fields: &[Field], others: &[Field]) -> Vec<Field> {
        let lead = |own: usize, at| {
            let rivals = fields.iter().chain(others).enumerate().filter(|&(other, _)| other != own);
            fields[own].values[at]
                - rivals.filter_map(|(_, rival)| rival.values.get(at)).fold(-1e300, |a: f64, &b| a.max(b))
        };
        let values = |own: usize| Array2::from_shape_fn(fields[own].values.dim(), |at| lead(own, at));
        (0..fields.len()).map(|own| Field { values: values(own), ..fields[own] }).collect()
    }

    pub(super) fn fill_above(&self, canvas: &mut Canvas, frame: &Frame, level: f64, colour: &str, opacity: f64) {
        canvas.fill(&self.outline(frame, level), colour, &format!(r#" fill-rule="evenodd" opacity="{opacity}""#));
    }

    /// Closed rings around where the field is at least `level`. They close half a cell outside the frame, unseen.
    pub(super) fn outline(&self, frame: &Frame, level: f64) -> String {
        let (rows, columns) = self.values.dim();
        if rows < 2 || columns < 2 {
            return String::new();
        }
        let values: Vec<f64> = self.values.iter().copied().collect();
        let lines = ContourBuilder::new(columns, rows, true).lines(&values, &[level]).unwrap_or_default();
        // The builder puts each value at the centre of its cell.
        let place = |(x, y): Point| frame.place((between(self.x, x - 0.5, columns), between(self.y, y - 0.5, rows)));
        let rings = lines.iter().flat_map(|line| line.geometry());
        rings.map(|ring| polyline(&Vec::from_iter(ring.coords().filter_map(|point| place(point.x_y()))))).collect()
    }
}

fn between((low, high): (f64, f64), index: f64, count: usize) -> f64 {
    low + (high - low) * index / (count - 1) as f64
}
