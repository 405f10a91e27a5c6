//! The one forward pass and the one backward pass.
//!
//! Start with [`tile`], which holds the maths. A [`sweep`] runs it to predict, and [`steps`] to learn.

mod curvature;
mod embedding;
mod steps;
mod sweep;
mod tile;
mod units;

pub(crate) use curvature::gauss_newton;
pub use steps::Cost;
pub(crate) use steps::{Backpropagation, Cores, Lesson, most_copies};
pub(crate) use sweep::Sweep;
pub(crate) use tile::Tile;
