//! Lines, points and maps on a pair of axes.

mod field;
mod frame;
mod path;
mod series;

pub use field::Field;
pub use series::Series;

use crate::canvas::{Anchor, Canvas, Figure};
use crate::colour::{INK, PALETTE, Shades};
use crate::{Axis, text};
use frame::Frame;

/// A plot with two axes. A map lies at the back, then its contours, then the series in the order given.
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    map: Option<(Field, Shades)>,
    regions: Vec<Field>,
    contours: Vec<(Field, f64, Series)>,
    series: Vec<Series>,
}

impl Plot {
    /// The width of the data's frame over its height, unless long tick labels narrow it.
    pub const ASPECT: f64 = frame::ASPECT;

    /// An empty plot.
    pub fn new(title: &str, x: Axis, y: Axis) -> Self {
        Self { title: title.to_owned(), x, y, map: None, regions: Vec::new(), contours: Vec::new(), series: Vec::new() }
    }

    /// Adds a series. Unless it has a colour, it takes the palette's next.
    pub fn with(mut self, series: Series) -> Self {
        let next = self.series.iter().filter(|other| matches!(other.colour, series::Colour::Palette(_))).count();
        self.series.push(if series.colour == series::Colour::Next { series.colour(next) } else { series });
        self
    }

    /// Adds several series.
    pub fn with_all(self, series: impl IntoIterator<Item = Series>) -> Self {
        series.into_iter().fold(self, Self::with)
    }

    /// Shades the plane by a field's value, with a key.
    pub fn map(self, field: &Field, shades: Shades) -> Self {
        Self { map: Some((field.clone(), shades)), ..self.covering(field) }
    }

    /// Tints each place in the palette colour of the class whose field is highest there. Where one of `others`
    /// is, it stays white. Fields share one grid.
    pub fn regions(self, classes: &[Field], others: &[Field]) -> Self {
        Self { regions: Field::leads(classes, others), ..classes.iter().fold(self, Self::covering) }
    }

    /// Draws the line on which a field equals `level`.
    pub fn contour(mut self, name: &str, field: &Field, level: f64) -> Self {
        self.contours.push((field.clone(), level, Series::line(name, []).ink()));
        self.covering(field)
    }

    /// Draws the plot, with a legend of the series that have names.
    pub fn draw(&self) -> Figure {
        let mut canvas = Canvas::new(&self.title);
        let points = || self.series.iter().flat_map(|series| &series.points);
        let scales = (self.x.fit(points().map(|point| point.0)), self.y.fit(points().map(|point| point.1)));
        let frame = Frame::draw(&mut canvas, scales, (&self.x.label, &self.y.label));
        canvas.clipped(frame.corner, frame.size, |canvas| {
            if let Some((field, shades)) = &self.map {
                for (band, (level, colour)) in shades.bands().enumerate() {
                    // Each band is painted over the last; the first also takes what lies under the scale.
                    field.fill_above(canvas, &frame, if band == 0 { f64::MIN } else { level }, &colour, 1.0);
                }
            }
            for (lead, colour) in self.regions.iter().zip(PALETTE.iter().cycle()) {
                lead.fill_above(canvas, &frame, 0.0, colour, 0.25);
            }
            for (field, level, _) in &self.contours {
                canvas.stroke(&field.outline(&frame, *level), INK, 1.5, "");
            }
            self.series.iter().for_each(|series| series.draw(canvas, &frame));
        });
        frame.outline(&mut canvas);
        self.draw_legend(&mut canvas);
        if let Some((_, shades)) = &self.map {
            shades.draw_key(&mut canvas);
        }
        canvas.finish()
    }

    fn covering(mut self, field: &Field) -> Self {
        (self.x.range, self.y.range) = (Some(field.x), Some(field.y));
        self
    }

    /// Under the axes, where it can hide no data.
    fn draw_legend(&self, canvas: &mut Canvas) {
        const MARGIN: f64 = 14.0;
        const SAMPLE: f64 = 24.0;
        let room = Canvas::WIDTH - 2.0 * MARGIN - SAMPLE;
        let (mut x, mut y) = (Canvas::WIDTH, 0.0);
        let all = self.series.iter().chain(self.contours.iter().map(|contour| &contour.2));
        for series in all.filter(|series| !series.name.is_empty()) {
            let width = SAMPLE + text::width(&series.name).min(room);
            if x + width > Canvas::WIDTH - MARGIN {
                (x, y) = (MARGIN, canvas.extend(17.0) + 9.0);
            }
            series.draw_sample(canvas, (x, y), SAMPLE - 5.0);
            canvas.text((x + SAMPLE, y), Anchor::Start, &series.name, room);
            x += width + 10.0;
        }
    }
}
