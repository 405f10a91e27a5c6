//! The library through its public API.

mod analysis;
mod cells;
mod encoder;
mod gradients;
mod model;
mod oracle;
mod reference;
mod shapes;
mod training;
