use lightmlp::NetworkError;
use lightmlp::analysis::AnalysisError;
use lightmlp::classical::ClassicalError;
use lightmlp::toy::ToyError;

use crate::EXPERIMENTS;

/// Why an experiment did not run.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LabError {
    #[error("there is no experiment named {0:?}; choose one of {names}", names = EXPERIMENTS.map(|it| it.name).join(", "))]
    Name(String),
    #[error("none of the starts led to {0}; try another seed")]
    Unlucky(&'static str),
    #[error(transparent)]
    Network(#[from] NetworkError),
    #[error(transparent)]
    Analysis(#[from] AnalysisError),
    #[error(transparent)]
    Classical(#[from] ClassicalError),
    #[error(transparent)]
    Toy(#[from] ToyError),
}
