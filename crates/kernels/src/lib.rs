//! The arithmetic under lightmlp, written once over a SIMD token and compiled for each instruction set,
//! and the threads that run it. This is the only crate in the project with `unsafe` code.
//!
//! [`Real::kernels`] gives the [`Kernels`] of a [`Level`]. They work on [`View`]s of row-major matrices whose
//! rows are padded with zeros to whole cache lines, so no kernel needs a scalar tail.

// Index loops of a constant length unroll and keep their arrays in registers.
#![allow(clippy::needless_range_loop)]

mod activation;
mod aligned;
mod dropout;
mod gather;
mod kernels;
mod level;
mod lockstep;
mod loss;
pub mod math;
mod matrix;
mod pages;
mod prefetch;
mod product;
mod real;
mod subnormals;
mod sums;
mod team;
mod update;
mod vector;
mod waves;

pub use activation::{Activation, GELU_CUBIC, GELU_LINEAR, LEAK};
pub use aligned::{Aligned, keep_apart, pooled};
pub use dropout::Dropout;
pub use kernels::Kernels;
pub use level::{Level, UnknownLevel};
pub use lockstep::{Link, Lockstep};
pub use loss::Loss;
pub use matrix::{Factor, FactorMut, Matrix, Oriented, View, ViewMut, padded};
pub use pages::prefer_huge_pages;
pub use prefetch::prefetch;
pub use product::{Begin, Finish, Order};
pub use real::Real;
pub use subnormals::FlushSubnormals;
pub use team::Team;
pub use update::{Rule, Update};
pub use waves::MOST_WAVES;
