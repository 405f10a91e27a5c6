//! The only place where SVG is written.

use crate::colour::INK;
use crate::text::{self, SIZE, escape};

/// (x, y). On a canvas, y grows downwards.
pub type Point = (f64, f64);

/// A finished drawing.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    svg: String,
}

impl Figure {
    /// A complete SVG document, which may also stand inside HTML.
    pub fn svg(&self) -> &str {
        &self.svg
    }
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// A surface of fixed width that grows downwards, for drawings that no ready-made plot covers.
#[derive(Clone, Debug)]
pub struct Canvas {
    title: String,
    height: f64,
    body: String,
}

impl Canvas {
    /// About a phone's screen in pixels, so that labels keep their size there.
    pub const WIDTH: f64 = 360.0;

    /// Starts with the title.
    pub fn new(title: &str) -> Self {
        let mut canvas = Self { title: escape(title), height: 26.0, body: String::new() };
        // Bold letters are about a tenth wider.
        canvas.write((Self::WIDTH / 2.0, 13.0), Anchor::Middle, title, Self::WIDTH / 1.1, r#" font-weight="bold""#);
        canvas
    }

    /// Adds a strip at the bottom, and returns the y of its top.
    pub fn extend(&mut self, height: f64) -> f64 {
        self.height += height;
        self.height - height
    }

    /// Writes a line of text, centred on `at` vertically and shortened to `room`.
    pub fn text(&mut self, at: Point, anchor: Anchor, text: &str, room: f64) {
        self.write(at, anchor, text, room, "");
    }

    /// As [`Canvas::text`], reading upwards.
    pub fn upright_text(&mut self, at: Point, anchor: Anchor, text: &str, room: f64) {
        self.write(at, anchor, text, room, &format!(r#" transform="rotate(-90 {})""#, pair(at)));
    }

    /// Fills a rectangle.
    pub fn rectangle(&mut self, corner: Point, (width, height): Point, colour: &str) {
        self.fill(&format!("M{}h{}v{}h{}z", pair(corner), round(width), round(height), round(-width)), colour, "");
    }

    /// Draws a straight line.
    pub fn line(&mut self, from: Point, to: Point, colour: &str, width: f64) {
        self.stroke(&format!("M{} {}", pair(from), pair(to)), colour, width, "");
    }

    /// Ends the drawing.
    pub fn finish(self) -> Figure {
        let Self { title, height, body } = self;
        let (width, height) = (Self::WIDTH, height.ceil() + 4.0);
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
             aria-label=\"{title}\" font-family=\"Arial,Helvetica,sans-serif\" font-size=\"{SIZE}\" fill=\"{INK}\" \
             stroke-linejoin=\"round\"><path d=\"M0 0H{width}V{height}H0z\" fill=\"#fff\"/>{body}</svg>"
        );
        Figure { svg }
    }

    pub(crate) fn fill(&mut self, path: &str, colour: &str, attributes: &str) {
        self.body += &format!(r#"<path d="{path}" fill="{}"{attributes}/>"#, escape(colour));
    }

    pub(crate) fn stroke(&mut self, path: &str, colour: &str, width: f64, attributes: &str) {
        self.fill(path, "none", &format!(r#" stroke="{}" stroke-width="{width}"{attributes}"#, escape(colour)));
    }

    /// Cuts off what `draw` puts outside a rectangle. A nested `<svg>` needs no id, so figures can share a page.
    pub(crate) fn clipped(&mut self, corner: Point, size: Point, draw: impl FnOnce(&mut Self)) {
        let [x, y, width, height] = [corner.0, corner.1, size.0, size.1].map(round);
        self.body +=
            &format!(r#"<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">"#);
        draw(self);
        self.body += "</svg>";
    }

    fn write(&mut self, (x, y): Point, anchor: Anchor, full: &str, room: f64, attributes: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let shown = text::shorten(full, room);
        let tooltip = if shown == full {
            String::new()
        } else {
            format!("<title>{}</title>", escape(&text::shorten(full, 2000.0)))
        };
        let (x, y, shown) = (round(x), round(y + 0.35 * SIZE), escape(&shown));
        self.body += &format!(r#"<text x="{x}" y="{y}"{anchor}{attributes}>{shown}{tooltip}</text>"#);
    }
}

/// A point as path data.
pub(crate) fn pair((x, y): Point) -> String {
    format!("{} {}", round(x), round(y))
}

/// A tenth of a unit is finer than a screen shows.
fn round(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}
