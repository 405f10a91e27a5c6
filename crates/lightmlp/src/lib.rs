//! Fast multilayer perceptrons for tables, on a CPU.

pub mod analysis;
pub mod classical;
pub mod encoder;
mod engine;
pub mod ensemble;
mod linalg;
pub mod metrics;
pub mod model;
pub mod network;
pub mod table;
pub mod threads;
pub mod toy;
pub mod train;

pub use model::{Model, Settings};
pub use ndarray;
pub use network::{Activation, Architecture, Dataset, Embedding, Loss, Network, NetworkError, Real, Start};
pub use train::{Decay, EarlyStopping, Optimizer, Schedule, Trainer, Training};
