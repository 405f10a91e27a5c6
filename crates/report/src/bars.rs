//! Horizontal bars, which leave room for long names.

use crate::Axis;
use crate::canvas::{Anchor, Canvas, Figure};
use crate::colour::{GREY, PALETTE};
use crate::text::{self, number};

const ROW: f64 = 20.0;

/// Named values as bars from zero, each with its number beside it.
#[derive(Clone, Debug)]
pub struct Bars {
    title: String,
    label: String,
    bars: Vec<(String, f64)>,
}

impl Bars {
    /// `label` says what the lengths measure. Bars run from top to bottom in the order given.
    pub fn new(title: &str, label: &str, bars: impl IntoIterator<Item = (impl ToString, f64)>) -> Self {
        let bars = bars.into_iter().map(|(name, value)| (name.to_string(), value)).collect();
        Self { title: title.to_owned(), label: label.to_owned(), bars }
    }

    /// Draws the bars; negative ones take a second colour.
    pub fn draw(&self) -> Figure {
        let mut canvas = Canvas::new(&self.title);
        let names = self.bars.iter().map(|bar| text::width(&bar.0)).fold(0.0, f64::max).min(140.0);
        let numbers = self.bars.iter().map(|bar| text::width(&number(bar.1))).fold(0.0, f64::max);
        let (left, width) = (names + 8.0, Canvas::WIDTH - names - numbers - 18.0);
        let scale = Axis::linear("").fit(self.bars.iter().map(|bar| bar.1).chain([0.0]));
        let place = |value| scale.share(value).map(|share| left + share * width);
        let zero = place(0.0).unwrap_or(left);

        for (name, value) in &self.bars {
            let (top, end) = (canvas.extend(ROW), place(*value).unwrap_or(zero));
            canvas.text((left - 4.0, top + ROW / 2.0), Anchor::End, name, names);
            canvas.rectangle((zero, top + 3.0), (end - zero, ROW - 6.0), PALETTE[usize::from(*value < 0.0)]);
            canvas.line((zero, top), (zero, top + ROW), GREY, 1.0);
            canvas.text((end.max(zero) + 4.0, top + ROW / 2.0), Anchor::Start, &number(*value), numbers);
        }
        let bottom = canvas.extend(22.0);
        canvas.text((Canvas::WIDTH / 2.0, bottom + 13.0), Anchor::Middle, &self.label, Canvas::WIDTH - 8.0);
        canvas.finish()
    }
}
