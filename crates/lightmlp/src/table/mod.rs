//! Named columns of cells, as they came from a file or a data frame.
//!
//! A table does not decide what its columns mean: that is the [encoder](crate::encoder)'s job.
//!
//! ```
//! use lightmlp::table::{Column, Table};
//!
//! let table = Table::new([
//!     ("mass", Column::from_numbers([3750.0, f64::NAN])),
//!     ("island", Column::from_texts(["Dream", "Biscoe"])),
//! ])?;
//! assert_eq!(table.column("Island")?.cell(1).to_string(), "Biscoe");
//! # Ok::<(), lightmlp::table::TableError>(())
//! ```

mod cell;
mod column;
pub mod date;
mod decimal;
mod dictionary;
mod error;
pub mod limits;
mod names;
mod notation;
pub mod number;
mod origin;
pub mod text;
pub mod unit;
mod values;

pub use cell::Cell;
pub(crate) use cell::Packed;
pub use column::Column;
pub use date::DateOrder;
pub use decimal::Decimal;
pub use error::TableError;
pub use names::{Names, positional_name};
pub use notation::{Convention, Notation, Presumption};
pub use number::Mark;
pub use origin::{Lines, Origin};
pub use values::{Fault, Values};

/// Columns of equal length, each under its own name.
#[derive(Clone, Debug)]
pub struct Table {
    names: Names,
    columns: Vec<Column>,
    origin: Origin,
    notation: Notation,
}

impl Table {
    /// A table from columns in memory. Empty and repeated names are made distinct, as [`Names`] says.
    pub fn new<S: AsRef<str>>(columns: impl IntoIterator<Item = (S, Column)>) -> Result<Self, TableError> {
        let (names, columns): (Vec<S>, Vec<Column>) = columns.into_iter().unzip();
        Self::from_parts(Names::new(&names)?, columns, Origin::default(), Notation::default())
    }

    /// A table that knows where its rows came from. The cells settle what `notation` leaves open, if they can.
    pub fn from_parts(
        names: Names,
        columns: Vec<Column>,
        origin: Origin,
        notation: Notation,
    ) -> Result<Self, TableError> {
        if names.len() != columns.len() {
            return Err(TableError::NameCount { names: names.len(), columns: columns.len() });
        }
        let expected = columns.first().map_or(0, Column::len);
        if let Some(odd) = columns.iter().position(|column| column.len() != expected) {
            return Err(TableError::Length { column: names.get(odd).to_owned(), rows: columns[odd].len(), expected });
        }
        let notation = notation.settled_by(&columns);
        Ok(Self { names, columns, origin, notation })
    }

    /// Sets what messages call this table.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.origin.name = Some(name.into());
        self
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    /// The columns' names, in order.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Where the rows came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// How this table writes numbers and dates.
    pub fn notation(&self) -> Notation {
        self.notation
    }

    /// The index of the column called `name`. Letter case and stray spaces count only where two names need them.
    pub fn find(&self, name: &str) -> Result<usize, TableError> {
        self.names.find(name).ok_or_else(|| self.absent(name, |_| true))
    }

    /// The index of each of `names`. No column stands in for two names.
    pub fn find_all(&self, names: &[&str]) -> Result<Vec<usize>, TableError> {
        let found = self.names.find_all(names);
        let absent = |name| self.absent(name, |column| !found.contains(&Some(column)));
        names.iter().zip(&found).map(|(name, column)| column.ok_or_else(|| absent(name))).collect()
    }

    /// The column called `name`.
    pub fn column(&self, name: &str) -> Result<&Column, TableError> {
        Ok(&self.columns[self.find(name)?])
    }

    /// A column's cells read as numbers.
    pub fn numbers(&self, column: usize) -> Values<'_> {
        self.numbers_in("", column)
    }

    /// A column's cells read as numbers, which `unit` may follow.
    pub fn numbers_in(&self, unit: &str, column: usize) -> Values<'_> {
        let column = &self.columns[column];
        Values::numbers_in(unit, column, self.notation.mark_of(column))
    }

    /// A column's cells read as Unix seconds. `habit` is the order to assume where this table proves none.
    pub fn dates(&self, column: usize, habit: Option<DateOrder>) -> Values<'_> {
        let column = &self.columns[column];
        Values::dates(column, self.notation.order_of(column).or(habit))
    }

    /// Where a row is, for a message: `sales.csv, line 7`, or `row 6` of a table in memory.
    pub fn place(&self, row: usize) -> String {
        self.origin.place(row)
    }

    /// A copy of some rows, which remember their lines.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            names: self.names.clone(),
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            origin: self.origin.select(rows),
            notation: self.notation,
        }
    }

    /// This table with `column` in place of the one called `name`, or else after the others.
    pub fn with_column(mut self, name: &str, column: Column) -> Result<Self, TableError> {
        match self.names.find(name) {
            Some(index) => self.columns[index] = column,
            None => {
                self.names = Names::new(&self.names.iter().chain([name]).collect::<Vec<_>>())?;
                self.columns.push(column);
            }
        }
        Self::from_parts(self.names, self.columns, self.origin, self.notation)
    }

    /// Drops every row from `rows` on.
    pub fn truncate(&mut self, rows: usize) {
        self.columns.iter_mut().for_each(|column| column.truncate(rows));
    }

    fn absent(&self, name: &str, is_free: impl Fn(usize) -> bool) -> TableError {
        let nearest = self.names.nearest(name, is_free).or_else(|| self.names.nearest(name, |_| true));
        TableError::NoSuchColumn {
            table: self.origin.title().to_owned(),
            name: name.to_owned(),
            nearest: nearest.map(text::excerpt),
        }
    }
}
