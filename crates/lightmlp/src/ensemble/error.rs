use crate::NetworkError;

/// Why an ensemble could not be planned, trained or restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EnsembleError {
    #[error(transparent)]
    Network(#[from] NetworkError),
    #[error("{0}")]
    Setting(String),
    #[error(
        "training would need about {:.1} GB of memory, which this process cannot get; \
         use narrower layers, fewer members, or fewer columns or classes",
        *.0 as f64 / 1e9
    )]
    OutOfMemory(u64),
    #[error("{0}")]
    Unsound(String),
}
