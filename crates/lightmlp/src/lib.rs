//! Fast multilayer perceptrons for tables, on a CPU.
pub mod ensemble;
pub mod metrics;

pub mod classical;
pub mod encoder;
mod linalg;
pub mod table;
pub mod toy;
