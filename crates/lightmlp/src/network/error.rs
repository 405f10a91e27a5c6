use lightmlp_kernels::UnknownLevel;

/// Why a network could not be built, run or trained.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NetworkError {
    #[error("{name} must be {allowed}, but it is {value}")]
    Setting { name: &'static str, allowed: &'static str, value: String },
    #[error(
        "the network would have about {parameters:.1e} parameters, and the limit is {limit:.1e}: use narrower layers"
    )]
    TooLarge { parameters: f64, limit: f64 },
    #[error("expected {expected} {what}, but got {found}")]
    Shape { what: &'static str, expected: usize, found: usize },
    #[error("there are no rows")]
    NoRows,
    /// `row` and `column` count from 0.
    #[error("{what} must be {allowed}, but row {row}, column {column} holds {value}")]
    Value { what: &'static str, allowed: String, row: usize, column: usize, value: f64 },
    #[error("every row has a weight of zero")]
    NoWeight,
    #[error(
        "training diverged: the loss stopped being finite at step {step}, with a learning rate of {learning_rate}; \
         try a rate ten times smaller"
    )]
    Diverged { step: u64, learning_rate: f64 },
    #[error(transparent)]
    Level(#[from] UnknownLevel),
}

/// A setting's error, unless it is `fine`.
pub(crate) fn require(
    fine: bool,
    name: &'static str,
    allowed: &'static str,
    value: impl ToString,
) -> Result<(), NetworkError> {
    if fine { Ok(()) } else { Err(NetworkError::Setting { name, allowed, value: value.to_string() }) }
}

/// A shape's error, unless the two counts agree.
pub(crate) fn expect(what: &'static str, expected: usize, found: usize) -> Result<(), NetworkError> {
    if expected == found { Ok(()) } else { Err(NetworkError::Shape { what, expected, found }) }
}
