//! Sizes past which a table is refused. Each is well above real use.

/// Columns in a table.
pub const COLUMNS: usize = 100_000;
/// Bytes in one cell of a file.
pub const CELL_BYTES: usize = 1 << 20;
/// Distinct values in a column of categories.
pub const LEVELS: usize = 1_000_000;
/// Distinct labels in a target.
pub const CLASSES: usize = 10_000;
