//! The rectangle that holds the data, with its grid, ticks and axis labels.

use crate::axis::Scale;
use crate::canvas::{Anchor, Canvas, Point, pair};
use crate::colour::{FAINT, GREY};
use crate::text;

const HEIGHT: f64 = 210.0;
const LEAST_LEFT: f64 = 48.0;
const RIGHT: f64 = Canvas::WIDTH - 14.0;
pub const ASPECT: f64 = (RIGHT - LEAST_LEFT) / HEIGHT;

pub struct Frame {
    pub corner: Point,
    pub size: Point,
    x: Scale,
    y: Scale,
}

impl Frame {
    pub fn draw(canvas: &mut Canvas, (x, y): (Scale, Scale), labels: (&str, &str)) -> Self {
        let y_ticks = y.ticks(7);
        let left = (26.0 + widest(&y_ticks)).max(LEAST_LEFT);
        let top = canvas.extend(HEIGHT + 44.0) + 4.0;
        let (width, bottom) = (RIGHT - left, top + HEIGHT);

        for (share, label) in &y_ticks {
            let y = bottom - share * HEIGHT;
            canvas.line((left - 3.0, y), (RIGHT, y), FAINT, 1.0);
            canvas.text((left - 5.0, y), Anchor::End, label, left);
        }
        let apart = |ticks: &Vec<(f64, String)>| {
            // The last label may be pushed in from the edge by half its width.
            ticks.windows(2).all(|pair| (pair[1].0 - pair[0].0) * width > 1.5 * widest(pair))
        };
        for (share, label) in (1..=7).rev().map(|most| x.ticks(most)).find(apart).unwrap_or_default() {
            let (x, half) = (left + share * width, text::width(&label) / 2.0);
            canvas.line((x, top), (x, bottom + 3.0), FAINT, 1.0);
            canvas.text((x.min(Canvas::WIDTH - half).max(half), bottom + 14.0), Anchor::Middle, &label, width);
        }
        canvas.text((left + width / 2.0, bottom + 30.0), Anchor::Middle, labels.0, width);
        canvas.upright_text((10.0, top + HEIGHT / 2.0), Anchor::Middle, labels.1, HEIGHT + 10.0);
        Self { corner: (left, top), size: (width, HEIGHT), x, y }
    }

    pub fn outline(&self, canvas: &mut Canvas) {
        canvas.stroke(&format!("M{}H{RIGHT}v{HEIGHT}H{:.1}z", pair(self.corner), self.corner.0), GREY, 1.0, "");
    }

    /// Where a point of the data lies on the canvas.
    pub fn place(&self, (x, y): Point) -> Option<Point> {
        Some((self.place_x(x)?, self.place_y(y)?))
    }

    pub fn place_x(&self, x: f64) -> Option<f64> {
        Some(self.corner.0 + self.x.share(x)? * self.size.0)
    }

    pub fn place_y(&self, y: f64) -> Option<f64> {
        Some(self.corner.1 + (1.0 - self.y.share(y)?) * self.size.1)
    }
}

fn widest(ticks: &[(f64, String)]) -> f64 {
    ticks.iter().map(|(_, label)| text::width(label)).fold(0.0, f64::max)
}
