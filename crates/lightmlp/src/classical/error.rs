use super::MAX_FEATURES;

/// Why a classical model could not be fitted or applied. Rows and columns count from 0.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ClassicalError {
    #[error("there are no rows to fit")]
    NoRows,
    #[error("expected {expected} {what}, but got {found}")]
    Shape { what: &'static str, expected: usize, found: usize },
    #[error("row {row}, column {column} of the {what} is not a finite number")]
    NotFinite { what: &'static str, row: usize, column: usize },
    #[error("row {row}, column {column} holds {code}, which is neither -1 nor the code of one of {levels} levels")]
    Code { row: usize, column: usize, code: f64, levels: usize },
    #[error("{0}")]
    Setting(&'static str),
    #[error(
        "the linear model would have {basis} basis functions and {indicators} flags and category levels, but its limit \
         is {MAX_FEATURES} in all; choose a smaller basis, or leave out some columns"
    )]
    TooLarge { basis: usize, indicators: usize },
    #[error("the numbers are too large to solve for; scale the inputs and targets, or choose a smaller basis")]
    Overflow,
}
