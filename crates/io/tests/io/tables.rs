//! What the tests of reading and writing share.

use std::io::Cursor;

use lightmlp::table::Table;
use lightmlp_io::{ReadError, ReadOptions, TableReader};

pub fn open(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<TableReader, ReadError> {
    TableReader::from_reader("t", Cursor::new(bytes.as_ref().to_vec()), options)
}

/// A table's rows, each with its cells joined by bars.
pub fn rows(table: &Table) -> Vec<String> {
    let row = |row| table.columns().iter().map(|column| column.cell(row).to_string()).collect::<Vec<_>>().join("|");
    (0..table.rows()).map(row).collect()
}

/// The header and rows on one line, and then the notes.
pub fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> (String, String) {
    let (table, notes) = open(bytes, options).unwrap().read_all().unwrap();
    let mut lines = vec![table.names().iter().collect::<Vec<_>>().join("|")];
    lines.extend(rows(&table));
    (lines.join(" / "), notes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
}

pub fn read(bytes: impl AsRef<[u8]>) -> (String, String) {
    read_with(bytes, &ReadOptions::default())
}

pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    open(bytes, &ReadOptions::default()).and_then(TableReader::read_all).unwrap_err().to_string()
}
