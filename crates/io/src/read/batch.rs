//! Sorts rows into columns, leaving out those that are not data.

use std::sync::atomic::{AtomicBool, Ordering};

use lightmlp::table::{Column, Lines, limits};
use lightmlp::threads::Team;

use super::Problem;
use super::error::Flaw;
use super::header::Header;
use super::note::{Oddities, Oddity};

/// A cell as a text file or a sheet holds it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Raw<'a> {
    Text(&'a str),
    Number(f64),
}

impl Raw<'_> {
    #[inline]
    fn is_blank(self) -> bool {
        matches!(self, Self::Text(text) if text.chars().all(char::is_whitespace))
    }

    #[inline]
    fn spells(self, word: &str) -> bool {
        match self {
            Self::Text(text) => text.trim_start_matches('\u{feff}').trim() == word,
            Self::Number(value) => word.parse() == Ok(value),
        }
    }
}

/// Some rows of a table under construction.
#[derive(Debug)]
pub(super) struct Batch {
    pub columns: Vec<Column>,
    pub lines: Lines,
    pub oddities: Oddities,
    /// Cells that short rows lacked.
    padding: usize,
}

/// Padding of this many cells may not be most of a batch, or a small file could fill the memory.
const FREE_PADDING: usize = 1 << 22;

impl Batch {
    pub fn new(width: usize) -> Self {
        Self {
            columns: vec![Column::default(); width],
            lines: Lines::default(),
            oddities: Oddities::default(),
            padding: 0,
        }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    pub fn cells(&self) -> usize {
        self.rows() * self.columns.len()
    }

    /// Makes room for more `rows`.
    pub fn reserve(&mut self, rows: usize) -> Result<(), Problem> {
        self.columns.iter_mut().try_for_each(|column| column.try_reserve(rows)).map_err(|_| Problem::OutOfMemory)
    }

    /// Empties the batch, and keeps its memory.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Column::clear);
        (self.lines, self.oddities, self.padding) = Default::default();
    }

    /// Adds a row to a batch that will be appended to the `earlier` columns.
    pub fn push_row<'a>(
        &mut self,
        earlier: &[Column],
        header: &Header,
        line: usize,
        cells: impl ExactSizeIterator<Item = Raw<'a>> + Clone,
    ) -> Result<(), Flaw> {
        let (given, width) = (cells.len(), self.columns.len());
        // In a single column, an empty cell is all that a row with a gap can hold.
        if cells.clone().all(Raw::is_blank) && (width > 1 || given == 0) {
            self.oddities.add(Oddity::Blank, line);
            return Ok(());
        }
        if given > width && !cells.clone().skip(width).all(Raw::is_blank) {
            return Err(Flaw::TooManyCells { cells: given, width });
        }
        let repeats =
            |row: &Vec<String>| given >= width && cells.clone().zip(row).all(|(cell, word)| cell.spells(word));
        if header.repeatable.iter().any(repeats) {
            self.oddities.add(Oddity::RepeatedHeader, line);
            return Ok(());
        }

        self.lines.set(self.rows(), line);
        let columns = self.columns.iter_mut().zip(earlier).zip(&header.verbatim);
        for (((column, earlier), &is_verbatim), cell) in columns.zip(cells) {
            match cell {
                Raw::Text(text) if text.len() > limits::CELL_BYTES => return Err(Flaw::LongCell),
                Raw::Text(text) if is_verbatim => column.push_verbatim(text),
                Raw::Text(text) => column.push_after(earlier, text),
                Raw::Number(value) => column.push_number(value),
            }
        }
        if given < width {
            self.columns[given..].iter_mut().for_each(Column::push_gap);
            self.oddities.add(Oddity::Short, line);
            self.padding += width - given;
        }
        if self.padding > FREE_PADDING && self.padding > self.cells() / 10 * 9 {
            Err(Flaw::FarTooFewCells)
        } else {
            Ok(())
        }
    }

    /// Adds other batches, each with the number of lines that came before its line 1.
    pub fn append(&mut self, others: &[(&Self, usize)], team: &mut Team) -> Result<(), Problem> {
        let mut rows = self.rows();
        for &(other, offset) in others {
            self.lines.append(rows, &other.lines, offset);
            self.oddities.merge(&other.oddities, offset);
            rows += other.rows();
        }
        let is_full = AtomicBool::new(false);
        team.for_each(&mut self.columns, |index, column| {
            if others.iter().try_for_each(|(other, _)| column.append(&other.columns[index])).is_err() {
                is_full.store(true, Ordering::Relaxed);
            }
        });
        if is_full.into_inner() { Err(Problem::OutOfMemory) } else { Ok(()) }
    }
}
