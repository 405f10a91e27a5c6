//! Looking inside a [`Network`](crate::Network): its gradient, its hidden units, its symmetries, and the shape of its
//! loss. Networks may be `f32` or `f64`; what is measured comes back as `f64`.
//!
//! Hidden layers count from 0. Vectors of parameters are in the order of
//! [`Network::parameters`](crate::Network::parameters).

mod align;
mod derivatives;
mod error;
mod gradient_check;
mod hessian;
mod hidden;
mod landscape;
mod rewrite;

pub use align::{Alignment, Match, align};
pub use derivatives::{Derivatives, derivatives};
pub use error::AnalysisError;
pub use gradient_check::{TensorCheck, check_gradient};
pub use hessian::{Curvature, Extremes, Hessian, Terrain};
pub use hidden::{HiddenLayer, hidden_layers};
pub use landscape::{between, loss_along_line, loss_over_plane};
pub use rewrite::{flip_units, merge_linear_layers, permute_units};

type Result<T> = std::result::Result<T, AnalysisError>;
