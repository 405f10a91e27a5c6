//! The library through its public API.

mod analysis;
mod cells;
mod encoder;
mod gradients;
mod marquardt;
mod model;
mod oracle;
mod recipe;
mod reference;
mod shapes;
mod training;
mod views;
