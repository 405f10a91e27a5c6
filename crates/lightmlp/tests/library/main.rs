//! The library through its public API.

mod gradients;
mod oracle;
mod reference;
mod shapes;
mod training;
