use crate::NetworkError;
use crate::analysis::AnalysisError;
use crate::encoder::EncodeError;
use crate::model::ModelError;

/// Why models could not be examined.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DiagnosisError {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Encode(#[from] EncodeError),
    #[error(transparent)]
    Network(#[from] NetworkError),
    #[error(transparent)]
    Analysis(#[from] AnalysisError),
    #[error("no row has a label that the model was trained on")]
    NoKnownLabel,
    #[error("the two models cannot be aligned, since {0}; to compare their scores, evaluate each")]
    Unlike(String),
}
