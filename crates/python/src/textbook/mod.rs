//! The textbook's level: networks and the models before them, on plain matrices in `f64`, and their analysis.

pub mod analysis;
mod arrays;
mod classical;
mod network;
mod toys;

pub use classical::{LinearModel, Perceptron, basis_named, pseudo_inverse};
pub use network::Network;
pub use toys::toy;
