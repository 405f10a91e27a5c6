//! Colours that stay apart for colour-blind readers.

use crate::canvas::{Anchor, Canvas};
use crate::text::number;

/// Okabe and Ito's palette, without its yellow, which is faint on white.
pub const PALETTE: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000"];
/// Text and outlines.
pub const INK: &str = "#222";
/// Guides that are not data.
pub const GREY: &str = "#777";
/// Grid lines and empty cells.
pub const FAINT: &str = "#e6e6e6";

const BLUE: [f64; 3] = [125.0, 182.0, 226.0];
const ORANGE: [f64; 3] = [247.0, 184.0, 122.0];

/// A scale from values to colours, all light enough to carry dark text and markers.
#[derive(Clone, Debug)]
pub struct Shades {
    label: String,
    low: f64,
    high: f64,
    diverging: bool,
}

impl Shades {
    /// How many bands a map and its key have.
    pub(crate) const BANDS: usize = 10;

    /// White at `low`, blue at `high`.
    pub fn sequential(label: &str, low: f64, high: f64) -> Self {
        Self { label: label.to_owned(), low, high, diverging: false }
    }

    /// Blue at `low`, white half way, orange at `high`: the hues of the first two series.
    pub fn diverging(label: &str, low: f64, high: f64) -> Self {
        Self { diverging: true, ..Self::sequential(label, low, high) }
    }

    pub(crate) fn of(&self, value: f64) -> String {
        self.at(if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.0 })
    }

    /// Each band's lowest value and its colour.
    pub(crate) fn bands(&self) -> impl Iterator<Item = (f64, String)> {
        let share = |band: usize, offset: f64| (band as f64 + offset) / Self::BANDS as f64;
        (0..Self::BANDS)
            .map(move |band| (self.low + (self.high - self.low) * share(band, 0.0), self.at(share(band, 0.5))))
    }

    /// Draws the key under whatever the canvas holds.
    pub(crate) fn draw_key(&self, canvas: &mut Canvas) {
        let (top, left, step) = (canvas.extend(34.0), 110.0, 140.0 / Self::BANDS as f64);
        for (band, (_, colour)) in self.bands().enumerate() {
            canvas.rectangle((left + step * band as f64, top + 4.0), (step, 10.0), &colour);
        }
        canvas.text((left - 6.0, top + 9.0), Anchor::End, &number(self.low), 90.0);
        canvas.text((left + 146.0, top + 9.0), Anchor::Start, &number(self.high), 90.0);
        canvas.text((Canvas::WIDTH / 2.0, top + 24.0), Anchor::Middle, &self.label, Canvas::WIDTH - 8.0);
    }

    fn at(&self, share: f64) -> String {
        let share = share.clamp(0.0, 1.0);
        let (hue, strength) = match self.diverging {
            false => (BLUE, share),
            true => (if share < 0.5 { BLUE } else { ORANGE }, (2.0 * share - 1.0).abs()),
        };
        let [red, green, blue] = hue.map(|channel| (255.0 + (channel - 255.0) * strength) as u8);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
