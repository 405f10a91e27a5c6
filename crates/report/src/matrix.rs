//! A table of shaded cells, such as a confusion matrix.

use ndarray::Array2;

use crate::canvas::{Anchor, Canvas, Figure};
use crate::colour::{FAINT, Shades};
use crate::text::{self, SIZE, number};

/// The room for a row's or a column's name.
const NAME_ROOM: f64 = 90.0;
/// The least distance between two lines of text.
const LEADING: f64 = SIZE + 3.0;

/// A matrix drawn as shaded cells, with the numbers inside where they all fit. Its size grows with its cells, so show
/// at most a few thousand.
#[derive(Clone, Debug)]
pub struct Matrix {
    title: String,
    values: Array2<f64>,
    shades: Shades,
    rows: Side,
    columns: Side,
}

#[derive(Clone, Debug, Default)]
struct Side {
    label: String,
    names: Vec<String>,
}

impl Side {
    fn new(label: &str, names: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { label: label.to_owned(), names: names.into_iter().map(|name| name.to_string()).collect() }
    }

    fn widest(&self) -> f64 {
        self.names.iter().map(|name| text::width(name)).fold(0.0, f64::max).min(NAME_ROOM)
    }

    /// The names for which cells of this size leave room, each with its distance from the first cell's edge.
    fn spaced(&self, cells: usize, size: f64) -> impl Iterator<Item = (f64, &String)> {
        let placed =
            self.names.iter().take(cells).enumerate().map(move |(index, name)| ((index as f64 + 0.5) * size, name));
        placed.step_by((LEADING / size).ceil() as usize)
    }
}

impl Matrix {
    /// The first row is drawn at the top.
    pub fn new(title: &str, values: Array2<f64>, shades: Shades) -> Self {
        Self { title: title.to_owned(), values, shades, rows: Side::default(), columns: Side::default() }
    }

    /// Says what the rows are, and names each.
    pub fn rows(self, label: &str, names: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { rows: Side::new(label, names), ..self }
    }

    /// Says what the columns are, and names each.
    pub fn columns(self, label: &str, names: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { columns: Side::new(label, names), ..self }
    }

    /// Draws the cells, their names and the key.
    pub fn draw(&self) -> Figure {
        let mut canvas = Canvas::new(&self.title);
        let (rows, columns) = self.values.dim();
        let left = 28.0 + self.rows.widest();
        let width = Canvas::WIDTH - 10.0 - left;
        let cell = (width / columns.max(1) as f64, (200.0 / rows.max(1) as f64).max(LEADING.min(450.0 / rows as f64)));
        let height = cell.1 * rows as f64;
        let top = canvas.extend(height);

        let numbered = cell.1 >= LEADING && self.values.iter().all(|&value| text::width(&number(value)) + 2.0 < cell.0);
        for ((row, column), &value) in self.values.indexed_iter() {
            let (x, y) = (left + cell.0 * column as f64, top + cell.1 * row as f64);
            let colour = if value.is_finite() { self.shades.of(value) } else { FAINT.to_owned() };
            canvas.rectangle((x, y), cell, &colour);
            if numbered && value.is_finite() {
                canvas.text((x + cell.0 / 2.0, y + cell.1 / 2.0), Anchor::Middle, &number(value), cell.0);
            }
        }
        canvas.stroke(&format!("M{left:.1} {top:.1}h{width:.1}v{height:.1}H{left:.1}z"), FAINT, 1.0, "");
        for (offset, name) in self.rows.spaced(rows, cell.1) {
            canvas.text((left - 5.0, top + offset), Anchor::End, name, NAME_ROOM);
        }
        canvas.upright_text((10.0, top + height / 2.0), Anchor::Middle, &self.rows.label, height);

        let level = self.columns.widest() + 2.0 < cell.0;
        let under = canvas.extend(if level { LEADING } else { self.columns.widest() } + 6.0);
        for (offset, name) in self.columns.spaced(columns, cell.0) {
            match level {
                true => canvas.text((left + offset, under + 11.0), Anchor::Middle, name, cell.0),
                false => canvas.upright_text((left + offset, under + 4.0), Anchor::End, name, NAME_ROOM),
            }
        }
        let bottom = canvas.extend(18.0);
        canvas.text((left + width / 2.0, bottom + 8.0), Anchor::Middle, &self.columns.label, width);
        self.shades.draw_key(&mut canvas);
        canvas.finish()
    }
}
