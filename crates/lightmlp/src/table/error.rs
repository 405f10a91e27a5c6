use super::limits;

/// Why a table cannot be built, or a column found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TableError {
    #[error("{table} has no column {name:?}{}", nearest.as_ref().map_or(String::new(), |n| format!("; the nearest name is {n:?}")))]
    NoSuchColumn { table: String, name: String, nearest: Option<String> },
    #[error("column {column:?} has {rows} rows, but the first column has {expected}")]
    Length { column: String, rows: usize, expected: usize },
    #[error("there are {names} names for {columns} columns")]
    NameCount { names: usize, columns: usize },
    #[error("the table has {0} columns, and the limit is {limit}", limit = limits::COLUMNS)]
    TooManyColumns(usize),
    #[error("code {code} is past the end of a list of {levels} levels")]
    NoSuchLevel { code: usize, levels: usize },
}
