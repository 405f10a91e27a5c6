use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use lightmlp::table::{Cell, Mark, Names, number};

use super::Field;

pub struct Writer<W: Write> {
    csv: Box<csv::Writer<W>>,
    cell: String,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W, separator: u8) -> Self {
        let csv = csv::WriterBuilder::new().delimiter(separator).buffer_capacity(1 << 16).from_writer(output);
        Self { csv: Box::new(csv), cell: String::new() }
    }

    pub fn start(&mut self, names: &Names) -> io::Result<()> {
        names.iter().try_for_each(|name| self.text(name))?;
        self.end_row()
    }

    pub fn write(&mut self, fields: &[Field], rows: usize) -> io::Result<()> {
        for row in 0..rows {
            for field in fields {
                match field {
                    Field::Numbers(values) => self.value(Cell::Number(values[row]))?,
                    Field::Probabilities(values) if values[row] > 0.0 && values[row] < 1e-5 => {
                        self.value(format_args!("{:e}", values[row]))?;
                    }
                    Field::Probabilities(values) => self.value(values[row])?,
                    Field::Labels { names, codes } => self.text(&names[codes[row]])?,
                    Field::Kept(column) => match column.cell(row) {
                        Cell::Text(text) => self.text(text)?,
                        other => self.value(other)?,
                    },
                }
            }
            self.end_row()?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<W> {
        self.csv.into_inner().map_err(|error| error.into_error())
    }

    /// A leading apostrophe keeps a spreadsheet from running the cell.
    fn text(&mut self, text: &str) -> io::Result<()> {
        if is_formula(text) { self.value(format_args!("'{text}")) } else { self.csv.write_field(text).map_err(plain) }
    }

    fn value(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}").map_err(io::Error::other)?;
        self.csv.write_field(&self.cell).map_err(plain)
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&[u8]>).map_err(plain)
    }
}

fn is_formula(text: &str) -> bool {
    let is_harmless =
        || matches!(text.trim(), "+" | "-") || Mark::BOTH.iter().any(|&mark| number::parse(text, mark).is_some());
    (text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])) && !is_harmless()
}

/// The underlying error, so that a caller can tell a closed pipe.
fn plain(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
