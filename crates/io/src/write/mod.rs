//! Writes predictions as CSV or Parquet, a chunk of rows at a time.

mod csv;
mod parquet;

use std::io::{self, Write};
use std::path::Path;

use lightmlp::table::{Column, Names};

/// How to write a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    Csv,
    Tsv,
    Parquet,
}

impl OutputFormat {
    /// The format that a path's extension asks for; CSV unless it is `.tsv`, `.parquet` or `.pq`.
    pub fn of(path: impl AsRef<Path>) -> Self {
        match path.as_ref().extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "parquet" || extension == "pq" => Self::Parquet,
            Some(extension) if extension == "tsv" => Self::Tsv,
            _ => Self::Csv,
        }
    }
}

/// One column of a chunk.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// Written with every digit needed to read them back the same.
    Numbers(&'a [f64]),
    Probabilities(&'a [f32]),
    /// Each row's index into `names`.
    Labels {
        names: &'a [String],
        codes: &'a [usize],
    },
    /// Cells of the input, as typed.
    Kept(&'a Column),
}

impl Field<'_> {
    fn rows(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Probabilities(values) => values.len(),
            Self::Labels { codes, .. } => codes.len(),
            Self::Kept(column) => column.len(),
        }
    }
}

/// Writes chunks that all have the same fields.
pub struct TableWriter<W: Write + Send> {
    sink: Sink<W>,
    has_header: bool,
}

enum Sink<W: Write + Send> {
    Csv(csv::Writer<W>),
    Parquet(parquet::Writer<W>),
}

impl<W: Write + Send> TableWriter<W> {
    pub fn new(output: W, format: OutputFormat) -> Self {
        let sink = match format {
            OutputFormat::Csv => Sink::Csv(csv::Writer::new(output, b',')),
            OutputFormat::Tsv => Sink::Csv(csv::Writer::new(output, b'\t')),
            OutputFormat::Parquet => Sink::Parquet(parquet::Writer::new(output)),
        };
        Self { sink, has_header: false }
    }

    /// Writes a chunk; the first one gives the names. A second `prediction` becomes `prediction.1`.
    pub fn write(&mut self, chunk: &[(impl AsRef<str>, Field)]) -> io::Result<()> {
        let fields: Vec<Field> = chunk.iter().map(|(_, field)| *field).collect();
        let rows = fields.first().map_or(0, Field::rows);
        if fields.iter().any(|field| field.rows() != rows) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the fields differ in length"));
        }
        if !std::mem::replace(&mut self.has_header, true) {
            let names =
                Names::new(&chunk.iter().map(|(name, _)| name).collect::<Vec<_>>()).map_err(io::Error::other)?;
            match &mut self.sink {
                Sink::Csv(writer) => writer.start(&names)?,
                Sink::Parquet(writer) => writer.start(&names, &fields)?,
            }
        }
        match &mut self.sink {
            Sink::Csv(writer) => writer.write(&fields, rows),
            Sink::Parquet(writer) => writer.write(&fields),
        }
    }

    /// Ends the table, flushes it, and hands the output back.
    pub fn finish(self) -> io::Result<W> {
        let mut output = match self.sink {
            Sink::Csv(writer) => writer.finish()?,
            Sink::Parquet(writer) => writer.finish()?,
        };
        output.flush()?;
        Ok(output)
    }
}
