use lightmlp::table::{TableError, limits};

use super::budget::MOST_CELLS;
use super::delimited::ROW_BYTES;
use super::{FREE_BLANK_ROWS, xlsx};

/// Why a file could not be read as a table.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}{problem}", if matches!(problem, Problem::At { .. }) { ", " } else { ": " })]
pub struct ReadError {
    file: String,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Table(#[from] TableError),
    #[error("the workbook cannot be read: {0}")]
    Workbook(Box<dyn std::error::Error + Send + Sync>),
    #[error("the Parquet file cannot be read: {0}")]
    Parquet(#[from] parquet::errors::ParquetError),
    #[error("{unit} {line}: {flaw}")]
    At { unit: &'static str, line: usize, flaw: Flaw },
    #[error("it is empty: there is no header, and there are no rows")]
    Empty,
    #[error("it holds zero bytes, so it is not text, or is UTF-16 without a byte-order mark. Save it as CSV in UTF-8")]
    NotText,
    #[error("it is an old (.xls) or encrypted workbook. Save it as .xlsx or CSV")]
    OldWorkbook,
    #[error("it is a zip archive, but not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV")]
    Archive,
    #[error("--sheet is for .xlsx workbooks, and this is not one")]
    NotAWorkbook,
    #[error("there is no sheet {name:?}; the sheets are {sheets:?}")]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("the workbook unpacks to more than the limit of {} GiB. Save it as CSV", xlsx::UNPACKED_BYTES >> 30)]
    UnpacksTooLarge,
    #[error("it has more than the limit of {FREE_BLANK_ROWS} blank rows, and little else. Delete them")]
    MostlyBlank,
    #[error("the table has more than the limit of {MOST_CELLS} cells. Train on a part of it")]
    TooManyCells,
    #[error("the table needs about {gigabytes:.1} GB of memory, and there is less. Train on a part of it")]
    TooLarge { gigabytes: f64 },
    #[error("the table does not fit in memory. Train on a part of it")]
    OutOfMemory,
    #[error("its first rows are ambiguous, and the rows that settle how to read them come too late. Give {0}")]
    SettledLate(&'static str),
}

/// What is wrong with one row.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Flaw {
    #[error(
        "there are {cells} cells, but the header has {width}. Put quotes round any cell that holds the separator, \
         or name the right one with --separator"
    )]
    TooManyCells { cells: usize, width: usize },
    #[error("this row and those before it have far fewer cells than the header. Name the separator with --separator")]
    FarTooFewCells,
    #[error("a quote opens in this row and never closes. Close it, or double it if it is part of a cell")]
    OpenQuote,
    #[error("a cell is longer than the limit of {} MiB. Is a quote left open?", limits::CELL_BYTES >> 20)]
    LongCell,
    #[error("the row is longer than the limit of {} MiB", ROW_BYTES >> 20)]
    LongRow,
    #[error("the bytes are not valid {0}, as those before them are. Save the whole file as UTF-8")]
    Encoding(&'static str),
}

impl Flaw {
    pub fn on_line(self, line: usize) -> Problem {
        Problem::At { unit: "line", line, flaw: self }
    }
}

impl Problem {
    pub fn in_file(self, file: &str) -> ReadError {
        ReadError { file: file.to_owned(), problem: self }
    }

    /// The same problem, where its line was counted from a point `lines` into the file.
    pub fn after(self, lines: usize) -> Self {
        match self {
            Self::At { unit, line, flaw } => Self::At { unit, line: line + lines, flaw },
            other => other,
        }
    }
}
