//! Reads tables from CSV (plain or gzipped), xlsx and Parquet: whole, or in chunks.

mod batch;
mod budget;
mod delimited;
mod error;
mod footer;
mod header;
mod note;
mod open;
mod options;
mod parquet;
mod xlsx;

use std::io::Read;
use std::path::Path;

use batch::Batch;
use budget::Budget;
use error::Problem;
pub use error::ReadError;
use footer::Totals;
use lightmlp::table::{Column, Convention, Mark, Names, Notation, Origin, Presumption, Table};
use lightmlp::threads::Team;
pub use note::{Oddity, ReadNote};
use open::Input;
pub use options::{ReadOptions, Verbatim};

/// More than a sheet has. Such rows take no memory, so nothing else stops a small file that unpacks to billions.
const FREE_BLANK_ROWS: usize = 10_000_000;
/// A chunk grows to this many cells while its decimal mark or its order of day and month is in doubt.
const PATIENCE: usize = 4_000_000;

/// Reads a whole table, and notes what was left out. `-` is standard input; the content tells the format.
pub fn read_table(path: impl AsRef<Path>, options: &ReadOptions) -> Result<(Table, Vec<ReadNote>), ReadError> {
    TableReader::open(path, options)?.read_all()
}

/// Reads a table in chunks of a few megabytes. There is always at least one, though it may have no rows.
pub struct TableReader {
    name: String,
    heading: Heading,
    /// `None` once it is used up.
    body: Option<Box<dyn Body>>,
    /// Rows read but not handed out: the last rows of a file may turn out to be its totals.
    ahead: Option<Batch>,
    notation: Notation,
    totals: Totals,
    budget: Budget,
    oddities: note::Oddities,
}

/// What a format knows before its first row of data.
struct Heading {
    names: Names,
    is_text: bool,
    /// Whether people may have put totals or remarks under the data.
    may_have_footer: bool,
    presumption: Presumption,
    oddities: note::Oddities,
    notes: Vec<ReadNote>,
}

/// A format's rows of data.
trait Body: Send {
    /// Adds some more rows to `batch`, and says whether others may follow.
    fn fill(&mut self, batch: &mut Batch) -> Result<bool, Problem>;

    /// The number of rows, where the format states it.
    fn rows(&self) -> Option<usize> {
        None
    }
}

impl TableReader {
    /// Opens a file, or standard input for `-`, and reads its header.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::from_reader("standard input", std::io::stdin(), options);
        }
        Self::start(path.display().to_string(), Input::file(path), options)
    }

    /// Reads from any stream, which messages call `name`.
    pub fn from_reader(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        Self::start(name.to_owned(), Ok(Input::Stream(Box::new(stream))), options)
    }

    fn start(name: String, input: Result<Input, Problem>, options: &ReadOptions) -> Result<Self, ReadError> {
        let budget = Budget::new(if let Ok(Input::File(file)) = &input { Some(file) } else { None });
        let (heading, body) = input.and_then(|input| input.open(options)).map_err(|problem| problem.in_file(&name))?;
        let width = heading.names.len();
        let notation = Notation {
            mark: Convention::given(options.decimal),
            date_order: Convention::given(options.date_order),
            presumption: heading.presumption,
        };
        let (ahead, oddities) = (Some(Batch::new(width)), heading.oddities.clone());
        Ok(Self { name, heading, body: Some(body), ahead, notation, totals: Totals::new(width), budget, oddities })
    }

    /// The columns' names.
    pub fn names(&self) -> &Names {
        &self.heading.names
    }

    /// What has been left out or assumed so far.
    pub fn notes(&self) -> Vec<ReadNote> {
        let rows = self.oddities.notes(self.heading.is_text);
        self.heading.notes.iter().cloned().chain(rows).collect()
    }

    /// Reads all the remaining rows as one table.
    pub fn read_all(mut self) -> Result<(Table, Vec<ReadNote>), ReadError> {
        let table = self.rest().map_err(|problem| problem.in_file(&self.name))?;
        Ok((table, self.notes()))
    }

    /// The remaining chunks, cut to at most `rows` rows, for work that takes much memory a row.
    pub fn chunks(&mut self, rows: usize) -> impl Iterator<Item = Result<Table, ReadError>> {
        self.flat_map(move |chunk| -> Box<dyn Iterator<Item = _>> {
            match chunk {
                Ok(table) if table.rows() > rows => {
                    let starts = (0..table.rows()).step_by(rows);
                    Box::new(starts.map(move |at| Ok(table.select(&Vec::from_iter(at..table.rows().min(at + rows))))))
                }
                whole => Box::new(std::iter::once(whole)),
            }
        })
    }

    fn rest(&mut self) -> Result<Table, Problem> {
        let mut batch = self.ahead.take().unwrap_or_else(|| Batch::new(self.names().len()));
        while let Some(body) = &self.body {
            self.budget.check(&mut batch, body.rows())?;
            self.fill(&mut batch)?;
        }
        batch.columns.iter_mut().for_each(Column::shrink_to_fit);
        self.finish(batch)
    }

    fn fill(&mut self, batch: &mut Batch) -> Result<(), Problem> {
        if let Some(body) = &mut self.body
            && !body.fill(batch)?
        {
            self.body = None;
        }
        let left_out = batch.oddities.count(Oddity::Blank) + batch.oddities.count(Oddity::RepeatedHeader);
        if left_out > FREE_BLANK_ROWS + 10 * batch.rows() { Err(Problem::MostlyBlank) } else { Ok(()) }
    }

    fn chunk(&mut self, mut batch: Batch) -> Result<Table, Problem> {
        while self.body.is_some() {
            let mut next = Batch::new(self.names().len());
            while self.body.is_some() && next.rows() <= footer::MOST_ROWS {
                self.fill(&mut next)?;
            }
            let is_settled = || batch.cells() > PATIENCE || !is_in_doubt(self.notation.settled_by(&batch.columns));
            if next.rows() > footer::MOST_ROWS && batch.rows() > 0 && is_settled() {
                self.ahead = Some(next);
                let table = self.table(batch)?;
                self.totals.add(&table);
                return Ok(table);
            }
            batch.append(&[(&next, 0)], &mut Team::new(1))?;
        }
        self.finish(batch)
    }

    /// The last rows of the file, without what stands under the data.
    fn finish(&mut self, batch: Batch) -> Result<Table, Problem> {
        let mut table = self.table(batch)?;
        if self.heading.may_have_footer {
            footer::remove(&mut table, &self.totals, &mut self.oddities);
        }
        Ok(table)
    }

    fn table(&mut self, batch: Batch) -> Result<Table, Problem> {
        self.oddities.merge(&batch.oddities, 0);
        let origin = Origin { name: Some(self.name.clone()), is_text: self.heading.is_text, lines: batch.lines };
        let table = Table::from_parts(self.names().clone(), batch.columns, origin, self.notation)?;
        let (before, now) = (self.notation, table.notation());
        self.notation = now;
        // Earlier chunks have been read under an assumption that this one may have disproved.
        match ((before.mark, now.mark), (before.date_order, now.date_order)) {
            ((Convention::Needed, Convention::Proved(Mark::Comma)), _) => Err(Problem::SettledLate("--decimal")),
            (_, (Convention::Needed, Convention::Proved(_))) => {
                Err(Problem::SettledLate("--day-first or --month-first"))
            }
            _ => Ok(table),
        }
    }
}

impl Iterator for TableReader {
    type Item = Result<Table, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.ahead.take()?;
        Some(self.chunk(batch).map_err(|problem| problem.in_file(&self.name)))
    }
}

fn is_in_doubt(notation: Notation) -> bool {
    notation.mark == Convention::Needed || notation.date_order == Convention::Needed
}
