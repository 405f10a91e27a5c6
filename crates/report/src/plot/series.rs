//! One line, cloud of points or guide.

use super::frame::Frame;
use super::path::polyline;
use crate::canvas::{Canvas, Point, pair};
use crate::colour::{GREY, INK, PALETTE};

/// A larger cloud is thinned evenly: more markers would only hide each other.
const MOST_MARKERS: usize = 1500;

/// Circle, triangle, square and diamond, so that colour is never the only cue.
const MARKERS: [&str; 4] = ["m-3 0a3 3 0 106 0 3 3 0 10-6 0", "m0-4 4 7h-8z", "m-3-3h6v6h-6z", "m0-4 4 4-4 4-4-4z"];
const LARGE_MARKERS: [&str; 4] =
    ["m-6 0a6 6 0 1012 0 6 6 0 10-12 0", "m0-7 7 12h-14z", "m-5-5h10v10h-10z", "m0-7 7 7-7 7-7-7z"];

/// Data for a [`Plot`](crate::Plot). A series with an empty name stays out of the legend.
#[derive(Clone, Debug)]
pub struct Series {
    pub(super) name: String,
    pub(super) points: Vec<Point>,
    pub(super) colour: Colour,
    shape: Shape,
    dashed: bool,
    faint: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Colour {
    Next,
    Palette(usize),
    Fixed(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Line,
    Markers,
    LargeMarkers,
    Vertical,
    Horizontal,
}

impl Series {
    /// Joins the points in order. A point with no place on the axes breaks the line.
    pub fn line(name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        let (name, points) = (name.to_owned(), points.into_iter().collect());
        Self { name, points, colour: Colour::Next, shape: Shape::Line, dashed: false, faint: false }
    }

    /// A line through `values` at x = 1, 2, 3, …, such as a loss by epoch.
    pub fn curve(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::line(name, (1..).map(f64::from).zip(values))
    }

    /// A marker at each point; of more than 1,500, an even sample.
    pub fn points(name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        Self { shape: Shape::Markers, ..Self::line(name, points) }
    }

    /// Large markers, for a few points that each matter.
    pub fn large_points(name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        Self { shape: Shape::LargeMarkers, ..Self::line(name, points) }
    }

    /// A grey, dashed guide from bottom to top.
    pub fn vertical(name: &str, x: f64) -> Self {
        Self { shape: Shape::Vertical, ..Self::line(name, [(x, f64::NAN)]).grey().dashed() }
    }

    /// A grey, dashed guide from side to side.
    pub fn horizontal(name: &str, y: f64) -> Self {
        Self { shape: Shape::Horizontal, ..Self::line(name, [(f64::NAN, y)]).grey().dashed() }
    }

    /// Takes the palette's colour, and the marker, of this number.
    pub fn colour(self, index: usize) -> Self {
        Self { colour: Colour::Palette(index), ..self }
    }

    /// Grey, for what is not data.
    pub fn grey(self) -> Self {
        Self { colour: Colour::Fixed(GREY), ..self }
    }

    /// Nearly black.
    pub fn ink(self) -> Self {
        Self { colour: Colour::Fixed(INK), ..self }
    }

    /// Breaks a line into dashes.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Thin and half transparent, for one of many.
    pub fn faint(self) -> Self {
        Self { faint: true, ..self }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, frame: &Frame) {
        let ((left, top), (width, height)) = (frame.corner, frame.size);
        let guide = |ends: Option<[Point; 2]>| ends.map_or(String::new(), |ends| polyline(&ends));
        let path = match self.shape {
            Shape::Vertical => guide(frame.place_x(self.points[0].0).map(|x| [(x, top), (x, top + height)])),
            Shape::Horizontal => guide(frame.place_y(self.points[0].1).map(|y| [(left, y), (left + width, y)])),
            Shape::Line => {
                let places: Vec<_> = self.points.iter().map(|&point| frame.place(point)).collect();
                places
                    .split(Option::is_none)
                    .map(|run| polyline(&Vec::from_iter(run.iter().flatten().copied())))
                    .collect()
            }
            Shape::Markers | Shape::LargeMarkers => {
                let sample = self.points.iter().step_by(self.points.len().div_ceil(MOST_MARKERS).max(1));
                sample.filter_map(|&point| frame.place(point)).map(|place| self.marker(place)).collect()
            }
        };
        self.paint(canvas, &path);
    }

    pub(super) fn draw_sample(&self, canvas: &mut Canvas, (x, y): Point, width: f64) {
        let path =
            if self.has_markers() { self.marker((x + width / 2.0, y)) } else { polyline(&[(x, y), (x + width, y)]) };
        // One faint stroke would be too pale to match with many.
        Self { name: String::new(), points: Vec::new(), faint: false, ..*self }.paint(canvas, &path);
    }

    fn has_markers(&self) -> bool {
        matches!(self.shape, Shape::Markers | Shape::LargeMarkers)
    }

    fn index(&self) -> usize {
        if let Colour::Palette(index) = self.colour { index } else { 0 }
    }

    fn marker(&self, place: Point) -> String {
        let shapes = if self.shape == Shape::LargeMarkers { LARGE_MARKERS } else { MARKERS };
        format!("M{}{}", pair(place), shapes[self.index() % shapes.len()])
    }

    fn paint(&self, canvas: &mut Canvas, path: &str) {
        let colour =
            if let Colour::Fixed(colour) = self.colour { colour } else { PALETTE[self.index() % PALETTE.len()] };
        let opacity = if self.faint { r#" opacity=".5""# } else { "" };
        if self.has_markers() {
            // Painted over the markers, their white rims would blot out a dense cloud.
            return canvas.fill(path, colour, &format!(r##" stroke="#fff" paint-order="stroke"{opacity}"##));
        }
        // Past the end of the palette, dashes tell a colour's second use from its first.
        let dashes = if self.dashed || self.index() >= PALETTE.len() { r#" stroke-dasharray="5 3""# } else { "" };
        canvas.stroke(path, colour, if self.faint { 1.0 } else { 1.8 }, &format!("{dashes}{opacity}"));
    }
}
