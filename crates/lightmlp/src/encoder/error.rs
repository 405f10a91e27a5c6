use super::Note;
use crate::table::{Fault, Table, TableError, limits, text};

/// Why a table cannot be learned from, or encoded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EncodeError {
    #[error(transparent)]
    Table(#[from] TableError),
    /// `place` is a file and line, or a row.
    #[error("{place}, column {column:?}: {cell} {problem}")]
    Cell { place: String, column: String, cell: String, problem: String },
    #[error("column {column:?} cannot be both {first} and {second}")]
    TwoRoles { column: String, first: &'static str, second: &'static str },
    #[error("no target was named")]
    NoTarget,
    #[error("classification takes one target, but {0} were named")]
    SeveralTargets(usize),
    #[error("{0} has no rows")]
    NoRows(String),
    #[error("no rows have a value for the target {0:?}")]
    EmptyTarget(String),
    #[error("the target {column:?} has only one class, {label:?}; training needs at least two")]
    OneClass { column: String, label: String },
    #[error("the target {column:?} is constant (always {value}), so there is nothing to learn")]
    ConstantTarget { column: String, value: f64 },
    #[error("the numbers in the target {0:?} are too far apart, or too close, to scale; change their unit")]
    UnscalableTarget(String),
    #[error("the target {0:?} has a new label in every row, as an id has; name another column as the target")]
    TargetIsId(String),
    #[error(
        "the target {column:?} has {found} classes, and the limit is {limit}; if it is a quantity, use --task regression",
        limit = limits::CLASSES
    )]
    TooManyClasses { column: String, found: usize },
    #[error("column {column:?} has {found} levels, and the limit is {limit}; leave it out with --ignore", limit = limits::LEVELS)]
    TooManyLevels { column: String, found: usize },
    #[error("there are no features to learn from{}", left_out.iter().take(5).map(|note| format!("; {note}")).collect::<String>())]
    NoFeatures { left_out: Vec<Note> },
    #[error("the stored encoding of column {0:?} is not valid")]
    Unsound(String),
}

impl EncodeError {
    /// `problem` goes on from the cell: "is negative".
    pub(super) fn at(table: &Table, column: usize, row: usize, problem: impl ToString) -> Self {
        let cell = text::excerpt(&table.columns()[column].cell(row).to_string());
        Self::Cell {
            place: table.place(row),
            column: table.names().get(column).to_owned(),
            cell: if cell.trim().is_empty() { "the empty cell".to_owned() } else { format!("{cell:?}") },
            problem: problem.to_string(),
        }
    }

    /// `advice` is for a cell that is no value at all; the other faults carry their own.
    pub(super) fn fault(table: &Table, column: usize, (row, fault): (usize, Fault), advice: &str) -> Self {
        Self::at(table, column, row, format_args!("{fault}{}", if fault.is_word() { advice } else { "" }))
    }
}
