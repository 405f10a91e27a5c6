use crate::classical::ClassicalError;
use crate::encoder::EncodeError;
use crate::ensemble::EnsembleError;

/// Why a model could not be fitted, restored or applied.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Encode(#[from] EncodeError),
    #[error(transparent)]
    Ensemble(#[from] EnsembleError),
    #[error(transparent)]
    Classical(#[from] ClassicalError),
    #[error("{0}")]
    Setting(String),
    #[error("{place}, column {column:?}: {value} is negative, and --loss poisson needs counts or amounts of 0 or more")]
    NegativeCount { place: String, column: String, value: f64 },
    #[error("{place}: the prediction overflows, since a value is too far outside those seen in training")]
    Overflow { place: String },
    #[error("the results for so many rows need about {:.1} GB of memory, and there is less; give fewer at a time", *.0 as f64 / 1e9)]
    OutOfMemory(u64),
    #[error("the checkpoint was made from {0}; resume with the same table and flags, or train afresh")]
    OtherFit(&'static str),
    #[error("{0}")]
    Unsound(String),
}
