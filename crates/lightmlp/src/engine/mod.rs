//! The one forward pass and the one backward pass, and how they are shared among threads.
//!
//! Start with [`tile`], which holds the maths. A [`lane`] takes the steps, on the share that the [`plan`] gives it.

mod backpropagation;
mod curvature;
mod embedding;
mod front;
mod gradient;
mod lane;
mod lesson;
mod plan;
mod sweep;
mod tile;
mod units;

pub(crate) use backpropagation::Backpropagation;
pub(crate) use curvature::gauss_newton;
pub use lesson::Cost;
pub(crate) use lesson::{Lesson, Piece};
pub(crate) use sweep::Sweep;
pub(crate) use tile::Tile;
