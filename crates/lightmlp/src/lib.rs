//! Fast multilayer perceptrons for tables, on a CPU.
pub mod ensemble;
pub mod metrics;

pub mod classical;
mod linalg;
pub mod toy;
