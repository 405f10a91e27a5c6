//! The one forward pass and the one backward pass, and how rows and parameters are shared among threads.
//!
//! Start with [`tile`], which holds the maths.

mod backpropagation;
mod curvature;
mod embedding;
mod front;
mod plan;
mod sweep;
mod tile;

pub(crate) use backpropagation::Backpropagation;
pub(crate) use curvature::gauss_newton;
pub(crate) use sweep::Sweep;
pub(crate) use tile::Tile;
