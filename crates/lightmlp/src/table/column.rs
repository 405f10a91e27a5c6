use std::collections::TryReserveError;

use hashbrown::HashMap;
use lightmlp_kernels::prefer_huge_pages;

use super::cell::{Cell, Packed, Unpacked};
use super::dictionary::Dictionary;
use super::notation::Votes;
use super::{Decimal, TableError, number};

/// Cells of any kind, at eight bytes each. Each distinct text is stored once.
#[derive(Clone, Debug, Default)]
pub struct Column {
    pub(super) cells: Vec<Packed>,
    pub(super) texts: Dictionary,
    /// What the numbers outside `texts` say about the decimal mark.
    pub(super) marks: Votes,
}

/// Added to the code of a text that the column before this one holds.
const EARLIER: usize = 1 << 31;

impl Column {
    /// NaN is a gap.
    pub fn from_numbers(values: impl IntoIterator<Item = f64>) -> Self {
        Self { cells: values.into_iter().map(Packed::number).collect(), ..Self::default() }
    }

    /// Cells as a file would hold them. An empty one is a gap.
    pub fn from_texts<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Self {
        let mut column = Self::default();
        texts.into_iter().for_each(|text| column.push(text.as_ref()));
        column
    }

    /// Unix milliseconds.
    pub fn from_times(times: impl IntoIterator<Item = Option<i64>>) -> Self {
        let cells = times.into_iter().map(|time| time.map_or(Packed::EMPTY, Packed::time));
        Self { cells: cells.collect(), ..Self::default() }
    }

    /// Each row's index into `levels`, as data frames hold categories.
    pub fn from_codes<S: AsRef<str>>(
        levels: &[S],
        codes: impl IntoIterator<Item = Option<usize>>,
    ) -> Result<Self, TableError> {
        let column = Self::from_texts(levels);
        let level =
            |code| column.cells.get(code).copied().ok_or(TableError::NoSuchLevel { code, levels: levels.len() });
        let cells = codes.into_iter().map(|code| code.map_or(Ok(Packed::EMPTY), level)).collect::<Result<_, _>>()?;
        Ok(Self { cells, ..column })
    }

    /// Adds a cell as typed. Spaces round a number, and the spelling of a very long one, are not kept.
    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        match Decimal::parse(text.as_bytes()) {
            Some(decimal) => self.push_decimal(decimal),
            None => self.push_other(text),
        }
    }

    /// As [`push`](Self::push), for a column that will be [appended](Self::append) to `earlier` before it is read.
    ///
    /// A text that `earlier` has is not stored again. So threads can fill parts of a column, and joining them is a copy.
    #[inline(always)]
    pub fn push_after(&mut self, earlier: &Self, text: &str) {
        if let Some(decimal) = Decimal::parse(text.as_bytes()) {
            self.push_decimal(decimal);
        } else if let Some(code) = earlier.texts.find(text) {
            self.cells.push(Packed::text(code + EARLIER));
        } else {
            self.push_other(text);
        }
    }

    #[inline(always)]
    fn push_decimal(&mut self, decimal: Decimal) {
        if let Some(mark) = decimal.mark() {
            self.marks.add((!decimal.is_ambiguous()).then_some(mark as usize));
        }
        match Packed::decimal(decimal) {
            Some(cell) => self.cells.push(cell),
            None if decimal.places > 0 => self.push_number(decimal.long_value()),
            None => self.push_integer(if decimal.negative { -1 } else { 1 } * i128::from(decimal.digits)),
        }
    }

    fn push_other(&mut self, text: &str) {
        let trimmed = text.trim_ascii();
        if let Some(decimal) = (trimmed.len() < text.len()).then(|| Decimal::parse(trimmed.as_bytes())).flatten() {
            self.push_decimal(decimal);
        } else if let Some((value, mark)) = number::parse_long(trimmed) {
            self.marks.add(Some(mark as usize));
            self.push_number(value);
        } else {
            self.push_verbatim(text);
        }
    }

    /// Adds a cell that will display exactly as given. It means the same as with [`push`](Self::push).
    pub fn push_verbatim(&mut self, text: &str) {
        self.cells.push(if text.is_empty() { Packed::EMPTY } else { Packed::text(self.texts.insert(text)) });
    }

    /// Adds a number. NaN is a gap.
    #[inline]
    pub fn push_number(&mut self, value: f64) {
        self.cells.push(Packed::number(value));
    }

    /// Adds an `f32` as the decimal that a CSV file would show for it: 0.1, not 0.10000000149.
    pub fn push_single(&mut self, value: f32) {
        self.push_number(fast_float2::parse(zmij::Buffer::new().format(value)).unwrap_or(f64::NAN));
    }

    /// Adds a whole number, with all its digits even where an `f64` has too few.
    pub fn push_integer(&mut self, value: i128) {
        match i64::try_from(value) {
            Ok(small) if small.unsigned_abs() < 1 << 53 => self.push_number(small as f64),
            _ => self.push_verbatim(&value.to_string()),
        }
    }

    /// Adds a moment, in Unix milliseconds.
    pub fn push_time(&mut self, milliseconds: i64) {
        self.cells.push(Packed::time(milliseconds));
    }

    /// Adds an empty cell.
    pub fn push_gap(&mut self) {
        self.cells.push(Packed::EMPTY);
    }

    /// Makes room for `cells` more cells, if memory allows.
    pub fn try_reserve(&mut self, cells: usize) -> Result<(), TryReserveError> {
        if self.cells.capacity() - self.len() >= cells {
            return Ok(());
        }
        // Doubling would ask for up to twice the memory that a large table needs.
        self.cells.try_reserve_exact(cells.max(self.len() / 4))?;
        prefer_huge_pages(&self.cells);
        Ok(())
    }

    /// Gives back the room that was not used.
    pub fn shrink_to_fit(&mut self) {
        self.cells.shrink_to_fit();
    }

    /// Adds the cells of `other`, if memory allows.
    pub fn append(&mut self, other: &Self) -> Result<(), TryReserveError> {
        self.try_reserve(other.len())?;
        self.marks.merge(other.marks);
        let recoded: Vec<Packed> = other.texts.iter().map(|text| Packed::text(self.texts.insert(text))).collect();
        if self.texts.len() == 0 {
            self.cells.extend_from_slice(&other.cells);
        } else {
            self.cells.extend(other.cells.iter().map(|&cell| match cell.unpack() {
                Unpacked::Text(code @ EARLIER..) => Packed::text(code - EARLIER),
                Unpacked::Text(code) => recoded[code],
                _ => cell,
            }));
        }
        Ok(())
    }

    /// Empties the column, and keeps the memory of its cells for reuse.
    pub fn clear(&mut self) {
        self.cells.clear();
        (self.texts, self.marks) = Default::default();
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(self.cells.as_slice()) + self.texts.bytes()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The cell of a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn cell(&self, row: usize) -> Cell<'_> {
        self.open(self.cells[row])
    }

    /// Every cell, in order.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell<'_>> {
        self.cells.iter().map(|&cell| self.open(cell))
    }

    #[inline]
    pub(crate) fn packed(&self, row: usize) -> Packed {
        self.cells[row]
    }

    pub(crate) fn open(&self, cell: Packed) -> Cell<'_> {
        match cell.unpack() {
            Unpacked::Empty => Cell::Empty,
            Unpacked::Number(value) => Cell::Number(value),
            Unpacked::Decimal(decimal) => Cell::Decimal(decimal),
            Unpacked::Time(milliseconds) => Cell::Time(milliseconds),
            Unpacked::Text(code) => Cell::Text(self.texts.get(code)),
        }
    }

    /// How often each distinct cell occurs in `rows`.
    pub(crate) fn counts(&self, rows: &[usize]) -> HashMap<Packed, usize> {
        let mut counts = HashMap::new();
        for &row in rows {
            *counts.entry(self.cells[row]).or_default() += 1;
        }
        counts
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        Self { cells: rows.iter().map(|&row| self.cells[row]).collect(), texts: self.texts.clone(), marks: self.marks }
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        self.cells.truncate(rows);
    }
}
