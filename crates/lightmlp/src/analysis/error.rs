use crate::{Activation, NetworkError};

/// Why a network could not be analysed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AnalysisError {
    #[error(transparent)]
    Network(#[from] NetworkError),
    #[error("the two networks must have the same layers, activation, loss and embedding")]
    Different,
    #[error("there is no hidden layer {layer}: the network has {layers}, counted from 0")]
    Layer { layer: usize, layers: usize },
    #[error("the layer has {units} units, counted from 0, and {rule}")]
    Units { units: usize, rule: &'static str },
    #[error("layers merge only under the identity activation, and this network has {0:?}")]
    NotLinear(Activation),
    #[error("the sign of a {0:?} unit cannot be flipped without changing the outputs")]
    NotOdd(Activation),
    #[error("{job} is limited to {limit} {what}, and there are {found}")]
    TooLarge { job: &'static str, what: &'static str, limit: usize, found: usize },
    #[error("the network's values are not finite on these rows")]
    NotFinite,
}
