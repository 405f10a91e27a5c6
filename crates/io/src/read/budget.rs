//! Refuses a table that cannot be held whole, as soon as its first part shows that.

use std::fs::File;
use std::io::Seek;

use lightmlp::memory;
use lightmlp::table::Column;

use super::Problem;
use super::batch::Batch;

/// Cells in a table that is read whole.
pub const MOST_CELLS: usize = 2_000_000_000;
/// A table of this size is a fair sample of the rest of its file, and is read in a fraction of a second.
const SAMPLE_BYTES: usize = 64 << 20;
/// The file is read a little ahead of the rows, and later rows may be shorter.
const MARGIN: f64 = 1.1;
/// What a cell takes in a table, apart from any text; and then in the matrix.
const CELL_BYTES: f64 = 8.0;
const INPUT_BYTES: f64 = 4.0;

pub(super) struct Budget {
    /// A second handle on the file, which shares the reader's position. It is dropped once it has been asked.
    file: Option<File>,
}

impl Budget {
    pub fn new(file: Option<&File>) -> Self {
        Self { file: file.and_then(|file| file.try_clone().ok()) }
    }

    /// Judges the whole table from the part in `batch`, or from its `rows` where the format states them.
    /// If it fits, room is made for all of it at once.
    pub fn check(&mut self, batch: &mut Batch, rows: Option<usize>) -> Result<(), Problem> {
        let held: usize = batch.columns.iter().map(Column::bytes).sum();
        if let (Some(rows), 0) = (rows, batch.rows()) {
            self.file = None;
            let cells = rows as f64 * batch.columns.len() as f64;
            require(cells, cells * CELL_BYTES, 0.0)?;
            return batch.reserve(rows);
        }
        if let Some(mut file) = self.file.take_if(|_| held > SAMPLE_BYTES) {
            let growth = file.metadata()?.len() as f64 / file.stream_position()? as f64;
            require(growth * batch.cells() as f64, growth * held as f64, held as f64)?;
            return batch.reserve(((growth * MARGIN - 1.0) * batch.rows() as f64) as usize);
        }
        if batch.cells() > MOST_CELLS { Err(Problem::TooManyCells) } else { Ok(()) }
    }
}

fn require(cells: f64, table_bytes: f64, held: f64) -> Result<(), Problem> {
    let bytes = table_bytes + cells * INPUT_BYTES;
    if cells > MOST_CELLS as f64 {
        Err(Problem::TooManyCells)
    } else if memory::can_reserve((bytes - held) as u64) {
        Ok(())
    } else {
        Err(Problem::TooLarge { gigabytes: bytes / 1e9 })
    }
}
