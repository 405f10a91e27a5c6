//! The models that came before the multilayer perceptron: the step [`Perceptron`], and the [`LinearModel`] on a
//! fixed [`Basis`]. Each has a settings type whose `fit` returns the fitted model.

mod basis;
mod error;
mod layout;
mod linear;
mod perceptron;
mod pseudo_inverse;
#[cfg(test)]
mod tests;

pub use basis::{Basis, Functions};
pub use error::ClassicalError;
pub use layout::Layout;
pub use linear::{LeastSquares, LinearModel, MAX_FEATURES};
pub use perceptron::{Perceptron, PerceptronRule};
pub use pseudo_inverse::pseudo_inverse;

type Result<T> = std::result::Result<T, ClassicalError>;
